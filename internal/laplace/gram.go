package laplace

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/kernel"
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
		if !(math.Abs(ratio*weight-w[i]) <= 1e-12*math.Abs(w[i])) {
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

// weighVariances returns Σ wᵢvᵢ. For a multiple of the remembered weights that is a trace, which needs no row's variance.
func (e *Evaluator) weighVariances(w []float64) float64 {
	ratio, ok := e.gram.factor(w)
	if !ok {
		return kernel.Dot(w, e.variances())
	}
	trace := 2 * e.team.Dot(e.gram.values, e.covariance)
	for _, diagonal := range e.system.Shape.Pattern.ColumnStart[:e.system.Nodes] {
		trace -= e.gram.values[diagonal] * e.covariance[diagonal]
	}
	return ratio * trace
}
