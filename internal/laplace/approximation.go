package laplace

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/system"
)

// Approximation is the latent field given the hyperparameters, as the last Laplace or Propagate left it. It is a view of
// the Evaluator's room: it must not be changed, and the Evaluator's next call spoils it.
type Approximation struct {
	Working    []float64 // of all hyperparameters
	Mode       []float64 // of the nodes; after Propagate, their mean
	Covariance []float64 // Σ on the pattern of H
	Design     *system.Design
	Gaussian   *system.Gaussian
	// Variance is that of each row's predictor, and Curvature the precision that the row adds to it.
	Variance, Curvature []float64

	e *Evaluator
}

// Approximation returns the result of the last Laplace or Propagate.
func (e *Evaluator) Approximation() Approximation {
	return Approximation{Working: e.prior.Working, Mode: e.x, Covariance: e.covariance, Design: e.prior.Design,
		Gaussian: e.gaussian, Variance: e.variances(), Curvature: e.curvature, e: e}
}

// Mean returns the corrected mean of the nodes.
func (a Approximation) Mean() []float64 {
	return floats.AddTo(make([]float64, len(a.Mode)), a.Mode, a.e.step)
}

// Marginals is that of the Evaluator.
func (a Approximation) Marginals() Moments { return a.e.Marginals() }

// Precision returns H on its pattern.
func (a Approximation) Precision() []float64 {
	h := a.Design.NewMatrix()
	if a.e.assemble(a.Curvature, h); cap(h) > len(h) {
		return slices.Clone(h) // the room past its end can be several times H
	}
	return h
}

// Cumulants returns each row's k₂ and k₃, as Marginals defines them.
func (a Approximation) Cumulants() (second, third []float64) {
	return a.e.secondOrder(), a.e.third
}

// Sites returns the corrected mean of each row's predictor, and the slope there of a Gaussian site with the row's
// Curvature. With these sites in place of the likelihood, the posterior has exactly that mean and Σ.
func (a Approximation) Sites() (mean, slope []float64) {
	e := a.e
	mean, slope = make([]float64, len(e.eta)), slices.Clone(e.slope)
	a.Design.Apply(0, e.step, mean)
	for i, shift := range mean {
		if slope[i] -= e.curvature[i] * shift; !e.sited && !e.system.Likelihood.Quadratic {
			slope[i] += e.third[i] * e.variance[i] / 2
		}
	}
	floats.Add(mean, e.eta)
	return mean, slope
}

// Strain returns the largest squared distance of a coefficient from its prior's mean, in the prior's standard deviations,
// after Laplace or Propagate.
func (e *Evaluator) Strain() (largest float64) {
	for j := e.system.Nodes - e.system.Coefficients(); j < e.system.Nodes; j++ {
		if precision := e.prior.Diagonal(j); precision > 0 {
			largest = max(largest, e.priorScore[j]*e.priorScore[j]/precision)
		}
	}
	return largest
}
