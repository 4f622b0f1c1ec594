package ccd

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
)

// AdaptOptions holds the options of Adapt and Importance.
type AdaptOptions struct {
	// Tolerance is the Integral.Error at which to stop. The default is 0.01.
	Tolerance float64
	// MaxPoints limits the evaluations, beyond the few that any answer needs.
	MaxPoints int
	// MaxDesign limits the points of the design. The default is as many as are useful.
	MaxDesign int
	// Thorough makes Adapt visit the far tails, and want two rounds to agree, even if the first points look Gaussian.
	Thorough bool
	// Across, if not nil, is a direction that crosses any ridge once, such as that which scales all variances alike.
	// Importance straightens the ridge along it.
	Across []float64
	// Like, if not nil, is the integral of a like density with as many modes, from whose shape Adapt starts.
	Like *Integral
}

// check fills in the defaults, and returns the number of dimensions.
func (a *AdaptOptions) check(modes []*Mode, maxPoints int) (int, error) {
	if len(modes) == 0 {
		return 0, fault.Input("ccd: there is no mode to start from")
	}
	if !(a.Tolerance > 0) {
		a.Tolerance = 0.01
	}
	if a.Across != nil && len(a.Across) != len(modes[0].X) {
		return 0, fault.Input("ccd: Across has %d coordinates, and the modes have %d", len(a.Across), len(modes[0].X))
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
func Adapt(ctx context.Context, density Density, modes []*Mode, options AdaptOptions) (*Integral, error) {
	d, err := options.check(modes, math.MaxInt)
	if err != nil {
		return nil, err
	}
	options.MaxPoints = min(options.MaxPoints, options.MaxDesign)
	most := maxEquations / (d + 1)
	regions := make([]*region, len(modes))
	for k, mode := range modes {
		r := newRegion(mode, shareOf(modes, k), sampleSize(d))
		if like := options.Like; like != nil && len(like.regions) == len(modes) && like.Sample.Dim == d {
			r.setChart(like.regions[k].chart.shifted(like.regions[k].mode.X, mode.X))
		}
		if err := r.refine(ctx, density, star(d, max(2, math.Sqrt(float64(d))))); err != nil {
			return nil, err
		}
		regions[k], r.err, r.wary = r, 1, options.Thorough || r.change > 0.1 || r.sightings() != nil
	}
	for {
		errors, used := masses(regions), 0
		for k, r := range regions {
			errors[k], used = errors[k]*r.err, used+len(r.points)+r.searched
		}
		r := regions[floats.MaxIdx(errors)]
		count := max(2*d, 3, len(r.points)/3)
		if left := min(options.MaxPoints-used, most-len(r.points)); kernel.Sum(errors) <= options.Tolerance || left < count || r.hopeless(options.Tolerance, most) {
			for _, r := range regions { // a sample that tells two interpolants apart is too small for the marginals
				r.drawSample(min(4*sampleSize(d), 16384))
				if err := r.weigh(ctx); err != nil {
					return nil, err
				}
			}
			return newIntegral(ctx, regions, kernel.Sum(errors))
		}
		if err := r.round(ctx, density, count, options); err != nil {
			return nil, err
		}
	}
}

// round adds at least count points, and renews the region's error.
func (r *region) round(ctx context.Context, density Density, count int, options AdaptOptions) error {
	before, previous := len(r.points), r.change
	if r.wary {
		if err := r.visitTails(ctx, density); err != nil {
			return err
		}
		if err := r.add(ctx, density, r.sightings()); err != nil {
			return err
		}
	}
	if err := r.refine(ctx, density, r.choose(count-(len(r.points)-before))); err != nil {
		return err
	}
	if r.err = remaining * r.change; r.wary {
		// One round can agree by luck, and none can speak for a tail that it did not visit.
		r.err = max(r.err, remaining*previous/3) + r.strayMass()
		if r.openTails() != nil || r.sightings() != nil || options.Thorough && len(r.points) < 14*r.sample.Dim {
			r.err = max(r.err, 2*options.Tolerance)
		}
	}
	return nil
}

// remaining is the error that a round leaves, as a share of the change that it made.
const remaining = 0.6

// hopeless reports whether the changes, if they fell as the square of the points, would need more points than there can be,
// or whether mass stays out of reach.
func (r *region) hopeless(tolerance float64, most int) bool {
	points, d := float64(len(r.points)), float64(r.sample.Dim)
	return points > 20*d && points*math.Sqrt(remaining*r.change/tolerance) > min(float64(most), 150*d) || points > 40*d && r.strayMass() > tolerance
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
			bump := math.Exp(m.LogProb-modes[own].LogProb) * math.Pow(1+m.distance(x)/(2*power), -power)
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
			before[i] = -squaredNorm(r.zAt(i))/2 - r.logDrawn[i]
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

// choose returns count places in the sample where the interpolant probably errs most, judging by density and
// by distance from the points.
func (r *region) choose(count int) (places [][]float64) {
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
	for _, place := range r.places {
		best = approach(place)
	}
	for len(places) < count {
		places = append(places, r.zAt(best))
		best = approach(r.zAt(best))
	}
	return places
}
