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
func (e *Evaluator) rememberGram(ctx context.Context) error {
	s := e.system
	if !s.Likelihood.Quadratic || s.HasMultipliers() || e.gram.weights != nil {
		return nil
	}
	weights, values := make([]float64, s.Rows()), make([]float64, len(e.covariance))
	e.likelihood.SetHypers(make([]float64, len(s.Likelihood.Hypers)))
	e.likelihood.Eval(0, s.Likelihood.Guess, batch(e.rowScratch, e.rowShift, weights, nil))
	floats.Scale(-1, weights)
	if err := e.assemble(ctx, weights, values); err != nil {
		return err
	}
	e.gram = gram{weights, values}
	return nil
}

// assemble sets h to AᵀWA.
func (e *Evaluator) assemble(ctx context.Context, w, h []float64) error {
	clear(h)
	if ratio, ok := e.gram.factor(w); ok {
		kernel.Axpy(ratio, e.gram.values, h)
		return nil
	}
	if e.threads > 1 {
		return parallel.For(ctx, e.threads, gramParts, func(_, part int) error {
			e.addGram(part, w, h)
			return nil
		})
	}
	for part := range gramParts {
		e.addGram(part, w, h)
	}
	return nil
}

const gramParts = 3

func (e *Evaluator) addGram(part int, w, h []float64) {
	switch d := e.prior.Design; part {
	case 0:
		d.AddCrossGram(w, h)
	case 1:
		d.AddSparseGram(w, h)
	default:
		d.AddDenseGram(w, h, e.scratch[0].a[:])
	}
}

// factorize factorises H = Q + AᵀWA.
func (e *Evaluator) factorize(ctx context.Context, w []float64) error {
	e.work += e.cost.pairs + e.cost.factorize
	e.factored = false
	if err := e.assemble(ctx, w, e.covariance); err != nil {
		return err
	}
	e.prior.AddTo(e.covariance)
	err := e.gaussian.Factorize(ctx, e.covariance)
	e.factored = err == nil
	return err
}

// newtonStep sets the residual to Aᵀslope + priorScore and the step to Σ times that. It returns their product,
// the squared length of the step in posterior standard deviations.
func (e *Evaluator) newtonStep() float64 {
	e.work += e.cost.product + e.cost.solve
	copy(e.residual, e.priorScore)
	e.prior.Design.AddTransposed(e.slope, e.residual)
	copy(e.step, e.residual)
	e.gaussian.Solve(e.step)
	return kernel.Dot(e.residual, e.step)
}

// invert computes Σ on the pattern of H and the variance of each row's predictor.
func (e *Evaluator) invert(ctx context.Context) error {
	e.work += 2*e.cost.factorize + e.cost.pairs
	if err := e.gaussian.Covariance(ctx, e.covariance); err != nil {
		return err
	}
	_, err := e.overRows(ctx, (*Evaluator).variancePass)
	return err
}

func (e *Evaluator) variancePass(room *scratch, first, last int) float64 {
	e.prior.Design.Variance(first, e.covariance, e.variance[first:last], room.a[:])
	return 0
}
