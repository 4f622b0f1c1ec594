package prior

import (
	"math"

	"github.com/latentgo/latent/internal/special"
)

// chart lays the real line over the values that a hyperparameter can take.
type chart interface {
	at(free float64) Point
	free(natural float64) float64
}

// workingChart makes the free number the working value, under a flat prior.
type workingChart struct{ domain Domain }

func (workingChart) at(free float64) Point          { return Point{Working: free, Slope: 1} }
func (c workingChart) free(natural float64) float64 { return c.domain.Working(natural) }

// fixedChart maps every free number to one value.
type fixedChart struct{ working float64 }

func (c fixedChart) at(float64) Point   { return Point{Working: c.working} }
func (fixedChart) free(float64) float64 { return 0 }

// intervalChart covers (lo, hi) by the identity, an exponential or a logistic curve, as its ends are infinite or not.
type intervalChart struct {
	domain  Domain
	prior   Prior
	bounded Bounded // the prior, if it is Bounded and not truncated
	lo, hi  float64
	logMass float64 // of the prior between lo and hi
	whole   bool    // the interval is the domain, so the free number is the working value
	pace    float64 // the logit over the free number
	// center and spread standardise a value without ends, which may be in any unit.
	center, spread float64
}

// place is a natural value x, with what rounding it would lose.
type place struct {
	x                  float64
	logBelow, logAbove float64 // log(x-lo) and log(hi-x), where those are finite
	slope, logSlope    float64 // dx/dfree
	bend               float64 // the derivative of logSlope
}

func (c *intervalChart) place(free float64) place {
	switch {
	case special.Finite(c.lo) && special.Finite(c.hi):
		z, width := c.pace*free, c.hi-c.lo
		logWidth, share := math.Log(width), special.Logistic(z)
		p := place{logBelow: logWidth - special.Softplus(-z), logAbove: logWidth - special.Softplus(z)}
		p.x = min(c.lo+width*share, c.hi)
		p.logSlope = p.logBelow + p.logAbove - logWidth + math.Log(c.pace)
		p.slope, p.bend = math.Exp(p.logSlope), c.pace*(1-2*share)
		return p
	case special.Finite(c.lo):
		e := math.Exp(free)
		return place{x: c.lo + e, logBelow: free, slope: e, logSlope: free, bend: 1}
	case special.Finite(c.hi):
		e := math.Exp(-free)
		return place{x: c.hi - e, logAbove: -free, slope: e, logSlope: -free, bend: -1}
	}
	return place{x: c.center + c.spread*free, slope: c.spread, logSlope: math.Log(c.spread)}
}

func (c *intervalChart) at(free float64) Point {
	point := Point{Working: free, Slope: 1}
	var p place
	if !c.whole || c.bounded == nil {
		p = c.place(free)
	}
	if !c.whole {
		point.Working, point.Slope = c.working(p)
	}
	if c.bounded != nil {
		logProb, score := c.bounded.LogitLogProb(c.pace * free)
		point.LogProb, point.Score = logProb+math.Log(c.pace), score*c.pace
	} else {
		point.LogProb = c.prior.LogProb(p.x) + p.logSlope - c.logMass
		point.Score = c.prior.Score(p.x)*p.slope + p.bend
	}
	if !special.Finite(point.LogProb) || !special.Finite(point.Score) { // x has overflowed, or rounded to an end
		point.LogProb, point.Score = math.Inf(-1), 0
	}
	return point
}

// working returns the working value and its derivative in the free number.
func (c *intervalChart) working(p place) (working, slope float64) {
	if c.domain == Real {
		return p.x, p.slope
	}
	lo, hi := c.domain.limits()
	if c.lo != lo {
		p.logBelow = math.Log(p.x - lo)
	}
	if c.domain == Scale || c.domain == Positive {
		return p.logBelow, math.Exp(p.logSlope - p.logBelow)
	}
	if c.hi != hi {
		p.logAbove = math.Log(hi - p.x)
	}
	return (p.logBelow - p.logAbove) / (hi - lo), math.Exp(p.logSlope - p.logBelow - p.logAbove)
}

func (c *intervalChart) free(natural float64) float64 {
	x := min(max(natural, c.lo), c.hi)
	switch {
	case special.Finite(c.lo) && special.Finite(c.hi):
		return math.Log((x-c.lo)/(c.hi-x)) / c.pace
	case special.Finite(c.lo):
		return math.Log(x - c.lo)
	case special.Finite(c.hi):
		return -math.Log(c.hi - x)
	}
	return (x - c.center) / c.spread
}
