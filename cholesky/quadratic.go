package cholesky

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/latentgo/latent/internal/kernel"
)

// pathScratch serves a solve that touches few columns. Between calls it is all zero.
type pathScratch struct {
	x       []float64
	reached []bool
	columns []int32 // sparse columns, and the first of each front
}

// QuadraticForm returns aᵀA⁻¹a, the variance of aᵀx for x from N(0, A⁻¹), where a has the given
// values in the given rows. The rows may come in any order, and repeated ones are summed.
//
// It computes |L⁻¹Pa|², and reads only the columns on the elimination tree's paths from those rows.
func (s *Solver) QuadraticForm(rows []int32, values []float64) float64 {
	factor, symbolic, p := s.factor, s.factor.symbolic, &s.path
	if len(rows) != len(values) || slices.ContainsFunc(rows, func(i int32) bool { return i < 0 || int(i) >= symbolic.Size() }) {
		panic(fmt.Sprintf("cholesky: a sparse vector needs one value for each row, and rows from 0 to %d", symbolic.Size()-1))
	}
	if !factor.valid {
		return math.NaN()
	}
	if p.x == nil {
		p.x, p.reached, p.columns = make([]float64, symbolic.Size()), make([]bool, symbolic.Size()), make([]int32, 0, symbolic.columns.count()+len(symbolic.tree.fronts))
	}
	p.columns = p.columns[:0]
	for k, i := range rows {
		p.x[symbolic.rank[i]] += values[k]
		p.climb(symbolic, symbolic.rank[i])
	}
	if symbolic.simplicial.border > 0 {
		p.climb(symbolic, int32(symbolic.inner()))
	}
	slices.Sort(p.columns)
	sum := 0.0
	for _, j := range p.columns {
		p.reached[j] = false
		if int(j) < symbolic.columns.count() {
			known, lower := p.x[j], factor.lower[symbolic.columns.start[j]:]
			for k, i := range symbolic.columns.rows(j) {
				p.x[i] -= lower[k] * known
			}
			for k := 0; k < symbolic.simplicial.border && int(j) < symbolic.inner(); k++ {
				p.x[symbolic.inner()+k] -= symbolic.borderRow(factor.sparse, k)[j] * known
			}
			sum, p.x[j] = sum+known*known*factor.reciprocal[j], 0
			continue
		}
		f := symbolic.tree.frontOf(j)
		s.forwardFront(f, p.x)
		solved := p.x[f.first : f.first+f.pivots]
		sum += kernel.Dot(solved, solved)
		clear(solved)
	}
	return sum
}

// climb notes the path from column j to where it meets an earlier one.
func (p *pathScratch) climb(s *Symbolic, j int32) {
	for j != none {
		parent := int32(none)
		if int(j) >= s.columns.count() {
			f := s.tree.frontOf(j)
			if j = f.first; f.parent != none {
				parent = s.tree.fronts[f.parent].first
			}
		} else if rows := s.columns.rows(j); len(rows) > 0 {
			parent = rows[0]
		}
		if p.reached[j] {
			return
		}
		p.reached[j], p.columns, j = true, append(p.columns, j), parent
	}
}

// frontOf returns the front of which column j is a pivot.
func (t *tree) frontOf(j int32) *front {
	return &t.fronts[sort.Search(len(t.fronts), func(i int) bool { return t.fronts[i].first > j })-1]
}
