package cholesky

import (
	"context"
	"slices"

	"github.com/latentgo/latent/internal/ordering"
)

// simplicial plans a factor whose columns are all short. Each pair of entries in a column meets in
// one entry of a later column. With those places listed, neither the factorisation nor the
// inversion searches or scatters.
//
// Values are stored as the diagonal, followed by the entries of the columns.
type simplicial struct {
	place []int32 // among the values, of each entry of the Pattern
	meet  []int32 // among the entries of the columns, for each column and each of its pairs a < b
}

// columnsPerCheck is how many sparse columns pass between looks at the context.
const columnsPerCheck = 1 << 14

func (s *Symbolic) planSimplicial(e ordering.Elimination) {
	n := int32(s.Size())
	c := columns{start: make([]int32, n+1), row: make([]int32, 0, s.nonzeros-int64(n))}
	a, tree := permute(s.pattern, e.Rank), newChildren(e.Parent)
	place, where := make([]int32, len(a.entries)), make([]int32, n)
	pairs := 0
	for j := range n {
		// A row is in this column already if where holds a place in it.
		first := n + c.start[j]
		add := func(i int32) {
			if i != j && where[i] < first {
				where[i], c.row = first, append(c.row, i)
			}
		}
		for child := range tree.of(j) {
			for _, i := range c.rows(child)[1:] {
				add(i)
			}
		}
		for _, entry := range a.column(j) {
			add(int32(entry.at))
		}
		c.start[j+1] = int32(len(c.row))
		rows := c.rows(j)
		if !slices.IsSorted(rows) {
			slices.Sort(rows)
		}
		where[j] = j
		for k, i := range rows {
			where[i] = first + int32(k)
		}
		for _, entry := range a.column(j) {
			place[entry.source] = where[entry.at]
		}
		pairs += len(rows) * (len(rows) - 1) / 2
	}
	s.columns, s.simplicial = c, simplicial{place, c.meetings(pairs)}
}

func (c *columns) meetings(pairs int) []int32 {
	meet := make([]int32, 0, pairs)
	for j := range int32(c.count()) {
		for rows := c.rows(j); len(rows) > 1; rows = rows[1:] {
			at := c.start[rows[0]]
			for _, i := range rows[1:] {
				for c.row[at] != i {
					at++
				}
				meet = append(meet, at)
			}
		}
	}
	return meet
}

func (f *Factor) factorizeSimplicial(ctx context.Context, values []float64) error {
	s, all := f.symbolic, f.sparse
	if len(all) > len(values) {
		clear(all)
	}
	for k, at := range s.simplicial.place[:len(values)] {
		all[at] = values[k]
	}
	meet := s.simplicial.meet
	for from := 0; from < s.Size(); from += columnsPerCheck {
		if err := ctx.Err(); err != nil {
			return err
		}
		var failed int
		if meet, failed = f.eliminateColumns(from, min(from+columnsPerCheck, s.Size()), meet); failed != none {
			return badPivot(failed)
		}
	}
	return nil
}

// eliminateColumns returns the meetings that are left, and the column whose pivot is bad, if any.
func (f *Factor) eliminateColumns(from, to int, meet []int32) ([]int32, int) {
	start, row := f.symbolic.columns.start, f.symbolic.columns.row
	diagonal, lower := f.reciprocal, f.lower[:len(row)]
	next, a := 0, int(start[from])
	for j := from; j < to; j++ {
		reciprocal := 1 / diagonal[j]
		if !usable(reciprocal) {
			return nil, j
		}
		diagonal[j] = reciprocal
		for end := int(start[j+1]); a < end; a++ {
			scaled := lower[a] * reciprocal
			diagonal[row[a]] -= scaled * lower[a]
			lower[a] = scaled
			for _, other := range lower[a+1 : end] {
				lower[meet[next]] -= scaled * other
				next++
			}
		}
	}
	return meet[next:], none
}

func (f *Factor) invertSimplicial(ctx context.Context, dst []float64) error {
	s := f.symbolic
	if f.inverse == nil {
		f.inverse = make([]float64, len(f.sparse))
	}
	meet := s.simplicial.meet
	for to := s.Size(); to > 0; to -= columnsPerCheck {
		if err := ctx.Err(); err != nil {
			return err
		}
		meet = f.invertColumns(max(to-columnsPerCheck, 0), to, meet)
	}
	for k, at := range s.simplicial.place[:len(dst)] {
		dst[k] = f.inverse[at]
	}
	return nil
}

// invertColumns is Takahashi's recurrence. With l a column of the factor below its diagonal, and r
// its rows, Σ[r, j] = -Σ[r, r]·l and Σ[j, j] = 1/dⱼ - lᵀΣ[r, j].
func (f *Factor) invertColumns(from, to int, meet []int32) []int32 {
	start, row := f.symbolic.columns.start, f.symbolic.columns.row
	lower := f.lower[:len(row)]
	diagonal, inverse := f.inverse[:len(f.reciprocal)], f.inverse[len(f.reciprocal):][:len(row)]
	next := len(meet)
	for j := to - 1; j >= from; j-- {
		first, end := int(start[j]), int(start[j+1])
		for a := end - 1; a >= first; a-- {
			weight := lower[a]
			sum := -diagonal[row[a]] * weight
			for b := end - 1; b > a; b-- {
				next--
				shared := inverse[meet[next]]
				sum -= shared * lower[b]
				inverse[b] -= shared * weight
			}
			inverse[a] = sum
		}
		variance := f.reciprocal[j]
		for a := first; a < end; a++ {
			variance -= lower[a] * inverse[a]
		}
		diagonal[j] = variance
	}
	return meet[:next]
}
