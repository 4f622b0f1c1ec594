package csr

import (
	"math"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/fault"
)

// Row returns the columns and values of row i, without copying.
func Row(m *sparse.CSR, i int) (columns []int, values []float64) {
	raw := m.RawMatrix()
	first, end := raw.Indptr[i], raw.Indptr[i+1]
	return raw.Ind[first:end], raw.Data[first:end]
}

// Rows returns the number of rows, which is 0 for nil.
func Rows(m *sparse.CSR) int {
	if m == nil {
		return 0
	}
	return m.RawMatrix().I
}

// Width returns the number of columns.
func Width(m *sparse.CSR) int { return m.RawMatrix().J }

// Count returns 0, 1, …, n-1.
func Count(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// Select returns the matrix whose row i is 1 in column index[i]. It keeps index.
func Select(index []int, width int) *sparse.CSR {
	return sparse.NewCSR(len(index), width, Count(len(index)+1), index, slices.Repeat([]float64{1}, len(index)))
}

// Identity returns the identity matrix of order n.
func Identity(n int) *sparse.CSR { return Select(Count(n), n) }

// Diagonal returns the diagonal matrix with these values, which it keeps.
func Diagonal(values []float64) *sparse.CSR {
	numbers := Count(len(values) + 1)
	return sparse.NewCSR(len(values), len(values), numbers, numbers[:len(values)], values)
}

// Empty returns a matrix of zeros.
func Empty(rows, width int) *sparse.CSR {
	return sparse.NewCSR(rows, width, make([]int, rows+1), nil, nil)
}

// FromRows returns the matrix with the given dense rows.
func FromRows(rows [][]float64, width int) *sparse.CSR {
	b := NewBuilder(len(rows), width, 0)
	for _, row := range rows {
		for j, value := range row {
			b.Add(j, value)
		}
		b.EndRow()
	}
	return b.Matrix()
}

// Transposed views a matrix stored by columns as its transpose, without copying.
func Transposed(m *sparse.CSC) *sparse.CSR {
	raw := m.RawMatrix()
	return sparse.NewCSR(raw.I, raw.J, raw.Indptr, raw.Ind, raw.Data)
}

// Clean checks a matrix from outside, and returns a copy with sorted and summed entries and no stored zeros.
func Clean(m *sparse.CSR) (*sparse.CSR, error) {
	raw := m.RawMatrix()
	if raw.I < 0 || raw.J < 0 || len(raw.Indptr) != raw.I+1 || raw.Indptr[0] != 0 || !slices.IsSorted(raw.Indptr) ||
		raw.Indptr[raw.I] > min(len(raw.Ind), len(raw.Data)) {
		return nil, fault.Input("its index pointers do not fit its size and its entries")
	}
	b := NewBuilder(raw.I, raw.J, len(raw.Ind))
	for i := range raw.I {
		columns, values := Row(m, i)
		for k, column := range columns {
			if column < 0 || column >= raw.J {
				return nil, fault.Input("row %d has an entry at index %d, outside its %d columns", i+1, column, raw.J)
			}
			if math.IsNaN(values[k]) || math.IsInf(values[k], 0) {
				return nil, fault.Input("row %d has the value %v in column %d", i+1, values[k], column+1)
			}
			b.Add(column, values[k])
		}
		b.EndRow()
	}
	return b.Matrix(), nil
}

// Apply returns m·x. A nil m is the identity.
func Apply(m *sparse.CSR, x []float64) []float64 {
	if m == nil {
		return slices.Clone(x)
	}
	product := make([]float64, Rows(m))
	for i := range product {
		columns, values := Row(m, i)
		for k, j := range columns {
			product[i] += values[k] * x[j]
		}
	}
	return product
}

// Dense returns row i with its zeros.
func Dense(m *sparse.CSR, i int) []float64 {
	row := make([]float64, Width(m))
	columns, values := Row(m, i)
	for k, j := range columns {
		row[j] = values[k]
	}
	return row
}

// Ones returns m with 1 in place of each entry, so that nothing cancels in a product.
func Ones(m *sparse.CSR) *sparse.CSR {
	raw := m.RawMatrix()
	return sparse.NewCSR(raw.I, raw.J, raw.Indptr, raw.Ind, slices.Repeat([]float64{1}, len(raw.Ind)))
}
