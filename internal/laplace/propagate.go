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
)

const maxSweeps = 100

var errNoFixedPoint = fault.Convergence("expectation propagation found no fixed point")

// sites holds what a sweep of expectation propagation finds for each row.
type sites struct {
	slopeChange, curvatureChange []float64
	hermite3, hermite4           []float64 // the tilted distribution's means of these polynomials, in standard units
	mismatch                     []float64 // of each chunk
	hypers                       int       // how many of the likelihood's hyperparameters the sweep differentiates in
}

// Propagate is like Laplace, but approximates each row's likelihood by the Gaussian site that expectation propagation
// gives it: the one with which the predictor has the same mean and variance as with the true likelihood in its place.
// All sites are updated at once. At their fixed point the marginal is stationary in them, so its gradient is that of a
// Gaussian model.
func (e *Evaluator) Propagate(ctx context.Context, free, gradient []float64) (float64, error) {
	if e.system.Likelihood.Quadratic {
		return e.Laplace(ctx, free, gradient)
	}
	ctx = e.join(ctx)
	if s := &e.sites; s.mismatch == nil {
		allocate(len(e.eta), &s.slopeChange, &s.curvatureChange, &s.hermite3, &s.hermite4)
		s.mismatch = make([]float64, len(e.sums))
	}
	if err := e.set(ctx, free); err != nil {
		return 0, err
	}
	peak, err := 0.0, errNoFixedPoint
	if e.sited {
		if _, err = e.height(ctx, (*Evaluator).predictorPass, e.x); err == nil {
			peak, err = e.sweepUntilSettled(ctx)
		}
	}
	if err != nil && ctx.Err() == nil {
		if _, err = e.findMode(ctx); err == nil {
			peak, err = e.sweepUntilSettled(ctx)
		}
	}
	if e.sited, e.warm = err == nil, err == nil; err != nil {
		return 0, err
	}
	e.team.Clear(e.step)
	return e.finish(peak, gradient)
}

func (e *Evaluator) predictorPass(_ *system.Room, first, last int) float64 {
	e.predict(first, e.x, e.eta[first:last])
	return 0
}

// sweepUntilSettled starts from x, with the predictor and the prior's score there.
func (e *Evaluator) sweepUntilSettled(ctx context.Context) (float64, error) {
	s := &e.sites
	tolerance := min(10*e.Tolerance, 2e-3)
	damping, previous := 1.0, 0.0
	move := func(share float64) {
		e.team.Axpy(share, s.slopeChange, e.slope)
		e.team.Axpy(share, s.curvatureChange, e.curvature)
	}
	for sweep := range maxSweeps {
		err := e.factorize(ctx, e.curvature)
		for ; err != nil && sweep > 0 && damping > 0.05 && ctx.Err() == nil; err = e.factorize(ctx, e.curvature) {
			damping /= 2
			move(-damping)
		}
		if err != nil {
			return 0, err
		}
		// The first sweep is seldom the last, and only the last needs the gradient.
		s.hypers = min(sweep, 1) * len(e.system.Likelihood.Hypers)
		peak, err := e.sweep(ctx)
		mismatch := kernel.Sum(s.mismatch)
		if err != nil || !special.Finite(peak+mismatch) {
			return 0, cmp.Or(err, errNoFixedPoint)
		}
		if mismatch < tolerance && s.hypers == len(e.system.Likelihood.Hypers) {
			return peak, nil
		}
		if sweep > 0 && mismatch > 0.7*previous {
			damping = max(damping*0.7, 0.2)
		}
		previous = mismatch
		move(damping)
	}
	return 0, errNoFixedPoint
}

// sweep moves x to the mean under the sites, whose H is factorised, and compares each site with its likelihood.
func (e *Evaluator) sweep(ctx context.Context) (float64, error) {
	e.newtonStep()
	e.team.Axpy(1, e.step, e.x)
	if err := e.invert(ctx); err != nil {
		return 0, err
	}
	e.variances()
	e.work += e.cost.product + 12*(e.cost.likelihood*float64(1+e.sites.hypers)+2*float64(len(e.eta)))
	return e.height(ctx, (*Evaluator).tiltPass, e.x)
}

// Kurtosis returns the largest excess kurtosis, of either sign, of a row's predictor under its own likelihood, after Propagate.
// It is what three moments cannot show.
func (e *Evaluator) Kurtosis() float64 { return floats.Norm(e.sites.hermite4, math.Inf(1)) }
