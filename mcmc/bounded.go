package mcmc

import (
	"math"
	"slices"
	"sync"

	"github.com/latentgo/latent/internal/fault"
)

// Bound is the open interval in which a parameter lies. The zero value is the whole line.
type Bound struct {
	low, high       float64
	hasLow, hasHigh bool
}

// Above is the bound x > low.
func Above(low float64) Bound { return Between(low, math.Inf(1)) }

// Below is the bound x < high.
func Below(high float64) Bound { return Between(math.Inf(-1), high) }

// Between is the bound low < x < high.
func Between(low, high float64) Bound {
	return Bound{low, high, !math.IsInf(low, -1), !math.IsInf(high, 1)}
}

func (b Bound) holds(x float64) bool { return (!b.hasLow || x > b.low) && (!b.hasHigh || x < b.high) }

// at returns the parameter x at the working value u, dx/du, and the derivative of log|dx/du|.
func (b Bound) at(u float64) (x, slope, bend float64) {
	switch {
	case b.hasLow && b.hasHigh:
		// Measure from the nearer end, where the precision is needed.
		e := math.Exp(-math.Abs(u))
		share := e / (1 + e)
		gap := (b.high - b.low) * share
		if u < 0 {
			return b.low + gap, gap / (1 + e), 1 - 2*share
		}
		return b.high - gap, gap / (1 + e), 2*share - 1
	case b.hasLow:
		e := math.Exp(u)
		return b.low + e, e, 1
	case b.hasHigh:
		e := math.Exp(u)
		return b.high - e, -e, 1
	}
	return u, 1, 0
}

// working is the inverse of at.
func (b Bound) working(x float64) float64 {
	switch {
	case b.hasLow && b.hasHigh:
		return math.Log(x-b.low) - math.Log(b.high-x)
	case b.hasLow:
		return math.Log(x - b.low)
	case b.hasHigh:
		return math.Log(b.high - x)
	}
	return x
}

// Bounded lets kernels sample a target whose parameters have bounds, one for each. Kernels move on the
// logarithm or logit of a bounded parameter, and the Jacobian is added for them.
//
// The target is called only within its bounds. Starts, draws, the places of divergences and the
// positions of a [Block] are all on the target's own scale; only Tuning.InverseMetric and
// Transition.LogProb are on the working scale. The result is safe for concurrent use if the target is.
func Bounded(target Target, bounds []Bound) (Target, error) {
	if len(bounds) != target.Dim() {
		return nil, fault.Input("mcmc: there are %d bounds for %d parameters: give one for each, with Bound{} for none", len(bounds), target.Dim())
	}
	for i, b := range bounds {
		if b != (Bound{}) && !(b.low < b.high) {
			return nil, fault.Input("mcmc: bound %d runs from %g to %g, and so is empty", i, b.low, b.high)
		}
	}
	b, dim := &bounded{Target: target, bounds: slices.Clone(bounds)}, len(bounds)
	b.scratch.New = func() any { return &mapping{make([]float64, dim), make([]float64, dim), make([]float64, dim)} }
	return b, nil
}

type bounded struct {
	Target
	bounds  []Bound
	scratch sync.Pool // of *mapping
}

// mapping holds Bound.at for each parameter.
type mapping struct{ x, slope, bend []float64 }

func (b *bounded) LogProbGrad(u, grad []float64) float64 {
	m := b.scratch.Get().(*mapping)
	defer b.scratch.Put(m)
	var logJacobian float64
	for i, bound := range b.bounds {
		m.x[i], m.slope[i], m.bend[i] = bound.at(u[i])
		if !bound.holds(m.x[i]) {
			return math.Inf(-1) // rounded onto the bound
		}
		if m.slope[i] != 1 {
			logJacobian += math.Log(math.Abs(m.slope[i]))
		}
	}
	logProb := b.Target.LogProbGrad(m.x, grad)
	for i := range grad {
		grad[i] = grad[i]*m.slope[i] + m.bend[i]
	}
	return logProb + logJacobian
}

// Record implements Recorder.
func (b *bounded) Record(u []float64) []float64 {
	x := slices.Clone(u)
	constrain(b, x)
	if recorder, ok := b.Target.(Recorder); ok {
		return recorder.Record(x)
	}
	return x
}

// constrain puts a kernel's position, in place, on the scale that the user knows.
func constrain(target Target, position []float64) {
	if b, ok := target.(*bounded); ok {
		for i, u := range position {
			position[i], _, _ = b.bounds[i].at(u)
		}
	}
}

// unconstrain is the inverse of constrain.
func (b *bounded) unconstrain(position []float64) error {
	for i, bound := range b.bounds {
		if !bound.holds(position[i]) {
			return fault.Input("coordinate %d is %g, and must lie strictly between %g and %g", i, position[i], bound.low, bound.high)
		}
		position[i] = bound.working(position[i])
	}
	return nil
}
