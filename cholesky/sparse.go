package cholesky

import (
	"cmp"
	"context"

	"github.com/latentgo/latent/internal/pages"
	"github.com/latentgo/latent/internal/parallel"
)

// columnsPerCheck is how many sparse columns pass between looks at the context.
const columnsPerCheck = 1 << 14

func (f *Factor) factorizeSimplicial(ctx context.Context, values []float64) error {
	s, all := f.symbolic, f.sparse
	if len(all) > len(values) {
		f.team.Clear(all)
	}
	f.team.Scatter(all, values, s.simplicial.place)
	meet, err := s.simplicial.meet, ctx.Err()
	for from := 0; from < s.inner() && err == nil; from += columnsPerCheck {
		if meet, err = f.eliminateColumns(from, min(from+columnsPerCheck, s.inner()), meet); err == nil {
			err = ctx.Err()
		}
	}
	if s.simplicial.border > 0 && err == nil {
		if err = f.eliminateBorder(ctx); err == nil {
			_, err = f.eliminateColumns(s.inner(), s.Size(), meet)
		}
	}
	return err
}

// eliminateColumns subtracts the outer product of each column from the later ones, and returns the
// meetings that are left. The columns of chains, with one or two entries, go without loops.
func (f *Factor) eliminateColumns(from, to int, meet []int32) ([]int32, error) {
	c := &f.symbolic.columns
	row, diagonal := c.row, f.reciprocal
	lower, ends := f.lower[:len(row)], c.start[from+1:to+1]
	own := diagonal[from:][:len(ends)]
	next, a := 0, int(c.start[from])
	for j, pivot := range own {
		reciprocal := 1 / pivot
		if !usable(reciprocal) {
			return nil, badPivot(from + j)
		}
		own[j] = reciprocal
		switch end := int(ends[j]); end - a {
		case 1:
			value := lower[a]
			lower[a] = value * reciprocal
			diagonal[row[a]] -= value * reciprocal * value
			a++
		case 2:
			first, second := lower[a], lower[a+1]
			lower[a], lower[a+1] = first*reciprocal, second*reciprocal
			diagonal[row[a]] -= first * reciprocal * first
			diagonal[row[a+1]] -= second * reciprocal * second
			lower[meet[next]] -= first * reciprocal * second
			a, next = end, next+1
		default:
			eliminateColumn(diagonal, lower, row[:end], a, reciprocal, meet[next:])
			a, next = end, next+(end-a)*(end-a-1)/2
		}
	}
	return meet[next:], nil
}

// eliminateColumn takes the entries from first to the end of row.
func eliminateColumn(diagonal, lower []float64, row []int32, first int, reciprocal float64, meet []int32) {
	column := lower[first:len(row)]
	for a, i := range row[first:] {
		scaled, rest := column[a]*reciprocal, column[a+1:]
		diagonal[i] -= scaled * column[a]
		column[a] = scaled
		for b, at := range meet[:len(rest)] {
			lower[at] -= scaled * rest[b]
		}
		meet = meet[len(rest):]
	}
}

func (f *Factor) invertSimplicial(ctx context.Context, dst []float64) error {
	s := f.symbolic
	if f.inverse == nil {
		f.inverse = pages.Make[float64](len(f.sparse))
	}
	reserve(&f.workspace, s.simplicial.border*s.inner())
	parallel.Each(f.team.Worth(s.inner()), 1+s.simplicial.border, cancellable{f, ctx}, cancellable.startInverse)
	if err := cmp.Or(f.invertBorder(ctx), ctx.Err()); err != nil {
		return err
	}
	f.team.Gather(dst, f.inverse, s.simplicial.place)
	return nil
}

// cancellable is a factor with the context of the pass that its threads share.
type cancellable struct {
	*Factor
	ctx context.Context
}

// startInverse does one of the recurrences that are independent of each other: that of the sparse columns, or a row's of the border.
func (f cancellable) startInverse(_, task int) {
	if task > 0 {
		if f.ctx.Err() == nil {
			f.solveBorderRow(task - 1)
		}
		return
	}
	meet := f.symbolic.simplicial.meet
	for to := f.symbolic.Size(); to > 0 && f.ctx.Err() == nil; to -= columnsPerCheck {
		meet = f.invertColumns(max(to-columnsPerCheck, 0), to, meet)
	}
}

// invertColumns is Takahashi's recurrence. With l a column of the factor below its diagonal, and r
// its rows, Σ[r, j] = -Σ[r, r]·l and Σ[j, j] = 1/dⱼ - lᵀΣ[r, j].
func (f *Factor) invertColumns(from, to int, meet []int32) []int32 {
	c := &f.symbolic.columns
	row, starts := c.row, c.start[from:to]
	lower, reciprocal := f.lower[:len(row)], f.reciprocal[from:][:len(starts)]
	diagonal, inverse := f.inverse[:len(f.reciprocal)], f.inverse[len(f.reciprocal):][:len(row)]
	next, end := len(meet), int(c.start[to])
	for j := len(starts) - 1; j >= 0; j-- {
		variance, a := reciprocal[j], int(starts[j])
		switch count := end - a; count {
		case 0:
		case 1:
			weight, known := lower[a], diagonal[row[a]]
			inverse[a] = -weight * known
			variance += weight * known * weight
		case 2:
			next--
			l0, l1, shared := lower[a], lower[a+1], inverse[meet[next]]
			s0, s1 := l0*diagonal[row[a]]+l1*shared, l0*shared+l1*diagonal[row[a+1]]
			inverse[a], inverse[a+1] = -s0, -s1
			variance += l0*s0 + l1*s1
		default:
			next -= count * (count - 1) / 2
			variance -= invertColumn(diagonal, inverse, lower[a:end], row[:end], meet[next:])
		}
		diagonal[from+j], end = variance, a
	}
	return meet[:next]
}

// invertColumn fills in the inverse for the column that ends with row, and returns lᵀΣ[r, j].
func invertColumn(diagonal, inverse, lower []float64, row, meet []int32) float64 {
	first := len(row) - len(lower)
	column := inverse[first:][:len(lower)]
	for a, i := range row[first:][:len(lower)] {
		column[a] = -lower[a] * diagonal[i]
	}
	total := 0.0
	for a, weight := range lower {
		sum, rest := column[a], lower[a+1:]
		later := column[a+1:][:len(rest)]
		for b, at := range meet[:len(rest)] {
			sum -= inverse[at] * rest[b]
			later[b] -= inverse[at] * weight
		}
		column[a], meet = sum, meet[len(rest):]
		total += weight * sum
	}
	return total
}
