package marginal

import (
	"math"
	"math/rand/v2"
	"sync"

	"github.com/latentgo/latent/internal/special"
)

// Map is a function that increases or decreases strictly over a distribution's support.
type Map struct {
	// Forward and Inverse are required. Inverse may return NaN outside Forward's range.
	Forward, Inverse func(float64) float64
	// Slope is the derivative of Forward. The default is a finite difference.
	Slope func(float64) float64
	// NoMean and NoStdDev declare that the result's mean or deviation is not known to be finite, so that it is
	// reported as NaN. NoMean implies NoStdDev.
	NoMean, NoStdDev bool
}

// Transform returns the distribution of f.Forward(x) for x from m.
func Transform(m Marginal, f Map) Marginal {
	switch m := m.(type) {
	case PointMass:
		return PointMass(f.Forward(float64(m)))
	case *Empirical:
		draws := make([]float64, len(m.sorted))
		for i, x := range m.sorted {
			draws[i] = f.Forward(x)
		}
		if e, err := NewEmpirical(draws); err == nil {
			e.mean, e.sd = f.withhold(e.mean, e.sd)
			return e
		}
	}
	lo, hi := m.Quantile(0.01), m.Quantile(0.99)
	if m.StdDev() == 0 {
		return PointMass(f.Forward(lo))
	}
	t := &transformed{base: m, f: f, decreasing: f.Forward(lo) > f.Forward(hi), step: (hi - lo) * 1e-6, median: m.Quantile(0.5)}
	t.moments = sync.OnceValues(func() (mean, sd float64) { return f.withhold(moments(t)) })
	return t
}

func (f Map) withhold(mean, sd float64) (float64, float64) {
	if f.NoMean || !special.Finite(mean) {
		return math.NaN(), math.NaN()
	}
	if f.NoStdDev || !special.Finite(sd) {
		return mean, math.NaN()
	}
	return mean, sd
}

type transformed struct {
	base       Marginal
	f          Map
	decreasing bool
	step       float64 // for the finite difference
	median     float64 // of the base
	moments    func() (mean, sd float64)
}

// preimage returns the x that maps to y, or an infinity on the side where y is beyond the range.
func (t *transformed) preimage(y float64) float64 {
	if math.IsNaN(y) {
		return y
	}
	x, above := t.f.Inverse(y), (y > t.f.Forward(t.median)) != t.decreasing
	// An inverse such as 1/y has a second branch, which lands on the wrong side of the median.
	if math.IsNaN(x) || (x > t.median) != above && math.Abs(x-t.median) > t.step {
		if above {
			return math.Inf(1)
		}
		return math.Inf(-1)
	}
	return x
}

func (t *transformed) Prob(y float64) float64 { return math.Exp(t.LogProb(y)) }

func (t *transformed) LogProb(y float64) float64 {
	x := t.preimage(y)
	logProb := t.base.LogProb(x)
	if !special.Finite(logProb) {
		return logProb
	}
	if t.f.Slope != nil {
		return logProb - math.Log(math.Abs(t.f.Slope(x)))
	}
	step := max(t.step, 1e-12*math.Abs(x))
	lo, hi := x-step, x+step
	return logProb - math.Log(math.Abs(t.f.Forward(hi)-t.f.Forward(lo))/(hi-lo))
}

// orient turns a probability of the result into one of the base, and back.
func (t *transformed) orient(p float64) float64 {
	if t.decreasing {
		return 1 - p
	}
	return p
}

func (t *transformed) CDF(y float64) float64 { return t.orient(t.base.CDF(t.preimage(y))) }

func (t *transformed) Quantile(p float64) float64 {
	if !special.IsProbability(p) {
		return math.NaN()
	}
	return t.f.Forward(t.base.Quantile(t.orient(p)))
}

func (t *transformed) Mean() float64 {
	mean, _ := t.moments()
	return mean
}

func (t *transformed) StdDev() float64 {
	_, sd := t.moments()
	return sd
}

func (t *transformed) Mode() float64                     { return findMode(t.LogProb, bulk(t)) }
func (t *transformed) HDI(mass float64) (lo, hi float64) { return shortest(t, mass) }
func (t *transformed) Rand(src rand.Source) float64      { return t.f.Forward(t.base.Rand(src)) }

func (t *transformed) visit(f func(x, weight float64)) {
	visit(t.base, func(x, weight float64) { f(t.f.Forward(x), weight) })
}
