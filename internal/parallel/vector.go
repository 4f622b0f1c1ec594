package parallel

import (
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/pages"
)

type vectors struct {
	x, y  []float64
	alpha float64
	index []int32
}

// Copy copies src to dst, which must be at least as long.
func (t *Team) Copy(dst, src []float64) {
	Split(t, len(src), 2*VectorGrain, vectors{x: src, y: dst}, func(v vectors, first, last int) { copy(v.y[first:last], v.x[first:last]) })
}

// Clone returns a copy of x.
func (t *Team) Clone(x []float64) []float64 {
	clone := pages.Make[float64](len(x))
	t.Copy(clone, x)
	return clone
}

// Clear sets x to zero.
func (t *Team) Clear(x []float64) {
	Split(t, len(x), 2*VectorGrain, x, func(x []float64, first, last int) { clear(x[first:last]) })
}

// Axpy adds alpha·x to y, which must be at least as long as x.
func (t *Team) Axpy(alpha float64, x, y []float64) {
	Split(t, len(x), 2*VectorGrain, vectors{x: x, y: y, alpha: alpha}, func(v vectors, first, last int) {
		kernel.Axpy(v.alpha, v.x[first:last], v.y[first:])
	})
}

// Dot returns Σ x[i]·y[i] over the length of x.
func (t *Team) Dot(x, y []float64) float64 {
	return Sum(t, len(x), 2*VectorGrain, vectors{x: x, y: y}, func(v vectors, first, last int) float64 {
		return kernel.Dot(v.x[first:last], v.y[first:])
	})
}

// Gather sets dst[k] to src[index[k]] for each element of index.
func (t *Team) Gather(dst, src []float64, index []int32) {
	Split(t, len(index), VectorGrain, vectors{x: src, y: dst, index: index}, func(v vectors, first, last int) {
		dst, src := v.y[first:last], v.x
		for k, at := range v.index[first:last] {
			dst[k] = src[at]
		}
	})
}

// Scatter sets dst[index[k]] to src[k] for each element of index, of which no two are the same.
func (t *Team) Scatter(dst, src []float64, index []int32) {
	Split(t, len(index), VectorGrain, vectors{x: src, y: dst, index: index}, func(v vectors, first, last int) {
		dst, src := v.y, v.x[first:last]
		for k, at := range v.index[first:last] {
			dst[at] = src[k]
		}
	})
}
