package mcmc

import (
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/hamiltonian"
)

// Metric is the kind of metric, or mass matrix, that warm-up learns.
type Metric = hamiltonian.Shape

const (
	// AutoMetric is dense in up to 64 dimensions. In more it is diagonal, with, in up to 10,000 and
	// unless DrawsOnly is set, a correction along the few directions that need one.
	AutoMetric Metric = hamiltonian.Auto
	// DiagonalMetric learns a scale for each coordinate.
	DiagonalMetric Metric = hamiltonian.Diagonal
	// DenseMetric learns correlations too, in up to 1,000 dimensions. A leapfrog step costs d² more.
	DenseMetric Metric = hamiltonian.Dense
	// FixedMetric learns nothing: the metric stays at its start.
	FixedMetric Metric = hamiltonian.Fixed
)

// Tuning says how a Hamiltonian kernel adapts during warm-up. The zero value suits most targets.
type Tuning struct {
	// TargetAccept is the mean acceptance that the step size aims at, between 0 and 1. Higher values
	// take smaller steps, and diverge less. By default it starts at 0.8 for NUTS and 0.65 for HMC, and
	// rises, to at most 0.96, if trajectories blow up during warm-up.
	TargetAccept float64
	// Metric is the kind of metric to learn.
	Metric Metric
	// InverseMetric is a guess at the target's covariance, such as the inverse Hessian at its mode,
	// from which adaptation goes on. It may be a *mat.DiagDense. The default is the identity.
	InverseMetric mat.Symmetric
	// DrawsOnly learns the metric from the covariance of the draws, as Stan does. The default uses
	// their gradients too, and needs fewer draws.
	DrawsOnly bool
	// StepSize is the first step size, and without warm-up the only one. By default it is searched for.
	StepSize float64
}
