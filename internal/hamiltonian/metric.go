package hamiltonian

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/kernel"
)

// metric is the factor A of an inverse metric AAᵀ.
type metric interface {
	// advance sets dst = x + step·Av, where dst may be x.
	advance(dst, x []float64, step float64, v []float64)
	// pull sets dst = Aᵀgrad.
	pull(dst, grad []float64)
}

// factor is a metric that can be adapted further.
type factor interface {
	metric
	// whiten sets dst = A⁻¹x.
	whiten(dst, x []float64)
	// rescale multiplies A by diag(scales) on the right.
	rescale(scales []float64)
	// lower returns a copy of A.
	lower() *mat.TriDense
}

// diagonal is a metric given by the scale of each coordinate.
type diagonal []float64

func identity(dim int) diagonal {
	d := make(diagonal, dim)
	floats.AddConst(1, d)
	return d
}

func (d diagonal) advance(dst, x []float64, step float64, v []float64) {
	dst, x, v = dst[:len(d)], x[:len(d)], v[:len(d)]
	for i, scale := range d {
		dst[i] = x[i] + step*scale*v[i]
	}
}

func (d diagonal) pull(dst, grad []float64) { floats.MulTo(dst, d, grad) }
func (d diagonal) whiten(dst, x []float64)  { floats.DivTo(dst, x, d) }
func (d diagonal) rescale(scales []float64) { floats.Mul(d, scales) }

func (d diagonal) lower() *mat.TriDense {
	a := mat.NewTriDense(len(d), mat.Lower, nil)
	for i, scale := range d {
		a.SetTri(i, i, scale)
	}
	return a
}

// dense is a metric given by the rows of a lower triangular factor, each up to the diagonal.
type dense [][]float64

func newDense(a mat.Matrix) dense {
	dim, _ := a.Dims()
	d, packed := make(dense, dim), make([]float64, dim*(dim+1)/2)
	for i := range d {
		d[i], packed = packed[:i+1], packed[i+1:]
		for j := range d[i] {
			d[i][j] = a.At(i, j)
		}
	}
	return d
}

func (d dense) advance(dst, x []float64, step float64, v []float64) {
	for i, row := range d {
		dst[i] = x[i] + step*kernel.Dot(row, v)
	}
}

func (d dense) pull(dst, grad []float64) {
	clear(dst)
	for i, row := range d {
		kernel.Axpy(grad[i], row, dst)
	}
}

func (d dense) whiten(dst, x []float64) {
	for i, row := range d {
		dst[i] = (x[i] - kernel.Dot(row[:i], dst)) / row[i]
	}
}

func (d dense) rescale(scales []float64) {
	for i, row := range d {
		floats.Mul(row, scales[:i+1])
	}
}

func (d dense) lower() *mat.TriDense {
	a := mat.NewTriDense(len(d), mat.Lower, nil)
	for i, row := range d {
		copy(a.RawTriangular().Data[i*len(d):], row)
	}
	return a
}
