package cholesky

import (
	"cmp"
	"math"
	"slices"

	"github.com/james-bowman/sparse"
)

// symmetryTolerance is how far aᵢⱼ and aⱼᵢ may differ, relative to √(aᵢᵢaⱼⱼ): rounding, and no more.
const symmetryTolerance = 1e-10

// triangles holds the two halves of a user's matrix, both in the order of the Pattern.
type triangles struct {
	lower, upper []float64
	cursor       []int // for each column of the pattern, the entry that the upper half has reached
}

func (t *triangles) read(a *sparse.CSC, p Pattern) error {
	start, rows, values, err := columnsOf(a)
	if err != nil {
		return err
	}
	n := p.size()
	if len(start)-1 != n {
		return refuse(ErrPattern, "the matrix has size %d, and size %d was analysed", len(start)-1, n)
	}
	if t.lower == nil {
		t.lower, t.cursor = make([]float64, len(p.Row)), make([]int, n)
	}
	if t.readTidy(start, rows, values, p) {
		return nil
	}
	if err := checkRows(rows, n); err != nil {
		return err
	}
	return t.readAny(start, rows, values, p)
}

// readTidy reads a matrix that has exactly the pattern, with sorted rows, and is exactly symmetric.
// It reports whether this is one.
func (t *triangles) readTidy(start, rows []int, values []float64, p Pattern) bool {
	if len(rows) != 2*len(p.Row)-p.size() {
		return false
	}
	lower := t.lower[:len(p.Row)]
	for j := range t.cursor {
		own := p.column(j)
		diagonal := start[j+1] - len(own)
		if diagonal < start[j] {
			return false
		}
		for k := start[j]; k < diagonal; k++ {
			i := rows[k]
			if uint(i) >= uint(j) {
				return false
			}
			at := t.cursor[i]
			if at == p.ColumnStart[i+1] || int(p.Row[at]) != j || lower[at] != values[k] {
				return false
			}
			t.cursor[i]++
		}
		for k, i := range own {
			if rows[diagonal+k] != int(i) {
				return false
			}
			lower[p.ColumnStart[j]+k] = values[diagonal+k]
		}
		t.cursor[j] = p.ColumnStart[j] + 1
	}
	return true
}

func (t *triangles) readAny(start, rows []int, values []float64, p Pattern) error {
	if t.upper == nil {
		t.upper = make([]float64, len(p.Row))
	}
	clear(t.lower)
	clear(t.upper)
	for j := range p.size() {
		next := p.ColumnStart[j]
		t.cursor[j] = next + 1
		for k := start[j]; k < start[j+1]; k++ {
			i, value := rows[k], values[k]
			if math.IsNaN(value) || math.IsInf(value, 0) {
				return refuse(ErrNotFinite, "row %d, column %d is %v", i, j, value)
			}
			half, cursor := t.lower, &next
			if i < j {
				half, cursor = t.upper, &t.cursor[i]
			}
			if at, found := p.find(max(i, j), min(i, j), *cursor); found {
				half[at] += value
				*cursor = at + 1
			} else if value != 0 {
				return refuse(ErrPattern, "row %d, column %d was not in the analysed matrix; analyse this one", i, j)
			}
		}
	}
	return t.checkSymmetry(p)
}

// find returns the place of an entry. The guess is right whenever a matrix has sorted rows.
func (p Pattern) find(row, column, guess int) (int, bool) {
	if guess < p.ColumnStart[column+1] && int(p.Row[guess]) == row {
		return guess, true
	}
	at, found := slices.BinarySearchFunc(p.column(column), int32(row), cmp.Compare)
	return p.ColumnStart[column] + at, found
}

func (t *triangles) checkSymmetry(p Pattern) error {
	root := func(j int) float64 { return math.Sqrt(math.Abs(t.lower[p.ColumnStart[j]])) }
	for j := range p.size() {
		for k := p.ColumnStart[j] + 1; k < p.ColumnStart[j+1]; k++ {
			i, gap := int(p.Row[k]), math.Abs(t.lower[k]-t.upper[k])
			if gap != 0 && gap > symmetryTolerance*root(i)*root(j) {
				return refuse(ErrNotSymmetric, "row %d, column %d is %v, and its mirror image is %v; store both triangles", i, j, t.lower[k], t.upper[k])
			}
		}
	}
	return nil
}
