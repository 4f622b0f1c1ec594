package cholesky

import (
	"context"

	"github.com/latentgo/latent/internal/kernel"
)

// A simplicial factor keeps its last rows apart if they are dense, as those of fixed effects are:
//
//	A = ⎡S  Bᵀ⎤   L = ⎡L₁   ⎤   Uᵀ = D₁⁻¹L₁⁻¹Bᵀ,  and the corner is the factor of C - UD₁Uᵀ.
//	    ⎣B  C ⎦       ⎣U  L₂⎦
//
// Each row of the border U is a plain vector, so its share of the work is vector arithmetic, and
// the sparse columns stay short. The corner's columns are sparse columns like the others.

const maxBorder = 32

// chooseBorder returns how many of the dense rows at the end of a matrix of size n to keep apart.
func chooseBorder(n, dense int) int {
	if border := min(dense, maxBorder); n >= 3*border+8 {
		return border
	}
	return 0
}

// inner returns the number of sparse columns before the corner.
func (s *Symbolic) inner() int { return s.columns.count() - s.simplicial.border }

// borderRow returns row k of the border, among values laid out like those of the factor.
func (s *Symbolic) borderRow(values []float64, k int) []float64 {
	return values[s.Size()+len(s.columns.row)+k*s.inner():][:s.inner()]
}

// corner returns the place among the values of entry (k, l) of the corner.
func (s *Symbolic) corner(k, l int) int {
	column := s.inner() + min(k, l)
	if k == l {
		return column
	}
	return s.Size() + int(s.columns.start[column]) + max(k, l) - min(k, l) - 1
}

// eliminateBorder turns B into U, and subtracts UD₁Uᵀ from the corner. It goes from the last row
// up, so that each meets the finished ones before it is scaled itself.
func (f *Factor) eliminateBorder(ctx context.Context) error {
	s := f.symbolic
	for k := s.simplicial.border - 1; k >= 0; k-- {
		if err := ctx.Err(); err != nil {
			return err
		}
		row, sum := s.borderRow(f.sparse, k), 0.0
		s.columns.forward(f.lower, row, 0, len(row))
		for l := k + 1; l < s.simplicial.border; l++ {
			f.sparse[s.corner(k, l)] -= kernel.Dot(row, s.borderRow(f.sparse, l))
		}
		for j, reciprocal := range f.reciprocal[:len(row)] {
			scaled := row[j] * reciprocal
			sum, row[j] = sum+scaled*row[j], scaled
		}
		f.sparse[s.corner(k, k)] -= sum
	}
	return nil
}

// invertBorder finishes the inverse, given its corner Σ₂ and the entries of S⁻¹. With V = L₁⁻ᵀUᵀ,
// its border is G = -Σ₂Vᵀ, and the rest is S⁻¹ - VG.
func (f *Factor) invertBorder(ctx context.Context) error {
	s, inner, border := f.symbolic, f.symbolic.inner(), f.symbolic.simplicial.border
	solved := reserve(&f.workspace, border*inner)
	for k := range border {
		if err := ctx.Err(); err != nil {
			return err
		}
		copy(solved[k*inner:], s.borderRow(f.sparse, k))
		s.columns.backward(f.lower, solved[k*inner:], 0, inner)
	}
	for k := range border {
		if err := ctx.Err(); err != nil {
			return err
		}
		g := s.borderRow(f.inverse, k)
		clear(g)
		for l := range border {
			kernel.Axpy(-f.inverse[s.corner(k, l)], solved[l*inner:][:inner], g)
		}
		s.columns.subtractOuter(f.inverse[:inner], f.inverse[s.Size():], solved[k*inner:], g)
	}
	return nil
}

// subtractOuter subtracts g·vᵀ from a matrix on the pattern of the first len(diagonal) columns.
func (c *columns) subtractOuter(diagonal, below, v, g []float64) {
	ends, row := c.start[1:][:len(diagonal)], c.row
	v, g, below = v[:len(diagonal)], g[:len(diagonal)], below[:len(row)]
	a := 0
	for j, weight := range v {
		diagonal[j] -= weight * g[j]
		for end := int(ends[j]); a < end; a++ {
			below[a] -= weight * g[row[a]]
		}
	}
}

// forwardSparse replaces x with L⁻¹x, as far as the sparse columns go.
func (f *Factor) forwardSparse(x []float64) {
	s := f.symbolic
	s.columns.forward(f.lower, x, 0, s.inner())
	if border := s.simplicial.border; border > 0 {
		for k := range border {
			x[s.inner()+k] -= kernel.Dot(s.borderRow(f.sparse, k), x)
		}
		s.columns.forward(f.lower, x, s.inner(), s.Size())
	}
}

// backwardSparse replaces x with L⁻ᵀx, given the result past the sparse columns.
func (f *Factor) backwardSparse(x []float64) {
	s := f.symbolic
	if border := s.simplicial.border; border > 0 {
		s.columns.backward(f.lower, x, s.inner(), s.Size())
		for k := range border {
			kernel.Axpy(-x[s.inner()+k], s.borderRow(f.sparse, k), x)
		}
	}
	s.columns.backward(f.lower, x, 0, s.inner())
}
