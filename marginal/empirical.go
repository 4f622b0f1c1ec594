package marginal

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
)

// Empirical is the distribution of a sample. Its quantiles interpolate between the draws, as R's default ones do,
// and its density is a kernel estimate that is built on first use.
type Empirical struct {
	sorted   []float64
	mean, sd float64
	smooth   func() *Mixture
}

// NewEmpirical copies one or more finite draws.
func NewEmpirical(draws []float64) (*Empirical, error) {
	if len(draws) == 0 {
		return nil, fault.Input("marginal: there are no draws")
	}
	if i := slices.IndexFunc(draws, func(x float64) bool { return !special.Finite(x) }); i >= 0 {
		return nil, fault.Input("marginal: draw %d is %g, but must be finite", i+1, draws[i])
	}
	e := &Empirical{sorted: slices.Clone(draws), mean: draws[0]}
	if slices.Sort(e.sorted); e.sorted[0] != e.sorted[len(draws)-1] {
		e.mean, e.sd = kernel.MeanStdDev(draws)
	}
	e.smooth = sync.OnceValue(func() *Mixture { return e.kernels(1.2 * math.Pow(float64(len(e.sorted)), -1.0/5)) })
	return e, nil
}

// kernels puts a normal kernel on each run of neighbouring draws. Its width is the bandwidth, in normal scores,
// times the gentler slope of the quantiles on either side. For normal draws that is Silverman's rule; it also follows
// a heavy tail, and narrows beside a bound or a gap.
func (e *Empirical) kernels(bandwidth float64) *Mixture {
	const reach = 2.5 // bandwidths over which a width is measured, to steady it
	n := float64(len(e.sorted))
	var components []Component
	for lo := 0; lo < len(e.sorted); {
		start := special.NormalQuantile((float64(lo) + 0.5) / n)
		hi := min(max(lo+1, int(n*special.NormalCDF(start+bandwidth/4))), len(e.sorted))
		run, middle := e.sorted[lo:hi], float64(lo+hi)/2/n
		z, centre, width := special.NormalQuantile(middle), kernel.Mean(run), math.Inf(1)
		for _, side := range []float64{-1, 1} {
			// Far out, a bandwidth holds too few draws to measure a distance by.
			p := middle + side*max(math.Abs(special.NormalCDF(z+side*reach*bandwidth)-middle), min(0.25, 8/n))
			if gap := math.Abs(e.Quantile(p) - centre); gap > 1e-14*math.Abs(centre) {
				width = min(width, gap/reach)
			}
		}
		if math.IsInf(width, 1) { // tied draws
			width = (e.sorted[len(e.sorted)-1] - e.sorted[0]) / 200
		}
		components = append(components, Component{Weight: float64(len(run)), Mean: centre, StdDev: width})
		lo = hi
	}
	return newMixture(components)
}

// Prob returns the estimated density.
func (e *Empirical) Prob(x float64) float64 { return e.smooth().Prob(x) }

// LogProb returns the logarithm of Prob.
func (e *Empirical) LogProb(x float64) float64 { return e.smooth().LogProb(x) }

// CDF is the inverse of Quantile.
func (e *Empirical) CDF(x float64) float64 {
	n := len(e.sorted)
	switch above := sort.Search(n, func(i int) bool { return e.sorted[i] > x }); {
	case math.IsNaN(x):
		return x
	case above == 0:
		return 0
	case above == n:
		return 1
	default:
		lo, hi := e.sorted[above-1], e.sorted[above]
		return (float64(above-1) + (x-lo)/(hi-lo)) / float64(n-1)
	}
}

// Quantile returns the sample quantile.
func (e *Empirical) Quantile(p float64) float64 {
	if !special.IsProbability(p) {
		return math.NaN()
	}
	rank, share := math.Modf(p * float64(len(e.sorted)-1))
	x := e.sorted[int(rank)]
	if share == 0 {
		return x
	}
	return x + share*(e.sorted[int(rank)+1]-x)
}

// Mean returns the sample mean.
func (e *Empirical) Mean() float64 { return e.mean }

// StdDev returns the sample standard deviation.
func (e *Empirical) StdDev() float64 { return e.sd }

// Mode returns the peak of a density estimate that is smoother than Prob, since a peak depends on the slope.
func (e *Empirical) Mode() float64 {
	return findMode(e.kernels(1.2*math.Pow(float64(len(e.sorted)), -1.0/7)).LogProb, bulk(e))
}

// HDI returns the shortest interval between two draws that holds the given probability.
func (e *Empirical) HDI(mass float64) (lo, hi float64) {
	if !(mass > 0 && mass <= 1) {
		return shortest(e, mass)
	}
	steps, best := int(math.Ceil(mass*float64(len(e.sorted)-1))), 0
	for i := range e.sorted[steps:] {
		if e.sorted[i+steps]-e.sorted[i] < e.sorted[best+steps]-e.sorted[best] {
			best = i
		}
	}
	return e.sorted[best], e.sorted[best+steps]
}

// Rand returns a random draw.
func (e *Empirical) Rand(src rand.Source) float64 { return e.Quantile(uniform(src)) }
