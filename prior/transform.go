package prior

import (
	"math"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/special"
)

// Transform maps an unbounded number, called free, onto the values that a hyperparameter's prior and
// domain both allow. The map increases. Where the prior covers the whole domain the free number is the
// working value, except under [PCCor] and for a Real, which is standardised. A Transform is safe for concurrent use.
type Transform struct {
	hyper      Hyper
	prior      Prior // on the natural scale, which for a Scale is the standard deviation
	chart      chart
	lo, hi     float64
	start, end float64 // the prior's distribution function at lo and hi
}

// Point is what a Transform gives at one free number.
type Point struct {
	Working float64
	Slope   float64 // the derivative of Working
	LogProb float64 // the normalised log density of the free number; 0 under a flat or fixed prior
	Score   float64 // the derivative of LogProb
}

// leastMass is the smallest share of a prior that may remain after truncation.
const leastMass = 1e-9

// Bind checks a hyperparameter's prior and returns its Transform. A prior that is wider than the domain is
// truncated and renormalised.
func Bind(h Hyper) (*Transform, error) {
	if err := Check(h.Prior); err != nil {
		return nil, fault.Input("%s: %w", h.Name, err)
	}
	t := &Transform{hyper: h, prior: h.Prior, end: 1}
	if h.Domain == Scale {
		t.prior = onDeviation(h.Prior)
	} else if _, ok := h.Prior.(onPrecision); ok {
		return nil, fault.Input("%s is not a scale, so its prior cannot be on a precision", h.Name)
	}
	least, most := h.Domain.limits()
	lo, hi := t.prior.Support()
	t.lo, t.hi = max(lo, least), min(hi, most)
	switch p := t.prior.(type) {
	case flat:
		t.chart = workingChart{h.Domain}
		return t, nil
	case fixed:
		if p.value > least && p.value < most {
			t.chart = fixedChart{h.Domain.Working(p.value)}
			return t, nil
		}
	case pcCor:
		if h.Domain == Correlation && p.lo < 0 {
			t.chart = pcCorChart{p.rate}
			return t, nil
		}
	case inverseRoot:
		if lo, _ := p.Prior.Support(); lo < 0 {
			t.end = 1 - cdf(p.Prior, 0)
		}
	}
	if lo < t.lo {
		t.start = cdf(t.prior, t.lo)
	}
	if hi > t.hi {
		t.end = cdf(t.prior, t.hi)
	}
	if !(t.lo < t.hi && t.end-t.start > leastMass) {
		return nil, fault.Input("%s lies strictly between %g and %g, where the prior %v has no mass", h.Name, least, most, h.Prior)
	}
	c := &intervalChart{domain: h.Domain, prior: t.prior, lo: t.lo, hi: t.hi, logMass: math.Log(t.end - t.start), pace: 1}
	if c.whole = t.lo == least && t.hi == most; c.whole && h.Domain == Correlation {
		c.pace = 2
	}
	if !special.Finite(t.lo) && !special.Finite(t.hi) {
		c.whole, c.center, c.spread = false, t.prior.Quantile(0.5), (t.prior.Quantile(0.75)-t.prior.Quantile(0.25))/4
	}
	if lo == t.lo && hi == t.hi && special.Finite(hi-lo) {
		c.bounded, _ = t.prior.(Bounded)
	}
	t.chart = c
	return t, nil
}

// cdf inverts the quantile function, which is all that a Prior has.
func cdf(p Prior, x float64) float64 {
	return special.Bisect(0, 1, func(level float64) bool { return p.Quantile(level) < x })
}

// At evaluates the map and the prior.
func (t *Transform) At(free float64) Point { return t.chart.at(free) }

// Natural returns the value on its natural scale, which for a Scale is the standard deviation.
func (t *Transform) Natural(free float64) float64 {
	working, _ := t.working(free)
	return min(max(t.hyper.Domain.Natural(working), t.lo), t.hi)
}

// working is At without the prior's density, where that can be spared.
func (t *Transform) working(free float64) (working, slope float64) {
	if c, ok := t.chart.(*intervalChart); ok && c.whole {
		return free, 1
	} else if ok {
		return c.working(c.place(free))
	}
	point := t.At(free)
	return point.Working, point.Slope
}

// NaturalSlope returns the derivative of Natural.
func (t *Transform) NaturalSlope(free float64) float64 {
	working, slope := t.working(free)
	return slope * t.hyper.Domain.naturalSlope(working)
}

// Free is the inverse of Natural. It is infinite at and beyond the ends of the range.
func (t *Transform) Free(natural float64) float64 { return t.chart.free(min(max(natural, t.lo), t.hi)) }

// Quantile returns the prior's quantile of the free number. Under a flat prior it is the standard normal's.
// It is finite even where the natural value rounds to an end of its range.
func (t *Transform) Quantile(p float64) float64 {
	if t.IsFlat() || !special.IsProbability(p) {
		return special.NormalQuantile(p)
	}
	if c, ok := t.chart.(pcCorChart); ok {
		return special.Logit(min(max(p, 1e-15), 1-1e-15)) / (2 * c.rate)
	}
	natural := t.prior.Quantile(t.start + p*(t.end-t.start))
	const tiny, huge = 1e-100, 1e100
	if special.Finite(t.lo) {
		natural = max(natural, t.lo+max(tiny, math.Abs(t.lo)*1e-15))
	}
	if special.Finite(t.hi) {
		natural = min(natural, t.hi-max(tiny, math.Abs(t.hi)*1e-15))
	}
	return t.Free(special.Clamp(natural, huge))
}

// Fixed returns the working value of a hyperparameter that is not estimated.
func (t *Transform) Fixed() (working float64, ok bool) {
	c, ok := t.chart.(fixedChart)
	return c.working, ok
}

// IsFlat reports whether the prior is [Flat].
func (t *Transform) IsFlat() bool { return IsFlat(t.prior) }

// HasMoment reports whether the prior mean of |natural|^power is known to be finite.
// For a Scale, the power -2 asks for the mean of the precision.
func (t *Transform) HasMoment(power float64) bool {
	var least, most float64
	if p, ok := t.prior.(tailed); ok {
		least, most = p.moments()
	}
	if power < 0 {
		return t.lo > 0 || t.hi < 0 || power > least
	}
	return power == 0 || special.Finite(t.hi-t.lo) || power < most
}

// Hyper returns what was given to Bind.
func (t *Transform) Hyper() Hyper { return t.hyper }
