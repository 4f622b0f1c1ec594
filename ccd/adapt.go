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
	regions, errors := make([]*region, len(modes)), make([]float64, len(modes))
	used := 0
	for k, mode := range modes {
		r := newRegion(mode, shareOf(modes, k), sampleSize(d))
		if _, err := r.refine(ctx, density, star(d, max(2, math.Sqrt(float64(d))))); err != nil {
			return nil, err
		}
		regions[k], errors[k], used = r, 1, used+len(r.points)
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
		change, err := r.refine(ctx, density, r.choose(count))
		if err != nil {
			return nil, err
		}
		errors[k], used = change, used+count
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

// refine adds points at the places, and returns by how much they change the probability of any event.
func (r *region) refine(ctx context.Context, density Density, places [][]float64) (change float64, err error) {
	before, logMass := slices.Clone(r.sample.Weight), r.logMass
	if err := r.add(ctx, density, places); err != nil {
		return 0, err
	}
	if err := r.fit(ctx); err != nil {
		return 0, err
	}
	change = floats.Distance(before, r.sample.Weight, 1) / 2
	chart := r.chart
	change = max(change, math.Abs(r.logMass-logMass)/2)
	logMass = r.logMass
	if err := r.settle(ctx, 3); err != nil {
		return 0, err
	}
	if r.chart != chart {
		change = max(change, math.Abs(r.logMass-logMass))
	}
	return min(change, 1), nil
}

// choose picks the places in the sample where the interpolant probably errs most, judging by density and
// by distance from the points.
func (r *region) choose(count int) [][]float64 {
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
	for _, place := range r.places {
		best = approach(place)
	}
	places := make([][]float64, count)
	for k := range places {
		places[k] = r.zAt(best)
		best = approach(places[k])
	}
	return places
}
