package cholesky

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/james-bowman/sparse"
)

// symmetryTolerance is how far aᵢⱼ and aⱼᵢ may differ, relative to √(aᵢᵢaⱼⱼ): rounding, and no more.
const symmetryTolerance = 1e-10

// Analyze orders and analyses the pattern of a, a symmetric matrix that stores both triangles.
// Its values are not read, so a stored zero keeps its place. Row indices may come in any order,
// and repeated ones are summed.
func Analyze(a *sparse.CSC) (*Symbolic, error) {
	p, err := PatternOf(a)
	if err != nil {
		return nil, err
	}
	return AnalyzePattern(context.Background(), p, Options{})
}

// PatternOf returns the lower triangle of the pattern of a + aᵀ + I.
func PatternOf(a *sparse.CSC) (Pattern, error) {
	start, rows, _, err := columnsOf(a)
	if err != nil {
		return Pattern{}, err
	}
	n := len(start) - 1
	end := make([]int, n+1)
	for j := range n {
		end[j+1]++
		for _, i := range rows[start[j]:start[j+1]] {
			end[min(i, j)+1]++
		}
	}
	for j := range n {
		end[j+1] += end[j]
	}
	all := make([]int32, end[n])
	for j := range n {
		all[end[j]] = int32(j)
		end[j]++
		for _, i := range rows[start[j]:start[j+1]] {
			all[end[min(i, j)]] = int32(max(i, j))
			end[min(i, j)]++
		}
	}
	p := Pattern{ColumnStart: make([]int, n+1), Row: all[:0]}
	from := 0
	for j, to := range end[:n] {
		slices.Sort(all[from:to])
		p.Row = append(p.Row, slices.Compact(all[from:to])...)
		p.ColumnStart[j+1], from = len(p.Row), to
	}
	return p, nil
}

// columnsOf returns the arrays of a, once they are known to describe a square matrix.
func columnsOf(a *sparse.CSC) (start, rows []int, values []float64, err error) {
	if a == nil {
		return nil, nil, nil, refuse(ErrPattern, "the matrix is nil")
	}
	m, n := a.Dims()
	if m != n {
		return nil, nil, nil, refuse(ErrNotSymmetric, "it has %d rows and %d columns", m, n)
	}
	raw := a.RawMatrix()
	start, rows, values = raw.Indptr, raw.Ind, raw.Data
	if len(start) != n+1 || start[0] != 0 || !slices.IsSorted(start) || start[n] > min(len(rows), len(values)) {
		return nil, nil, nil, refuse(ErrPattern, "the column pointers do not describe %d columns of %d entries in all", n, len(values))
	}
	for _, i := range rows[:start[n]] {
		if i < 0 || i >= n {
			return nil, nil, nil, refuse(ErrPattern, "row %d is outside a matrix of size %d", i, n)
		}
	}
	return start, rows, values, nil
}

// Factorize factorises a, a symmetric positive definite matrix that stores both triangles and has
// no entry outside the analysed pattern. After an error the Factor can take another matrix.
func (f *Factor) Factorize(a *sparse.CSC) error {
	f.valid = false
	if err := f.triangles.read(a, f.symbolic.pattern); err != nil {
		return err
	}
	return f.FactorizeValues(context.Background(), f.triangles.lower)
}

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
		t.lower, t.upper, t.cursor = make([]float64, len(p.Row)), make([]float64, len(p.Row)), make([]int, n)
	}
	clear(t.lower)
	clear(t.upper)
	copy(t.cursor, p.ColumnStart)
	for j := range n {
		next := p.ColumnStart[j]
		for k := start[j]; k < start[j+1]; k++ {
			i, value := rows[k], values[k]
			if value-value != 0 {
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
