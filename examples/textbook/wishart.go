package textbook

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/kernel"
)

// Wishart is Hoffman and Gelman's correlated Gaussian, whose precision is a draw from the Wishart
// distribution with the identity scale and as many degrees of freedom as dimensions.
//
// Its position is along the principal axes, and its draws are turned back to the original ones. A sampler
// with the identity metric cannot tell the difference, and a gradient costs d in place of d².
type Wishart struct {
	precisions []float64
	axes       mat.Dense
}

// NewWishart draws the precision.
func NewWishart(dim int) *Wishart {
	var precision mat.SymDense
	precision.SymOuterK(1, mat.NewDense(dim, dim, normals(rand.New(rand.NewPCG(1, 1)), dim*dim)))
	var eigen mat.EigenSym
	eigen.Factorize(&precision, true)
	w := &Wishart{precisions: eigen.Values(nil)}
	eigen.VectorsTo(&w.axes)
	return w
}

// Dim implements mcmc.Target.
func (w *Wishart) Dim() int { return len(w.precisions) }

// LogProbGrad implements mcmc.Target.
func (w *Wishart) LogProbGrad(x, grad []float64) float64 {
	for i, precision := range w.precisions {
		grad[i] = -precision * x[i]
	}
	return kernel.Dot(x, grad) / 2
}

// Record implements mcmc.Recorder.
func (w *Wishart) Record(x []float64) []float64 {
	draw := make([]float64, len(x))
	for i := range draw {
		draw[i] = kernel.Dot(x, w.axes.RawRowView(i))
	}
	return draw
}
