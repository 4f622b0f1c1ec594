package hamiltonian

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// moments accumulates the mean and the centred sums of squares of vectors, by Welford's updates.
type moments struct {
	count                int
	mean, squares, delta []float64
	products             *mat.SymDense // nil unless covariances are wanted
}

// newMoments returns an empty accumulator, which follows covariances too if full is set.
func newMoments(dim int, full bool) *moments {
	m := &moments{mean: make([]float64, dim), squares: make([]float64, dim), delta: make([]float64, dim)}
	if full {
		m.products = mat.NewSymDense(dim, nil)
	}
	return m
}

// add counts one vector.
func (m *moments) add(x []float64) {
	m.count++
	share := 1 / float64(m.count)
	for i, v := range x {
		delta := v - m.mean[i]
		m.delta[i] = delta
		m.mean[i] += share * delta
		m.squares[i] += (1 - share) * delta * delta
	}
	if m.products != nil {
		upper, dim := m.products.RawSymmetric().Data, len(x)
		for i, delta := range m.delta {
			floats.AddScaled(upper[i*dim+i:(i+1)*dim], (1-share)*delta, m.delta[i:])
		}
	}
}

// reset forgets all vectors.
func (m *moments) reset() {
	m.count = 0
	clear(m.mean)
	clear(m.squares)
	if m.products != nil {
		m.products.Zero()
	}
}

func (m *moments) variance(i int) float64 { return m.squares[i] / float64(m.count-1) }

// shrunk returns the covariance of the vectors times diag(scales), with the off-diagonal part shrunk as
// if prior further vectors had shown no correlation.
func (m *moments) shrunk(scales []float64, prior float64) *mat.SymDense {
	n := float64(m.count)
	c := mat.NewSymDense(len(scales), nil)
	for i, si := range scales {
		c.SetSym(i, i, m.variance(i)*si*si)
		for j := i + 1; j < len(scales); j++ {
			c.SetSym(i, j, m.products.At(i, j)/(n-1+prior)*si*scales[j])
		}
	}
	return c
}
