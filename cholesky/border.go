package cholesky

import (
	"context"

	"github.com/latentgo/latent/internal/parallel"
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
	parallel.Each(f.team.Worth(s.inner()), s.simplicial.border, cancellable{f, ctx}, func(f cancellable, _, k int) {
		if s := f.symbolic; f.ctx.Err() == nil {
			s.columns.forward(f.lower, s.borderRow(f.sparse, k), 0, s.inner())
		}
	})
	for k := s.simplicial.border - 1; k >= 0; k-- {
		if err := ctx.Err(); err != nil {
			return err
		}
		row := s.borderRow(f.sparse, k)
		for l := k + 1; l < s.simplicial.border; l++ {
			f.sparse[s.corner(k, l)] -= f.team.Dot(row, s.borderRow(f.sparse, l))
		}
		f.sparse[s.corner(k, k)] -= parallel.Sum(f.team, len(row), parallel.VectorGrain, [2][]float64{row, f.reciprocal}, scaleByPivots)
	}
	return nil
}

// scaleByPivots multiplies a span of a row by the pivots' reciprocals, and returns the product of the old row with the new.
func scaleByPivots(vectors [2][]float64, first, last int) (sum float64) {
	row := vectors[0][first:last]
	for j, reciprocal := range vectors[1][first:last] {
		scaled := row[j] * reciprocal
		sum, row[j] = sum+scaled*row[j], scaled
	}
	return sum
}

// solvedRow returns row k of Vᵀ, where V = L₁⁻ᵀUᵀ.
func (f *Factor) solvedRow(k int) []float64 {
	return f.workspace[k*f.symbolic.inner():][:f.symbolic.inner()]
}

func (f *Factor) solveBorderRow(k int) {
	copy(f.solvedRow(k), f.symbolic.borderRow(f.sparse, k))
	f.symbolic.columns.backward(f.lower, f.solvedRow(k), 0, f.symbolic.inner())
}

// invertBorder finishes the inverse, given V, the corner Σ₂ and the entries of S⁻¹. Its border is G = -Σ₂Vᵀ,
// and the rest is S⁻¹ - VG.
func (f *Factor) invertBorder(ctx context.Context) error {
	s := f.symbolic
	for k := range s.simplicial.border {
		if err := ctx.Err(); err != nil {
			return err
		}
		g := s.borderRow(f.inverse, k)
		f.team.Clear(g)
		for l := range s.simplicial.border {
			f.team.Axpy(-f.inverse[s.corner(k, l)], f.solvedRow(l), g)
		}
		parallel.Split(f.team, len(g), parallel.VectorGrain, outerProduct{f, f.solvedRow(k), g}, outerProduct.subtract)
	}
	return nil
}

// outerProduct is g·vᵀ on the pattern of the sparse columns.
type outerProduct struct {
	*Factor
	v, g []float64
}

// subtract takes it from some columns of the inverse.
func (p outerProduct) subtract(first, last int) {
	c, g := &p.symbolic.columns, p.g
	ends, row := c.start[first+1:last+1], c.row
	diagonal, own, below := p.inverse[first:last], g[first:last], p.inverse[len(p.reciprocal):][:len(row)]
	a := int(c.start[first])
	for j, weight := range p.v[first:last] {
		diagonal[j] -= weight * own[j]
		for end := int(ends[j]); a < end; a++ {
			below[a] -= weight * g[row[a]]
		}
	}
}

// forwardSimplicial replaces x with L⁻¹x.
func (f *Factor) forwardSimplicial(team *parallel.Team, x []float64) {
	s := f.symbolic
	s.columns.forward(f.lower, x, 0, s.inner())
	if border := s.simplicial.border; border > 0 {
		for k := range border {
			x[s.inner()+k] -= team.Dot(s.borderRow(f.sparse, k), x)
		}
		s.columns.forward(f.lower, x, s.inner(), s.Size())
	}
}

// backwardSimplicial replaces x with L⁻ᵀx.
func (f *Factor) backwardSimplicial(team *parallel.Team, x []float64) {
	s := f.symbolic
	if border := s.simplicial.border; border > 0 {
		s.columns.backward(f.lower, x, s.inner(), s.Size())
		for k := range border {
			team.Axpy(-x[s.inner()+k], s.borderRow(f.sparse, k), x)
		}
	}
	s.columns.backward(f.lower, x, 0, s.inner())
}
