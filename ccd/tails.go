package ccd

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/fault"
)

// A tail is one end of one coordinate. Its height is that of its crest, the highest point with that coordinate held, which a
// straight line from the mode misses where the density bends.
type tail struct {
	coordinate int
	side       float64
	crest      *Point // the furthest so far; nil before the first visit
}

// score returns how far out the crest lies, as a normal score in the region's chart.
func (r *region) score(t tail) float64 {
	if t.crest == nil {
		return 0
	}
	k := t.coordinate
	return t.side * (r.chart.warps[k].inverse(t.crest.X[k]) - r.chart.mean[k]) / floats.Norm(r.chart.root.RawRowView(k), 2)
}

// place returns that of a point in the chart.
func (r *region) place(p *Point) []float64 {
	z := make([]float64, len(p.X))
	r.chart.locate(p.X, z, nil)
	return z
}

// massBeyond estimates the region's share of mass past a tail's crest, from its height and slope there. A crest that has
// bent away from the axis has other coordinates set free, and is taken to be that much wider.
func (r *region) massBeyond(t tail) float64 {
	if t.crest.failed() {
		return 0
	}
	z, gradient, direction := make([]float64, r.sample.Dim), make([]float64, r.sample.Dim), r.direction(t)
	height := r.inChartAt(t.crest, z, gradient) - r.level
	along := floats.Dot(z, direction)
	width := 1 + math.Sqrt(max(squaredNorm(z)-along*along, 0))
	return 0.4 * width * math.Exp(height) / max(-floats.Dot(gradient, direction), 0.1)
}

// openTails returns the tails that have not been followed until they are far out and low.
func (r *region) openTails() (open []*tail) {
	const farEnough, littleEnough = 2.7, 0.0015
	if r.tails == nil {
		for k := range 2 * r.sample.Dim {
			r.tails = append(r.tails, tail{coordinate: k / 2, side: float64(1 - 2*(k%2))})
		}
	}
	for k, t := range r.tails {
		if r.score(t) < farEnough || r.massBeyond(t) > littleEnough {
			open = append(open, &r.tails[k])
		}
	}
	return open
}

func (r *region) direction(t tail) []float64 {
	axis := r.chart.root.RawRowView(t.coordinate)
	return floats.ScaleTo(make([]float64, len(axis)), t.side/floats.Norm(axis, 2), axis)
}

// visitTails adds a point far out in each open tail, and one on its crest if that is elsewhere.
func (r *region) visitTails(ctx context.Context, density Density) error {
	const far = 3.5
	open := r.openTails()
	places := make([][]float64, len(open))
	for k, t := range open {
		score := r.score(*t)
		if places[k] = make([]float64, r.sample.Dim); t.crest != nil {
			places[k] = r.place(t.crest)
		}
		floats.AddScaled(places[k], max(far, 1.6*score)-score, r.direction(*t))
	}
	if err := r.add(ctx, density, places); err != nil {
		return err
	}
	probes := slices.Clone(r.points[len(r.points)-len(open):])
	for k, t := range open {
		t.crest = probes[k]
		top, err := r.climbAcross(ctx, density, probes[k], r.direction(*t))
		if err != nil {
			return err
		}
		if top != nil {
			if err := r.add(ctx, density, [][]float64{top}); err != nil {
				return err
			}
			t.crest = r.points[len(r.points)-1]
		}
	}
	return nil
}

// climbAcross climbs from a point at right angles to a direction of the chart. It returns the place of the top, or nil if
// that is hardly higher.
func (r *region) climbAcross(ctx context.Context, density Density, from *Point, direction []float64) ([]float64, error) {
	const gain = 0.7
	d := len(direction)
	if d == 1 || from.failed() {
		return nil, nil
	}
	inChart := func(p, out *Point) {
		out.LogProb = r.inChartAt(p, out.X, out.Grad)
		floats.AddScaled(out.Grad, -floats.Dot(out.Grad, direction), direction)
	}
	start := NewPoint(direction)
	inChart(from, start)
	c := &climber{at: start, curvature: mat.NewSymDense(d, nil), radius: 1.5, density: Density{Eval: func(_ int, out *Point) error {
		p := NewPoint(out.X)
		p.From = from
		r.chart.place(out.X, p.X)
		r.searched++
		err := density.Evaluate(ctx, p)
		if !p.failed() {
			inChart(p, out)
		}
		return err
	}}}
	c.curvature.CopySym(identity(d))
	if _, err := c.climb(ctx, gain, func(*Point) bool { return c.steps > 10+2*d }); err != nil && !errors.Is(err, fault.ErrConvergence) {
		return nil, err
	}
	if c.at.LogProb < start.LogProb+gain {
		return nil, nil
	}
	return c.at.X, nil
}
