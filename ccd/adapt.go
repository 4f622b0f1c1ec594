package ccd

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
)

// Adaptation holds the options of Adapt.
type Adaptation struct {
	// Tolerance is the error at which to stop, in the sense of Integral.Error. The default is 0.01.
	Tolerance float64
	// MaxPoints limits the evaluations, though each mode gets at least 2d + 1. The default, and the most that
	// one mode gets, is 3,000/(d + 1).
	MaxPoints int
	// Thorough visits the far tails, and wants two rounds to agree, even if the first points look Gaussian.
	Thorough bool
}

// Adapt integrates the density around its modes, of which there is at least one. It adds points in rounds, and takes the
// change that a round makes for the error. It returns what it has when that is within the tolerance or the points are used up.
func Adapt(ctx context.Context, density Density, modes []*Mode, options Adaptation) (*Integral, error) {
	if len(modes) == 0 {
		return nil, fault.Input("ccd: there is no mode to start from")
	}
	d := len(modes[0].X)
	if err := checkDim(d); err != nil {
		return nil, err
	}
	if options.Tolerance <= 0 {
		options.Tolerance = 0.01
	}
	most := maxEquations / (d + 1)
	if options.MaxPoints <= 0 {
		options.MaxPoints = most * len(modes)
	}
	regions, errors, wary := make([]*region, len(modes)), make([]float64, len(modes)), make([]bool, len(modes))
	used := 0
	for k, mode := range modes {
		r := newRegion(mode, shareOf(modes, k), sampleSize(d))
		if err := r.refine(ctx, density, star(d, max(2, math.Sqrt(float64(d))))); err != nil {
			return nil, err
		}
		regions[k], errors[k], used = r, 1, used+len(r.points)
		wary[k] = options.Thorough || r.change > 0.1
	}
	for {
		weighted := masses(regions)
		floats.Mul(weighted, errors)
		k := floats.MaxIdx(weighted)
		r := regions[k]
		count := max(2*d, 3, len(r.points)/3)
		if left := min(options.MaxPoints-used, most-len(r.points)); floats.Sum(weighted) <= options.Tolerance || left < count {
			return newIntegral(regions, floats.Sum(weighted)), nil
		}
		var places [][]float64
		if wary[k] {
			places = r.unseenTails()
		}
		places = r.choose(places, count)
		previous := r.change
		if err := r.refine(ctx, density, places); err != nil {
			return nil, err
		}
		if errors[k], used = r.change, used+len(places); wary[k] {
			// One round can agree by luck, and none can speak for a tail that it did not visit.
			errors[k] = max(r.change, previous/Tune[6], min(float64(len(r.unseenTails())), 1)*1.01*options.Tolerance)
		}
	}
}

// shareOf divides the density among the modes, in proportion to heavy-tailed bumps that stand on them.
func shareOf(modes []*Mode, own int) func(x []float64) float64 {
	if len(modes) == 1 {
		return nil
	}
	return func(x []float64) float64 {
		const power = 10
		var mine, total float64
		for k, m := range modes {
			bump := math.Exp(m.LogDensity-modes[own].LogDensity) * math.Pow(1+m.distance(x)/(2*power), -power)
			if total += bump; k == own {
				mine = bump
			}
		}
		return math.Log(mine / total)
	}
}

// masses returns the regions' shares of the total.
func masses(regions []*region) []float64 {
	shares := make([]float64, len(regions))
	for k, r := range regions {
		shares[k] = r.logMass
	}
	normalize(shares)
	return shares
}

// refine adds points at the places, and notes by how much they change the probability of any event.
func (r *region) refine(ctx context.Context, density Density, places [][]float64) error {
	before, logMass := slices.Clone(r.sample.Weight), r.logMass
	if r.points == nil { // all that was known is the Gaussian at the mode
		for i := range before {
			before[i] = r.logShare[i] - squaredNorm(r.zAt(i))/2*(1-math.Pow(spread(r.sample.Dim), -2))
		}
		normalize(before)
		logMass = math.NaN()
	}
	if err := r.add(ctx, density, places); err != nil {
		return err
	}
	if err := r.fit(ctx); err != nil {
		return err
	}
	if r.change = floats.Distance(before, r.sample.Weight, 1) / 2; !math.IsNaN(logMass) {
		r.change = max(r.change, math.Abs(r.logMass-logMass)/2)
	}
	logMass = r.logMass
	err := r.settle(ctx, 3)
	r.change = min(max(r.change, math.Abs(r.logMass-logMass)), 1)
	return err
}

// unseenTails returns a place far out in each tail of each coordinate that has no point yet.
func (r *region) unseenTails() (places [][]float64) {
	const seen, far = 2.7, 3.5 // normal scores
	d := r.sample.Dim
	for k := range d {
		axis := r.chart.root.RawRowView(k)
		for _, side := range []float64{1, -1} {
			direction := floats.ScaleTo(make([]float64, d), side/floats.Norm(axis, 2), axis)
			// A point far to the side says little of the tail's height.
			sees := func(z []float64) bool {
				along := floats.Dot(z, direction)
				return along > seen && along < 2*far && squaredNorm(z)-along*along < 2+float64(d)
			}
			if !slices.ContainsFunc(r.places, sees) && !slices.ContainsFunc(places, sees) {
				floats.Scale(far, direction)
				places = append(places, direction)
			}
		}
	}
	return places
}

// choose adds, until there are count, the places in the sample where the interpolant probably errs most, judging by density and
// by distance from the points.
func (r *region) choose(places [][]float64, count int) [][]float64 {
	candidates := min(len(r.logDensity), 2048)
	gaps, appeal := slices.Repeat([]float64{math.Inf(1)}, candidates), make([]float64, candidates)
	top := floats.Max(r.logDensity)
	for i := range appeal {
		appeal[i] = math.Exp((r.logDensity[i] - top) * Tune[3] * 2 / Tune[4])
	}
	approach := func(place []float64) (best int) {
		for i := range gaps {
			if gaps[i] = min(gaps[i], squaredDistance(r.zAt(i), place)); gaps[i]*appeal[i] > gaps[best]*appeal[best] {
				best = i
			}
		}
		return best
	}
	best := 0
	for _, place := range slices.Concat(r.places, places) {
		best = approach(place)
	}
	for len(places) < count {
		places = append(places, r.zAt(best))
		best = approach(r.zAt(best))
	}
	return places
}
