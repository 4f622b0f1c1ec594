package hamiltonian

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/special"
)

// estimator learns a metric from one window of warm-up. It works in the coordinates of the metric in
// force, so that where the window says little, that metric stays.
//
// From draws alone, the inverse metric Σ is their covariance. With gradients it minimises the Fisher
// divergence from the whitened target to a standard normal, and solves Σ Cov(∇) Σ = Cov(x). For a
// Gaussian target that is exact as soon as the draws span the space, however badly they have mixed.
type estimator struct {
	draws, grads *moments // grads is nil when gradients are not used
	prior        float64  // how many draws the metric in force counts for, as to correlations
	scratch      []float64
}

func newEstimator(dim int, full, gradients bool, prior float64) *estimator {
	e := &estimator{draws: newMoments(dim, full), prior: prior, scratch: make([]float64, dim)}
	if gradients {
		e.grads = newMoments(dim, full)
	}
	return e
}

func (e *estimator) add(m factor, p *Point) {
	m.whiten(e.scratch, p.X)
	e.draws.add(e.scratch)
	if e.grads != nil {
		m.pull(e.scratch, p.Grad)
		e.grads.add(e.scratch)
	}
}

// improve returns the metric that the window suggests in place of m, which it may overwrite, and
// starts a new window. If ctx ends meanwhile, only the scales are renewed.
func (e *estimator) improve(ctx context.Context, m factor) factor {
	scales := e.scratch
	for i := range scales {
		scales[i] = e.scale(i)
	}
	m.rescale(scales)
	if e.draws.products != nil && e.draws.count > len(scales) {
		if lower, ok := e.correlate(ctx, scales); ok && ctx.Err() == nil {
			var product mat.Dense
			product.Mul(m.lower(), lower)
			m = newDense(&product)
		}
	}
	e.draws.reset()
	if e.grads != nil {
		e.grads.reset()
	}
	return m
}

// scale returns the best scale for one coordinate taken alone.
func (e *estimator) scale(i int) float64 {
	variance := e.draws.variance(i)
	if e.grads != nil && e.grads.variance(i) > 0 {
		variance = math.Sqrt(variance / e.grads.variance(i))
	}
	if !(variance > 0 && special.Finite(variance)) {
		return 1
	}
	return math.Sqrt(variance)
}

// correlate returns the factor of the inverse metric in coordinates divided by scales.
func (e *estimator) correlate(ctx context.Context, scales []float64) (*mat.TriDense, bool) {
	inverses := make([]float64, len(scales))
	for i, scale := range scales {
		inverses[i] = 1 / scale
	}
	covariance := e.draws.shrunk(inverses, e.prior)
	if e.grads == nil {
		return lowerFactor(covariance)
	}
	best, ok := solveRiccati(ctx, e.grads.shrunk(scales, e.prior), covariance)
	if !ok || ctx.Err() != nil {
		return nil, false
	}
	lower, ok := lowerFactor(best)
	if ok && e.draws.count >= widenFrom && ctx.Err() == nil {
		widen(lower, covariance)
	}
	return lower, ok
}

const widenFrom = 100 // the draws needed to tell a long tail from noise

// widen stretches each axis of a metric on which the draws still spread more than a standard normal, halfway
// to their spread. The Fisher divergence is set by the steep side of a skewed density, and would leave
// its long tail slow to cross.
func widen(lower *mat.TriDense, covariance *mat.SymDense) {
	var half, whitened mat.Dense
	if lower.SolveTo(&half, false, covariance) != nil || lower.SolveTo(&whitened, false, half.T()) != nil {
		return
	}
	dim := covariance.SymmetricDim()
	for j := range dim {
		stretch := math.Pow(max(whitened.At(j, j), 1), 0.25)
		for i := j; i < dim; i++ {
			lower.SetTri(i, j, stretch*lower.At(i, j))
		}
	}
}

// solveRiccati returns the positive definite Σ with ΣGΣ = C. With G = LLᵀ, it is L⁻ᵀ(LᵀCL)^½L⁻¹.
func solveRiccati(ctx context.Context, g, c *mat.SymDense) (*mat.SymDense, bool) {
	l, ok := lowerFactor(g)
	if !ok || ctx.Err() != nil {
		return nil, false
	}
	var inner, root mat.Dense
	inner.Product(l.T(), c, l)
	var eigen mat.EigenSym
	if ctx.Err() != nil || !special.Finite(mat.Sum(&inner)) {
		return nil, false
	}
	if !eigen.Factorize(mat.NewSymDense(c.SymmetricDim(), inner.RawMatrix().Data), true) || ctx.Err() != nil {
		return nil, false
	}
	eigen.VectorsTo(&root)
	values := eigen.RawValues()
	root.Apply(func(_, j int, v float64) float64 { return v * math.Sqrt(math.Sqrt(values[j])) }, &root)
	if l.SolveTo(&root, true, &root) != nil || ctx.Err() != nil {
		return nil, false
	}
	var solution mat.SymDense
	solution.SymOuterK(1, &root)
	return &solution, true
}

// lowerFactor returns the Cholesky factor of a, and whether a is finite and positive definite.
func lowerFactor(a mat.Symmetric) (*mat.TriDense, bool) {
	var cholesky mat.Cholesky
	if !special.Finite(mat.Sum(a)) || !cholesky.Factorize(a) {
		return nil, false
	}
	var l mat.TriDense
	cholesky.LTo(&l)
	return &l, true
}
