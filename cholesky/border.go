package cholesky

import "github.com/latentgo/latent/internal/kernel"

// A simplicial factor keeps its last rows apart if they are dense, as those of fixed effects are:
//
//	A = ⎡S  Bᵀ⎤   L = ⎡Lₛ   ⎤   Uᵀ = Dₛ⁻¹Lₛ⁻¹Bᵀ,  and the corner is the factor of C - UDₛUᵀ.
//	    ⎣B  C ⎦       ⎣U  L꜀⎦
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

// eliminateBorder turns B into U, and subtracts UDₛUᵀ from the corner.
func (f *Factor) eliminateBorder() {
	s := f.symbolic
	for k := range s.simplicial.border {
		s.columns.forward(f.lower, s.borderRow(f.sparse, k), 0, s.inner())
	}
	for k := range s.simplicial.border {
		row, sum := s.borderRow(f.sparse, k), 0.0
		for j, reciprocal := range f.reciprocal[:len(row)] {
			scaled := row[j] * reciprocal
			sum, row[j] = sum+scaled*row[j], scaled
		}
		f.sparse[s.corner(k, k)] -= sum
		for l := k + 1; l < s.simplicial.border; l++ {
			f.sparse[s.corner(k, l)] -= kernel.Dot(row, s.borderRow(f.sparse, l))
		}
	}
}

// invertBorder finishes the inverse, given its corner Σ꜀ and the entries of S⁻¹. With V = Lₛ⁻ᵀUᵀ,
// its border is G = -Σ꜀Vᵀ, and the rest is S⁻¹ - VG.
func (f *Factor) invertBorder() {
	s, inner, border := f.symbolic, f.symbolic.inner(), f.symbolic.simplicial.border
	solved := reserve(&f.workspace, border*inner)
	copy(solved, f.sparse[s.Size()+len(f.lower):])
	for k := range border {
		s.columns.backward(f.lower, solved[k*inner:], 0, inner)
	}
	start, row := s.columns.start[:inner+1], s.columns.row[:s.columns.start[inner]]
	diagonal, below := f.inverse[:inner], f.inverse[s.Size():][:len(row)]
	for k := range border {
		v, g := solved[k*inner:][:inner], s.borderRow(f.inverse, k)[:inner]
		clear(g)
		for l := range border {
			kernel.Axpy(-f.inverse[s.corner(k, l)], solved[l*inner:][:inner], g)
		}
		a := 0
		for j, weight := range v {
			diagonal[j] -= weight * g[j]
			for end := int(start[j+1]); a < end; a++ {
				below[a] -= weight * g[row[a]]
			}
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
