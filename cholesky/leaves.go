package cholesky

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/parallel"
)

// leaves are short columns that no other column updates. They have no fill and need no front of
// their own: each adds its outer product straight to its parent's.
type leaves struct {
	diagonalSource []int32  // for each leaf, the place of its diagonal in the Pattern
	source         []int32  // the same for each entry below
	inFront        []uint16 // the row of each such entry in the parent
}

func (s *Symbolic) planLeaves(a permuted) {
	count := s.tree.fronts[0].first
	entries := a.start[count] - count
	c := columns{make([]int32, 1, count+1), make([]int32, 0, entries)}
	l := leaves{make([]int32, count), make([]int32, 0, entries), make([]uint16, entries)}
	for j := range count {
		column := a.column(j)
		slices.SortFunc(column, func(x, y entry) int { return cmp.Compare(x.at, y.at) })
		l.diagonalSource[j] = column[0].source
		for _, e := range column[1:] {
			c.row, l.source = append(c.row, int32(e.at)), append(l.source, e.source)
		}
		c.start = append(c.start, int32(len(c.row)))
	}
	s.columns, s.tree.leaves = c, l
}

// leafParts returns into how many parts the elimination of a front's leaves is divided. Each sums its outer products
// apart, which has to be cheap beside them.
func (s *Symbolic) leafParts(f *front) int {
	const most, least = 8, 50_000 // parts, and products in one
	entries := int64(s.columns.start[f.endLeaf] - s.columns.start[f.firstLeaf])
	products := entries * entries / int64(2*(f.endLeaf-f.firstLeaf)+1)
	parts := min(products/max(12*int64(triangleSize(f)), least), most)
	return 1 << max(bits.Len64(uint64(parts))-1, 0)
}

// eliminateLeaves computes the leaves of a front, and subtracts their outer products from it.
func (w *worker) eliminateLeaves(f *front, matrix kernel.Panels) error {
	parts, size := w.factor.symbolic.leafParts(f), triangleSize(f)
	if parts == 1 {
		return w.eliminateLeafRun(f.firstLeaf, f.endLeaf, matrix)
	}
	sums := reserve(&w.scratch, parts*size)
	w.failures = slices.Grow(w.failures[:0], parts)[:parts]
	parallel.Each(w.team(), parts, frontAtHand{w, f, matrix}, func(w frontAtHand, _, part int) {
		size, count := triangleSize(w.front), int(w.endLeaf-w.firstLeaf)
		bound := func(part int) int32 { return w.firstLeaf + int32(int64(count)*int64(part)/int64(len(w.failures))) }
		sum := w.scratch[part*size:][:size]
		clear(sum)
		w.failures[part] = w.eliminateLeafRun(bound(part), bound(part+1), kernel.Triangle(sum))
	})
	for part := range parts {
		kernel.Axpy(1, sums[part*size:][:size], matrix.Data)
	}
	return cmp.Or(w.failures...)
}

// frontAtHand is what the threads need that share the leaves of a front.
type frontAtHand struct {
	*worker
	*front
	dense kernel.Panels
}

func (w *worker) eliminateLeafRun(first, end int32, matrix kernel.Panels) error {
	s := w.factor.symbolic
	l, values := &s.tree.leaves, w.values
	for j := first; j < end; j++ {
		if err := w.checkAtLeaf(j); err != nil {
			return err
		}
		pivot := values[l.diagonalSource[j]]
		reciprocal := 1 / pivot
		if !usable(reciprocal) {
			return badPivot(j)
		}
		w.factor.reciprocal[j] = reciprocal
		from, to := s.columns.start[j], s.columns.start[j+1]
		lower := w.factor.lower[from:to]
		for a, source := range l.source[from:to] {
			lower[a] = values[source] * reciprocal
		}
		subtractLeaf(matrix, l.inFront[from:to], lower, pivot)
	}
	return nil
}

// subtractLeaf subtracts pivot·llᵀ from some rows and columns of a front. Two rows share each pass over the columns.
func subtractLeaf(matrix kernel.Panels, places []uint16, lower []float64, pivot float64) {
	row := func(a int) []float64 { return matrix.Data[matrix.Index(int(places[a]), 0):] }
	a := len(places) % 2
	if a == 1 {
		row(0)[tile*int(places[0])] -= lower[0] * pivot * lower[0]
	}
	for ; a < len(places); a += 2 {
		upper, under, first, second := row(a), row(a+1), lower[a]*pivot, lower[a+1]*pivot
		weights := lower[:a+1]
		for b, column := range places[:len(weights)] {
			upper[tile*int(column)] -= first * weights[b]
			under[tile*int(column)] -= second * weights[b]
		}
		under[tile*int(places[a+1])] -= second * lower[a+1]
	}
}

// invertLeaves applies Takahashi's recurrence to the leaves of a front, given the inverse on it.
func (w *worker) invertLeaves(f *front, inverse kernel.Panels) error {
	const grain = 512
	if f.endLeaf > f.firstLeaf {
		parallel.Split(w.team(), int(f.endLeaf-f.firstLeaf), grain, frontAtHand{w, f, inverse}, frontAtHand.invertLeafRun)
	}
	return w.ctx.Err()
}

func (w frontAtHand) invertLeafRun(first, last int) {
	s, inverse := w.factor.symbolic, w.dense
	l, dst := &s.tree.leaves, w.values
	var room [longestLeaf]float64
	for j := w.firstLeaf + int32(first); j < w.firstLeaf+int32(last) && w.checkAtLeaf(j) == nil; j++ {
		from, to := s.columns.start[j], s.columns.start[j+1]
		lower, places := w.factor.lower[from:to], l.inFront[from:to]
		column := room[:len(lower)]
		for a, weight := range lower {
			row := inverse.Data[inverse.Index(int(places[a]), 0):]
			sum := -weight * row[tile*int(places[a])]
			for b, place := range places[:a] {
				shared := row[tile*int(place)]
				sum -= shared * lower[b]
				column[b] -= shared * weight
			}
			column[a] = sum
		}
		variance := w.factor.reciprocal[j]
		for a, source := range l.source[from:to] {
			dst[source] = column[a]
			variance -= lower[a] * column[a]
		}
		dst[l.diagonalSource[j]] = variance
	}
}

func (w *worker) checkAtLeaf(j int32) error {
	if j%1024 != 0 {
		return nil
	}
	return w.ctx.Err()
}
