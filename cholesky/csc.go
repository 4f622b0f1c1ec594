package cholesky

import (
	"context"
	"slices"

	"github.com/james-bowman/sparse"
)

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
	if err := checkRows(rows, n); err != nil {
		return Pattern{}, err
	}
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
	return start, rows[:start[n]], values[:start[n]], nil
}

func checkRows(rows []int, n int) error {
	for _, i := range rows {
		if i < 0 || i >= n {
			return refuse(ErrPattern, "row %d is outside a matrix of size %d", i, n)
		}
	}
	return nil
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
