package hamiltonian

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/special"
)

// Shape is the kind of metric that warm-up learns. Package mcmc documents the values.
type Shape int

// The shapes.
const (
	Auto Shape = iota
	Diagonal
	Dense
	Fixed
)

const (
	autoDenseDim   = 64    // the most dimensions for which Auto is dense
	autoLowRankDim = 10000 // and for which it has a correction of low rank, whose history takes 4 kB for each
	maxDenseDim    = 1000  // beyond it, one update of a dense metric takes many seconds
)

// Tuning converts from mcmc.Tuning, which documents it.
type Tuning struct {
	TargetAccept  float64
	Metric        Shape
	InverseMetric mat.Symmetric
	DrawsOnly     bool
	StepSize      float64
}

func (t Tuning) check(dim int) error {
	switch {
	case dim < 1:
		return fault.Input("the target has %d dimensions, and needs at least one", dim)
	case !(0 <= t.TargetAccept && t.TargetAccept < 1):
		return fault.Input("TargetAccept is %g, and must lie between 0 and 1", t.TargetAccept)
	case !(t.StepSize >= 0 && special.Finite(t.StepSize)):
		return fault.Input("StepSize is %g, and must be positive, or zero to have it found", t.StepSize)
	case t.Metric < Auto || t.Metric > Fixed:
		return fault.Input("Metric is %d, and must be AutoMetric, DiagonalMetric, DenseMetric or FixedMetric", t.Metric)
	case t.Metric == Dense && dim > maxDenseDim:
		return &fault.LimitError{What: "rows of a dense metric", Need: float64(dim), Limit: maxDenseDim, Mend: "use a diagonal metric"}
	case t.InverseMetric != nil && t.InverseMetric.SymmetricDim() != dim:
		return fault.Input("InverseMetric has %d rows, and the target has %d dimensions", t.InverseMetric.SymmetricDim(), dim)
	}
	return nil
}

// firstMetric returns the metric that the chain starts with.
func (t Tuning) firstMetric(dim int) (factor, error) {
	scales := identity(dim)
	if t.InverseMetric == nil {
		return scales, nil
	}
	if _, isDiagonal := t.InverseMetric.(mat.Diagonal); !isDiagonal && t.Metric != Diagonal {
		lower, ok := lowerFactor(t.InverseMetric)
		if !ok {
			return nil, fault.Input("InverseMetric is not positive definite: give a covariance matrix, or nil")
		}
		return newDense(lower), nil
	}
	for i := range scales {
		variance := t.InverseMetric.At(i, i)
		if !(variance > 0 && special.Finite(variance)) {
			return nil, fault.Input("InverseMetric has %g at place %d of its diagonal, where a variance belongs", variance, i)
		}
		scales[i] = math.Sqrt(variance)
	}
	return scales, nil
}
