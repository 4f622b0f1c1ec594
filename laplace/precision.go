package laplace

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/parallel"
)

// gram remembers AᵀWA for a Gaussian likelihood, whose W changes only by a factor.
type gram struct {
	weights, values []float64
}

// factor returns the number by which w is a multiple of the remembered weights, if it is one.
func (g *gram) factor(w []float64) (float64, bool) {
	if g.weights == nil {
		return 0, false
	}
	ratio := kernel.Sum(w) / kernel.Sum(g.weights)
	for i, weight := range g.weights {
		if !(math.Abs(ratio*weight-w[i]) <= 1e-12*w[i]) {
			return 0, false
		}
	}
	return ratio, true
}

// rememberGram computes AᵀWA once, for a Gaussian likelihood at the hyperparameters' zero point, so that no
// result depends on which point came first.
func (e *Evaluator) rememberGram() {
	s := e.system
	if !s.Likelihood.Quadratic || s.HasMultipliers() || e.gram.weights != nil {
		return
	}
	weights, values := make([]float64, s.Rows()), s.Design.NewMatrix()
	e.likelihood.SetHypers(make([]float64, len(s.Likelihood.Hypers)))
	e.likelihood.Eval(0, s.Likelihood.Guess, batch(e.rowScratch, e.rowShift, weights, nil))
	floats.Scale(-1, weights)
	s.Design.AddGram(e.team, e.rooms, weights, values)
	e.gram = gram{weights, values}
}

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

// invert computes Σ on the pattern of H and the variance of each row's predictor.
func (e *Evaluator) invert(ctx context.Context) error {
	e.work += 2*e.cost.factorize + e.cost.pairs
	if err := e.gaussian.Covariance(ctx, e.covariance); err != nil {
		return err
	}
	e.prior.Design.RowVariances(e.team, e.rooms, e.covariance, e.variance, e.rowScratch)
	return nil
}
