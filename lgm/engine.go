package lgm

import (
	"cmp"
	"context"

	"github.com/latentgo/latent/internal/auto"
	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/fault"
)

// Engine is a way to compute a posterior: Auto, Exact, INLA, NUTS or Mode.
type Engine interface {
	// String returns the engine's name in lower case.
	String() string
	run(ctx context.Context, job *engine.Job) (*engine.Result, error)
}

// The defaults of Auto.
const (
	DefaultTolerance = 0.02
	DefaultBudget    = 6e10
)

// Auto starts with a corrected approximation, estimates its error, and escalates as far as exact sampling until the error
// is within the tolerance. If the budget runs out first, the posterior has a warning of the kind Inaccurate.
type Auto struct {
	// Tolerance is the error allowed in any probability of a hyperparameter or coefficient, from 0.001 to 0.5. Latent
	// values may err by half as much again. The default is DefaultTolerance.
	Tolerance float64
	// Budget limits the work beyond the least that gives a corrected answer. It counts operations of about a
	// nanosecond, so results repeat. The default, DefaultBudget, is about a minute of one core.
	Budget float64
}

func (Auto) String() string { return "auto" }

func (a Auto) tolerance() float64 { return cmp.Or(a.Tolerance, DefaultTolerance) }

func (a Auto) run(ctx context.Context, job *engine.Job) (*engine.Result, error) {
	if tolerance := a.tolerance(); !(tolerance >= 0.001 && tolerance <= 0.5) {
		return nil, fault.Input("the tolerance is %v, and must be from 0.001 to 0.5", tolerance)
	}
	if !(a.Budget >= 0) {
		return nil, fault.Input("the budget is %v, and must be positive", a.Budget)
	}
	return auto.Fit(ctx, job, auto.Options{Tolerance: a.tolerance(), Budget: cmp.Or(a.Budget, DefaultBudget)})
}

// Mode finds the maximum over the hyperparameters, on their unbounded scales, of Laplace's approximation, and reports the
// Gaussians there. A hyperparameter's mean and median are both its value at the maximum, and its standard deviation comes
// from the delta method. Only Mode takes flat priors on hyperparameters; with all priors flat it gives REML estimates.
type Mode struct{}

func (Mode) String() string { return "mode" }

func (Mode) run(ctx context.Context, job *engine.Job) (*engine.Result, error) { return job.Mode(ctx) }

// INLA integrates Laplace's approximation on a grid for one or two hyperparameters, and on a central composite design for
// more. It is the quickest engine that gives a whole posterior.
type INLA struct{}

func (INLA) String() string { return "inla" }

func (INLA) run(ctx context.Context, job *engine.Job) (*engine.Result, error) { return job.INLA(ctx) }

// NUTS samples Laplace's approximation of the hyperparameters' posterior, whatever its shape.
type NUTS struct {
	Chains int // the default is 4, whatever the number of threads
	Warmup int // transitions of each chain spent on tuning; the default is 1,000
	Draws  int // of each chain; the default is 2,000
	// TargetAccept is the acceptance that the step size aims at, between 0 and 1. The default starts at 0.8.
	TargetAccept float64
}

func (NUTS) String() string { return "nuts" }

func (n NUTS) run(ctx context.Context, job *engine.Job) (*engine.Result, error) {
	sampling, err := newSampling(engine.Sampling(n))
	if err != nil {
		return nil, err
	}
	return job.NUTS(ctx, sampling)
}

// Exact samples the hyperparameters and the latent field together, so its only error is that of a finite sample. It needs no
// reparametrising. Where its chains mix slowly, it makes several sweeps for each draw.
type Exact struct {
	Chains int // the default is 4, whatever the number of threads
	Warmup int // sweeps of each chain spent on tuning; the default is 1,000
	Draws  int // of each chain; the default is 2,000
	// TargetAccept is the acceptance that moves of the latent field aim at, between 0 and 1. The default is 0.85.
	TargetAccept float64
}

func (Exact) String() string { return "exact" }

func (e Exact) run(ctx context.Context, job *engine.Job) (*engine.Result, error) {
	sampling, err := newSampling(engine.Sampling(e))
	if err != nil {
		return nil, err
	}
	return auto.Exact(ctx, job, sampling)
}

func newSampling(s engine.Sampling) (engine.Sampling, error) {
	const mostChains, mostDraws = 1024, 100_000_000
	switch {
	case s.Chains < 0 || s.Warmup < 0 || s.Draws < 0:
		return s, fault.Input("there are %d chains of %d + %d draws, and none may be negative", s.Chains, s.Warmup, s.Draws)
	case !(s.TargetAccept >= 0 && s.TargetAccept < 1):
		return s, fault.Input("the target acceptance is %v, and must be between 0 and 1", s.TargetAccept)
	case s.Chains > mostChains:
		return s, &fault.LimitError{What: "chains", Need: float64(s.Chains), Limit: mostChains}
	case max(s.Warmup, s.Draws) > mostDraws:
		return s, &fault.LimitError{What: "draws", Need: float64(max(s.Warmup, s.Draws)), Limit: mostDraws}
	}
	s.Chains, s.Warmup, s.Draws = cmp.Or(s.Chains, 4), cmp.Or(s.Warmup, 1000), cmp.Or(s.Draws, 2000)
	return s, nil
}
