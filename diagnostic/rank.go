package diagnostic

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// ranked is a draw with its place among the unsorted ones.
type ranked struct {
	value float64
	index int32
	key   uint32 // the value on a coarse grid
}

// ranker sorts draws and replaces them by normal scores.
type ranker struct {
	sorted, spare []ranked
	scores        []float64 // of the whole ranks 1, 2, …
}

const (
	digitBits = 10
	digits    = 1 << digitBits
)

// sort returns the values in rising order. Two radix passes order them on a grid of a million cells,
// several times faster than comparisons would, and comparisons then order those that share a cell.
func (r *ranker) sort(values []float64) []ranked {
	r.sorted, r.spare = resized(r.sorted, len(values)), resized(r.spare, len(values))
	sorted, spare := r.sorted, r.spare
	low, high := values[0], values[0]
	for _, v := range values {
		if v < low {
			low = v
		} else if v > high {
			high = v
		}
	}
	cells := (digits*digits - 1) / (high - low)
	onGrid := cells > 0 && !math.IsInf(cells, 0)
	var fine, coarse [digits]int32
	for i, v := range values {
		var key uint32
		if onGrid {
			key = uint32((v - low) * cells)
		}
		sorted[i] = ranked{v, int32(i), key}
		fine[key%digits]++
		coarse[key/digits%digits]++
	}
	distribute(spare, sorted, &fine, 0)
	distribute(sorted, spare, &coarse, digitBits)

	for start, end := 0, 1; start < len(sorted); start, end = end, end+1 {
		for end < len(sorted) && sorted[end].key == sorted[start].key {
			end++
		}
		if end-start > 1 {
			slices.SortFunc(sorted[start:end], func(a, b ranked) int { return cmp.Compare(a.value, b.value) })
		}
	}
	return sorted
}

// distribute is a stable counting sort on one digit of the key.
func distribute(dst, src []ranked, counts *[digits]int32, shift uint) {
	var total int32
	for digit, count := range counts {
		counts[digit] = total
		total += count
	}
	for _, draw := range src {
		digit := draw.key >> shift % digits
		dst[counts[digit]] = draw
		counts[digit]++
	}
}

// score sets dst[index] to the normal score of each sorted draw whose index is within dst. Equal draws
// share their average rank.
func (r *ranker) score(dst []float64, sorted []ranked) {
	n := len(dst)
	if len(r.scores) != n {
		r.scores = resized(r.scores, n)
		for i := range (n + 1) / 2 {
			r.scores[i] = normalScore(float64(i+1), n)
			r.scores[n-1-i] = -r.scores[i]
		}
	}
	below := 0
	for start, end := 0, 0; start < len(sorted); start = end {
		ties := 0
		for ; end < len(sorted) && sorted[end].value == sorted[start].value; end++ {
			if int(sorted[end].index) < n {
				ties++
			}
		}
		if ties == 0 {
			continue
		}
		score := r.scores[below+ties/2]
		if ties%2 == 0 {
			score = normalScore(float64(below)+float64(ties+1)/2, n)
		}
		for _, draw := range sorted[start:end] {
			if int(draw.index) < n {
				dst[draw.index] = score
			}
		}
		below += ties
	}
}

// normalScore is Blom's approximation to the expected normal order statistic.
func normalScore(rank float64, n int) float64 {
	return mathext.NormalQuantile((rank - 0.375) / (float64(n) + 0.25))
}

// fold appends the distances of the sorted draws from their median, in rising order. The two sides of
// the median are each in order already, so a merge is enough.
func fold(dst, sorted []ranked) []ranked {
	n := len(sorted)
	median := sorted[(n-1)/2].value/2 + sorted[n/2].value/2
	for left, right := n/2-1, n/2; left >= 0 || right < n; {
		if right == n || left >= 0 && median-sorted[left].value < sorted[right].value-median {
			dst = append(dst, ranked{value: median - sorted[left].value, index: sorted[left].index})
			left--
		} else {
			dst = append(dst, ranked{value: sorted[right].value - median, index: sorted[right].index})
			right++
		}
	}
	return dst
}

// quantile interpolates linearly between order statistics, as R does by default.
func quantile(sorted []ranked, p float64) float64 {
	whole, part := math.Modf(1 + p*float64(len(sorted)-1))
	low := sorted[int(whole)-1].value
	if part == 0 || sorted[int(whole)].value == low {
		return low
	}
	return (1-part)*low + part*sorted[int(whole)].value
}
