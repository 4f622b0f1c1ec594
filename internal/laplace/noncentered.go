package laplace

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/internal/system"
)

// Anchor is a quadratic approximation of each row's log-likelihood, taken at one point and kept for those around it.
type Anchor struct {
	// Stiffness grows with what the approximation misses. A Hamiltonian step size should go as its inverse.
	Stiffness float64

	x, eta, slope, curvature []float64
	// The likelihood's own derivatives at eta, by whose change the approximation follows its hyperparameters.
	ownSlope, ownCurvature []float64
}

// NewAnchor returns the approximation with which the last Laplace or Propagate ended.
func (e *Evaluator) NewAnchor() *Anchor {
	a := &Anchor{x: slices.Clone(e.x), eta: slices.Clone(e.eta), slope: slices.Clone(e.slope), curvature: slices.Clone(e.curvature)}
	for i, curvature := range a.curvature {
		a.curvature[i] = max(curvature, 0) // so that H is definite at every point
		// The variance of a trajectory's energy error is about this sum times the step size to the fourth.
		variance := e.variances()[i]
		a.Stiffness += e.third[i] * e.third[i] * variance * variance * variance
		if e.sited {
			a.Stiffness += e.sites.hermite4[i] * e.sites.hermite4[i]
		}
	}
	a.Stiffness = math.Pow(0.01+a.Stiffness, 0.25)
	if len(e.system.Likelihood.Hypers) > 0 {
		allocate(len(a.eta), &a.ownSlope, &a.ownCurvature)
		e.likelihood.Eval(0, a.eta, batch(e.rowScratch, a.ownSlope, a.ownCurvature, nil))
	}
	return a
}

// Noncentered is the exact joint posterior, in coordinates that make the latent field nearly standard normal whatever
// the hyperparameters: x = m(θ) + L(θ)⁻ᵀz, where m and LLᵀ = H belong to the posterior under an Anchor. Its log density is
//
//	Set(θ) + Remainder(z) - ½ |z|².
//
// An anchor makes the map a plain function of θ, which costs one factorisation. It serves one goroutine.
type Noncentered struct {
	e       *Evaluator
	colored []float64
}

// NewNoncentered returns a Noncentered that works in the Evaluator's room.
func (e *Evaluator) NewNoncentered() *Noncentered {
	return &Noncentered{e: e, colored: make([]float64, e.system.Shape.NoiseSize())}
}

// Dim returns the length of z.
func (n *Noncentered) Dim() int { return len(n.colored) }

// Spent is that of the Evaluator.
func (n *Noncentered) Spent() int64 { return n.e.Spent() }

// Set moves to a point of the hyperparameters, and returns the part of the log density that depends on them alone.
// The anchor may be any that is a function of the point.
func (n *Noncentered) Set(ctx context.Context, free []float64, a *Anchor) (float64, error) {
	e := n.e
	ctx = e.join(ctx)
	e.rememberGram()
	if err := e.set(ctx, free); err != nil {
		return 0, err
	}
	e.Restart(nil)
	copy(e.x, a.x)
	copy(e.eta, a.eta)
	copy(e.slope, a.slope)
	copy(e.curvature, a.curvature)
	if a.ownSlope != nil {
		e.likelihood.Eval(0, a.eta, batch(e.rowScratch, e.rowShift, e.third, nil))
		for i, own := range a.ownCurvature {
			if e.slope[i] += e.rowShift[i] - a.ownSlope[i]; own < 0 && e.third[i] < 0 {
				e.curvature[i] *= e.third[i] / own
			}
		}
	}
	if e.system.HasMultipliers() {
		n.follow()
	}
	e.prior.Score(e.x, e.priorScore)
	if err := e.factorize(ctx, e.curvature); err != nil {
		return 0, err
	}
	e.newtonStep()
	floats.Add(e.x, e.step)
	n.follow()
	logDensity := e.prior.Score(e.x, e.priorScore) + (e.prior.LogDet-e.gaussian.LogDet)/2 + e.prior.LogPrior
	if !special.Finite(logDensity) {
		return 0, errNotFinite
	}
	return logDensity, nil
}

// follow brings the predictor, and the approximation's slope there, up to date with x.
func (n *Noncentered) follow() {
	e := n.e
	e.work += e.cost.product + 2*float64(len(e.eta)+e.system.PriorEntries())
	e.predict(0, e.x, e.rowShift)
	for i, eta := range e.rowShift {
		e.slope[i] -= e.curvature[i] * (eta - e.eta[i])
	}
	e.eta, e.rowShift = e.rowShift, e.eta
}

// Remainder returns the log-likelihood less the slope and curvature of its approximation, and sets its gradient
// unless that is nil. Under a Gaussian likelihood it does not depend on z.
func (n *Noncentered) Remainder(ctx context.Context, z, gradient []float64) (float64, error) {
	e := n.e
	e.work += 100 + e.cost.solve/2 + e.cost.product + e.cost.likelihood
	copy(n.colored, z)
	e.gaussian.Color(n.colored)
	copy(e.step, n.colored)
	remainder, err := e.overRows(ctx, (*Evaluator).remainderPass)
	if gradient != nil {
		e.work += e.cost.solve/2 + e.cost.product
		clear(gradient)
		e.prior.Design.AddTransposed(e.team, e.rowScratch, gradient)
		e.gaussian.ColorTransposed(gradient)
	}
	return remainder, err
}

// remainderPass leaves the remainder's derivative in each predictor in rowScratch.
func (e *Evaluator) remainderPass(room *system.Room, first, last int) float64 {
	count := last - first
	shift, eta, logProb := room.A[:count], room.B[:count], room.C[:count]
	derivative, slope, curvature := e.rowScratch[first:last], e.slope[first:last], e.curvature[first:last]
	e.prior.Design.Apply(first, e.step, shift)
	e.likelihood.Eval(first, floats.AddTo(eta, shift, e.eta[first:last]), batch(logProb, derivative, nil, nil))
	sum := 0.0
	for i, delta := range shift {
		bend := curvature[i] * delta
		sum += logProb[i] - delta*(slope[i]-bend/2)
		derivative[i] -= slope[i] - bend
	}
	return sum
}

// Field returns the latent nodes at z. The next call of any method overwrites them.
func (n *Noncentered) Field(z []float64) []float64 {
	copy(n.colored, z)
	n.e.gaussian.Color(n.colored)
	return floats.AddTo(n.e.trial, n.e.x, n.colored[:len(n.e.x)])
}

// Nodes returns the latent nodes around which the approximation was taken. They must not be changed.
func (a *Anchor) Nodes() []float64 { return a.x }
