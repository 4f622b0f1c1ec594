package laplace

import (
	"context"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/internal/system"
)

// Laplace returns Laplace's approximation of log p(y|θ) + log p(θ) at a point, and sets its gradient.
//
// With v = diag(AΣAᵀ), Σ = H⁻¹ and u = ½ ΣAᵀ(ℓ‴∘v), the derivative in a hyperparameter of the prior is
//
//	½ (log|Q|)' - ½ x*ᵀQ'x* - ½ tr(ΣQ') - uᵀQ'x*,
//
// and in one of the likelihood it is Σᵢ ∂ℓᵢ + ½ vᵢ ∂ℓ″ᵢ + (Au)ᵢ ∂ℓ'ᵢ.
func (e *Evaluator) Laplace(ctx context.Context, free, gradient []float64) (float64, error) {
	ctx = e.join(ctx)
	e.rememberGram()
	if err := e.set(ctx, free); err != nil {
		return 0, err
	}
	peak, err := e.findMode(ctx)
	if err != nil {
		return 0, err
	}
	if err := e.invert(ctx); err != nil {
		return 0, err
	}
	// A Gaussian likelihood with one hyperparameter needs only a weighted sum of the variances.
	bySum := e.gram.weights != nil && len(e.system.Likelihood.Hypers) <= 1
	if !bySum {
		e.variances()
	}
	// From here on the step is u plus Newton's last step, which removes the first-order error of stopping early.
	if !e.system.Likelihood.Quadratic {
		e.work += e.cost.product + e.cost.solve
		e.briefly((*Evaluator).skewPass)
		e.team.Clear(e.trial)
		e.prior.Design.AddTransposed(e.team, e.rowScratch, e.trial)
		peak += e.team.Dot(e.trial, e.step)
		e.gaussian.Solve(e.trial)
		e.team.Axpy(1, e.trial, e.step)
	}
	if len(e.hyperSums) > 0 || e.system.HasMultipliers() {
		e.work += e.cost.product + float64(len(e.system.Likelihood.Hypers))*e.cost.likelihood
		if _, err := e.overRows(ctx, (*Evaluator).hyperPass); err != nil {
			return 0, err
		}
		if bySum {
			e.hyperSums[0] += e.weighVariances(e.rowShift) / 2
		}
	}
	return e.finish(peak, gradient)
}

// skewPass puts ½ ℓ‴∘v into rowScratch.
func (e *Evaluator) skewPass(_ *system.Room, first, last int) float64 {
	out, variance := e.rowScratch[first:last], e.variance[first:last]
	for i, third := range e.third[first:last] {
		out[i] = third * variance[i] / 2
	}
	return 0
}

// hyperPass leaves Au in rowShift. Without the variances, it leaves there what they are to be multiplied by.
func (e *Evaluator) hyperPass(room *system.Room, first, last int) float64 {
	count, shift := last-first, e.rowShift[first:last]
	e.prior.Design.Apply(first, e.step, shift)
	for k := range e.system.Likelihood.Hypers {
		out := batch(room.A[:count], room.B[:count], room.C[:count], nil)
		e.likelihood.EvalHyper(k, first, e.eta[first:last], out)
		*e.hyperSum(k, first) = kernel.Sum(out.LogProb) + kernel.Dot(shift, out.D1)
		if e.varied {
			*e.hyperSum(k, first) += kernel.Dot(e.variance[first:last], out.D2) / 2
		} else {
			copy(shift, out.D2)
		}
	}
	return 0
}

// finish completes the log density from its part at x, and the gradient from the likelihood's part.
func (e *Evaluator) finish(peak float64, gradient []float64) (float64, error) {
	e.work += 3 * float64(e.system.PriorEntries())
	e.sumHypers()
	e.prior.Pullback(e.team, e.x, e.step, e.covariance, e.hyperGradient)
	if e.system.HasMultipliers() {
		e.pullbackDesign()
	}
	e.prior.Chain(e.hyperGradient, gradient)
	logDensity := peak + (e.prior.LogDet-e.gaussian.LogDet)/2 + e.prior.LogPrior
	if !special.Finite(logDensity + kernel.Sum(gradient)) {
		return 0, errNotFinite
	}
	return logDensity, nil
}

// pullbackDesign differentiates in the multipliers of shared terms:
//
//	(ℓ' + ½ ℓ‴∘v - W∘Au)ᵀA'x* + ℓ'ᵀA'u - tr(ΣAᵀWA').
func (e *Evaluator) pullbackDesign() {
	covariance := e.entryCovariance()
	e.prior.PullbackDesign(func(i, entry int) float64 {
		node, pull := e.prior.Design.Node[entry], e.slope[i]
		if !e.sited {
			pull += e.third[i]*e.variance[i]/2 - e.curvature[i]*e.rowShift[i]
		}
		return pull*e.x[node] + e.slope[i]*e.step[node] - e.curvature[i]*covariance[entry]
	}, e.hyperGradient)
}
