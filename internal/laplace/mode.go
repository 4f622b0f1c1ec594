package laplace

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/likelihood"
)

const maxNewtonSteps = 200

var (
	errNoMode    = fault.Convergence("Newton's method found no mode of the latent field")
	errNotFinite = fault.Convergence("the log density of the latent field is not finite")
)

func batch(logProb, d1, d2, d3 []float64) likelihood.Batch {
	return likelihood.Batch{LogProb: logProb, D1: d1, D2: d2, D3: d3}
}

// findMode leaves x within the tolerance of the conditional mode, with H factorised and the step set there.
// It returns ℓ - ½ xᵀQx at the mode.
func (e *Evaluator) findMode(ctx context.Context) (float64, error) {
	e.sited = false
	if e.warm {
		peak, err := e.newton(ctx)
		if e.warm = err == nil; e.warm || ctx.Err() != nil {
			return peak, err
		}
	}
	if err := e.coldStart(ctx); err != nil {
		return 0, err
	}
	peak, err := e.newton(ctx)
	e.warm = err == nil
	return peak, err
}

// coldStart sets x to the mode under the likelihood's expansion around its own guess at the predictor.
func (e *Evaluator) coldStart(ctx context.Context) error {
	s := e.system
	clear(e.x)
	copy(e.x, s.Mean)
	if s.Likelihood.Quadratic {
		return nil
	}
	e.predict(0, e.x, e.eta)
	e.likelihood.Eval(0, s.Likelihood.Guess, batch(e.rowScratch, e.slope, e.curvature, nil))
	for i, guess := range s.Likelihood.Guess {
		if s.Likelihood.Observed[i] {
			e.curvature[i] = max(-e.curvature[i], 0.01/(s.Likelihood.Unit*s.Likelihood.Unit))
			e.slope[i] = e.curvature[i] * (guess - e.eta[i])
		}
	}
	clear(e.priorScore)
	if err := e.factorize(ctx, e.curvature); err != nil {
		return err
	}
	e.factored = false
	e.newtonStep()
	floats.Add(e.x, e.step)
	return nil
}

// newton climbs from x. While a factor from elsewhere shrinks the steps quickly, and is dear to replace, it is kept.
func (e *Evaluator) newton(ctx context.Context) (float64, error) {
	e.team.Copy(e.trial, e.x)
	height, err := e.evaluateTrial(ctx)
	if err != nil || !special.Finite(height) {
		return 0, cmp.Or(err, errNotFinite)
	}
	quadratic := e.system.Likelihood.Quadratic
	// The number of steps with an old factor that cost as much as a new one.
	worth := (e.cost.pairs + e.cost.factorize) / (e.cost.solve + 2*e.cost.product + e.cost.likelihood)
	reuse := worth > 1 && !quadratic
	refactor, exact := !reuse || !e.factored, false
	previous, stalls := math.Inf(1), 0
	for range maxNewtonSteps {
		if !refactor {
			e.setResidual()
		} else if exact, err = e.factorizeAtX(ctx); err != nil {
			return 0, err
		}
		length := e.newtonStep()
		if !special.Finite(length) {
			return 0, errNotFinite
		}
		if exact && length < 0.01 && length > previous/2 {
			stalls++ // rounding has the upper hand
		}
		near := length < e.Tolerance || stalls > 2
		if near && exact && e.settled() {
			return height + length/2, nil
		}
		next, share, err := e.lineSearch(ctx, height, length)
		if err != nil {
			return 0, err
		}
		if share == 0 && refactor {
			break
		}
		height, exact = next, quadratic
		slow := share < 1 || length > previous*min(0.04*worth, 0.3) || (length > 1000*e.Tolerance && !refactor && length > previous/10)
		refactor = !quadratic && (!reuse || near || slow || length*length < e.Tolerance*previous && special.Finite(previous))
		previous = length
	}
	if e.system.HasFlat && !e.settled() {
		return 0, e.system.Improper(e.largeSteps())
	}
	return 0, errNoMode
}

// settled reports whether the step moves no predictor far. Where the data separate and the prior is flat,
// steps keep their size while their length in standard deviations goes to zero.
func (e *Evaluator) settled() bool {
	if !e.system.HasFlat || e.system.Likelihood.Quadratic {
		return true
	}
	e.prior.Design.Apply(0, e.step, e.rowShift)
	for i, observed := range e.system.Likelihood.Observed {
		if observed && math.Abs(e.rowShift[i]) > 0.02*e.system.Likelihood.Unit {
			return false
		}
	}
	return true
}

// largeSteps returns the step without the elements that are small against their nodes' distance from zero.
func (e *Evaluator) largeSteps() []float64 {
	for j, step := range e.step {
		if math.Abs(step) < 1e-4*math.Abs(e.x[j]) {
			e.step[j] = 0
		}
	}
	return e.step
}

// factorizeAtX factorises H and reports true. If the likelihood is not concave and H not definite, it takes the
// rows' curvatures by their size, which still gives an ascent.
func (e *Evaluator) factorizeAtX(ctx context.Context) (exact bool, err error) {
	err = e.factorize(ctx, e.curvature)
	if err == nil || ctx.Err() != nil {
		return true, err
	}
	if e.system.Likelihood.LogConcave {
		if e.system.HasFlat && e.warm && !e.settled() {
			return false, e.system.Improper(e.largeSteps())
		}
		return false, err
	}
	for i, curvature := range e.curvature {
		e.rowScratch[i] = math.Abs(curvature)
	}
	return false, e.factorize(ctx, e.rowScratch)
}

// lineSearch moves x by the largest share of the step, out of 1, ½, ¼ …, that gains enough. That may be none.
func (e *Evaluator) lineSearch(ctx context.Context, height, length float64) (next, share float64, err error) {
	noise := 1e-13 * math.Abs(height)
	for share = 1; share > 1e-12; share /= 2 {
		e.team.Copy(e.trial, e.x)
		e.team.Axpy(share, e.step, e.trial)
		if next, err = e.evaluateTrial(ctx); err != nil {
			return 0, 0, err
		}
		wanted := height + 0.01*share*length
		if next < wanted-noise && share == 1 {
			noise += e.prior.Rounding(e.x)
		}
		if next >= wanted-noise && special.Finite(next) {
			e.x, e.trial = e.trial, e.x
			return next, share, nil
		}
	}
	copy(e.trial, e.x)
	next, err = e.evaluateTrial(ctx)
	return next, 0, err
}

// evaluateTrial expands the likelihood and the prior around the trial, and returns ℓ - ½ xᵀQx there.
func (e *Evaluator) evaluateTrial(ctx context.Context) (float64, error) {
	e.work += e.cost.product + e.cost.likelihood + 1.5*float64(e.system.PriorEntries())
	return e.height(ctx, (*Evaluator).likelihoodPass, e.trial)
}

func (e *Evaluator) likelihoodPass(room *system.Room, first, last int) float64 {
	eta, logProb, curvature := e.eta[first:last], room.A[:last-first], e.curvature[first:last]
	e.predict(first, e.trial, eta)
	e.likelihood.Eval(first, eta, batch(logProb, e.slope[first:last], curvature, e.third[first:last]))
	floats.Scale(-1, curvature)
	return kernel.Sum(logProb)
}
