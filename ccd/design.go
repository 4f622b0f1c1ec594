package ccd

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
)

// MaxDim is the most dimensions that can be integrated.
const MaxDim = 32

// Integrate evaluates the density on a fixed design around a mode: a grid in one or two dimensions, and the
// central composite design in more. It makes no estimate of its error.
func Integrate(ctx context.Context, density Density, mode *Mode) (*Integral, error) {
	d := len(mode.X)
	if err := checkDim(d); err != nil {
		return nil, err
	}
	r := newRegion(mode, nil, sampleSize(d)/2)
	var err error
	if d <= 2 {
		err = r.addGrid(ctx, density)
	} else {
		err = r.add(ctx, density, composite(d))
	}
	if err == nil {
		err = r.fit(ctx)
	}
	if err == nil {
		err = r.settle(ctx, 1)
	}
	if err != nil {
		return nil, err
	}
	return newIntegral(ctx, []*region{r}, math.NaN())
}

func checkDim(d int) error {
	if d > MaxDim {
		return &fault.LimitError{What: "dimensions of integration", Need: float64(d), Limit: MaxDim, Mend: "use a sampler"}
	}
	return nil
}

func sampleSize(d int) int { return 256 << min(d, 5) }

// addGrid spreads a lattice from the mode, to every neighbour at which a point's gradient promises enough density.
func (r *region) addGrid(ctx context.Context, density Density) error {
	d := r.sample.Dim
	step, depth := 1.6, 4.5 // a Gaussian gets 3 × 3 points
	neighbours := [][2]int{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}}
	if d == 1 {
		step, depth, neighbours = 1, 6, neighbours[:2]
	}
	const mostPoints = 200
	// The centre is evaluated with the first ring, which the mode's own gradient decides.
	cells, seen, places := [][2]int{{}}, map[[2]int]bool{{}: true}, [][]float64{make([]float64, d)}
	spread := func(p *Point, from [2]int) {
		z, gradient := make([]float64, d), slices.Clone(p.Grad)
		r.chart.locate(p.X, z, gradient)
		for _, move := range neighbours {
			cell := [2]int{from[0] + move[0], from[1] + move[1]}
			shift := []float64{step * float64(move[0]), step * float64(move[1])}[:d]
			if promise := p.LogProb + floats.Dot(gradient, shift) - squaredNorm(shift)/2; !seen[cell] && promise > r.mode.LogProb-depth {
				floats.Add(shift, z)
				seen[cell], cells, places = true, append(cells, cell), append(places, shift)
			}
		}
	}
	spread(r.mode.Point, cells[0])
	for len(places) > 0 && len(r.points) < mostPoints {
		done := len(r.points)
		if err := r.add(ctx, density, places); err != nil {
			return err
		}
		places = nil
		for i, p := range r.points[done:] {
			spread(p, cells[done+i])
		}
	}
	return nil
}

// star returns the origin and the points at a radius on each half axis.
func star(d int, radius float64) [][]float64 {
	places := make([][]float64, 2*d)
	for i := range places {
		places[i] = make([]float64, d)
		places[i][i/2] = radius * float64(1-2*(i%2))
	}
	return append([][]float64{make([]float64, d)}, places...)
}

// composite returns the central composite design: a star and a two-level factorial, on one
// sphere but for the centre. See Rue, Martino and Chopin (2009), Journal of the Royal Statistical Society B 71, section 6.5.
func composite(d int) [][]float64 {
	const inflation = 1.1
	places, columns := star(d, inflation*math.Sqrt(float64(d))), walshColumns(d)
	for run := range uint(1) << bits.Len(columns[d-1]) {
		corner := make([]float64, d)
		for k, column := range columns {
			corner[k] = inflation * float64(1-2*(bits.OnesCount(run&column)%2))
		}
		places = append(places, corner)
	}
	return places
}

// walshColumns picks d Walsh functions of which no product of up to four is constant, which gives a fractional
// factorial of resolution V.
func walshColumns(d int) []uint {
	var columns []uint
	products := map[uint]bool{0: true} // of up to two columns
	for candidate := uint(1); len(columns) < d; candidate++ {
		clash := products[candidate]
		for _, column := range columns {
			clash = clash || products[candidate^column]
		}
		if clash {
			continue
		}
		products[candidate] = true
		for _, column := range columns {
			products[candidate^column] = true
		}
		columns = append(columns, candidate)
	}
	return columns
}
