package laplace

import (
	"context"

	"github.com/latentgo/latent/internal/parallel"
)

// assemble sets h, which is from NewMatrix, to Q + AᵀWA.
func (e *Evaluator) assemble(w, h []float64) {
	e.prior.Put(e.team, h)
	if ratio, ok := e.gram.factor(w); ok {
		e.team.Axpy(ratio, e.gram.values, h)
		return
	}
	e.prior.Design.AddGram(e.team, e.rooms, w, h)
}

// factorize factorises H = Q + AᵀWA. It sets the residual meanwhile, since a factorisation may leave threads idle.
func (e *Evaluator) factorize(ctx context.Context, w []float64) error {
	e.work += e.cost.pairs + e.cost.factorize
	e.assemble(w, e.covariance)
	parallel.Both(e.team, call{Evaluator: e, ctx: ctx}, func(c call) { c.failure = c.gaussian.Factorize(c.ctx, c.covariance) }, func(c call) { c.setResidual() })
	e.factored = e.failure == nil
	return e.failure
}

// setResidual sets it to Aᵀslope + priorScore.
func (e *Evaluator) setResidual() {
	e.team.Copy(e.residual, e.priorScore)
	e.prior.Design.AddTransposed(e.team, e.slope, e.residual)
}

// newtonStep sets the step to Σ times the residual. It returns their product, the squared length of the step in posterior
// standard deviations.
func (e *Evaluator) newtonStep() float64 {
	e.work += e.cost.product + e.cost.solve
	e.team.Copy(e.step, e.residual)
	e.gaussian.Solve(e.step)
	return e.team.Dot(e.residual, e.step)
}

// invert computes Σ on the pattern of H.
func (e *Evaluator) invert(ctx context.Context) error {
	e.work += 2 * e.cost.factorize
	e.varied = false
	return e.gaussian.Covariance(ctx, e.covariance)
}

// variances returns that of each row's predictor, after invert. The first call overwrites rowScratch.
func (e *Evaluator) variances() []float64 {
	if !e.varied {
		e.work += e.cost.pairs
		e.prior.Design.RowVariances(e.team, e.rooms, e.covariance, e.variance, e.rowScratch)
		e.varied = true
	}
	return e.variance
}
