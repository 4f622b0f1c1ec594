package ccd

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
)

// Adaptation holds the options of Adapt and Importance.
type Adaptation struct {
	// Tolerance is the Integral.Error at which to stop. The default is 0.01.
	Tolerance float64
	// MaxPoints limits the evaluations, beyond the few that any answer needs.
	MaxPoints int
	// MaxDesign limits the points of the design. The default is as many as are useful.
	MaxDesign int
	// Thorough makes Adapt visit the far tails, and want two rounds to agree, even if the first points look Gaussian.
	Thorough bool
}

// check fills in the defaults, and returns the number of dimensions.
func (a *Adaptation) check(modes []*Mode, maxPoints int) (int, error) {
	if len(modes) == 0 {
		return 0, fault.Input("ccd: there is no mode to start from")
	}
	if !(a.Tolerance > 0) {
		a.Tolerance = 0.01
	}
	if a.MaxPoints <= 0 {
		a.MaxPoints = maxPoints
	}
	if a.MaxDesign <= 0 {
		a.MaxDesign = math.MaxInt
	}
	return len(modes[0].X), checkDim(len(modes[0].X))
}

// Adapt integrates the density around its modes. It adds points in rounds, and judges its error by the change that a round
// makes. It returns what it has when that is within the tolerance, when the points are used up, or when more have ceased to
// help; then try Importance. One mode gets at most 3,000/(d + 1) points.
func Adapt(ctx context.Context, density Density, modes []*Mode, options Adaptation) (*Integral, error) {
	d, err := options.check(modes, math.MaxInt)
	if err != nil {
		return nil, err
	}
	options.MaxPoints = min(options.MaxPoints, options.MaxDesign)
	most := maxEquations / (d + 1)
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
		if left := min(options.MaxPoints-used, most-len(r.points)); floats.Sum(weighted) <= options.Tolerance || left < count || r.hopeless(options.Tolerance, most) {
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
		if errors[k], used = remaining*r.change, used+len(places); wary[k] {
			// One round can agree by luck, and none can speak for a tail that it did not visit.
			if errors[k] = remaining * max(r.change, previous/3); r.unseenTails() != nil || options.Thorough && len(r.points) < 14*d {
				errors[k] = max(errors[k], 1.01*options.Tolerance)
			}
		}
	}
}

// remaining is the error that a round leaves, as a share of the change that it made.
const remaining = 0.6

// hopeless reports whether the changes, if they fell as the square of the points, would need more points than there can be.
func (r *region) hopeless(tolerance float64, most int) bool {
	points, d := float64(len(r.points)), float64(r.sample.Dim)
	return points > 20*d && points*math.Sqrt(remaining*r.change/tolerance) > min(float64(most), 150*d)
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
		appeal[i] = math.Exp(0.27 * (r.logDensity[i] - top)) // a low power, since an error in a tail can hide mass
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
