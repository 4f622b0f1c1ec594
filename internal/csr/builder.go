// Package csr builds and combines sparse matrices by rows.
// Every matrix that it takes or returns has ascending, distinct columns in each row.
package csr

import (
	"slices"
	"sort"

	"github.com/james-bowman/sparse"
)

// Builder makes a matrix a row at a time.
type Builder struct {
	width   int
	start   []int
	pending entries
}

// NewBuilder returns a Builder of a matrix with the given width. Rows and size only set the initial capacity.
func NewBuilder(rows, width, size int) *Builder {
	return &Builder{
		width:   width,
		start:   make([]int, 1, rows+1),
		pending: entries{make([]int, 0, size), make([]float64, 0, size)},
	}
}

// Add adds to an entry of the current row. Columns may come in any order.
func (b *Builder) Add(column int, value float64) {
	if value != 0 {
		b.pending.columns = append(b.pending.columns, column)
		b.pending.values = append(b.pending.values, value)
	}
}

// EndRow finishes the current row.
func (b *Builder) EndRow() {
	first, columns := b.start[len(b.start)-1], b.pending.columns
	for k := first + 1; k < len(columns); k++ {
		if columns[k] <= columns[k-1] {
			b.tidy(first)
			break
		}
	}
	b.start = append(b.start, len(b.pending.columns))
}

// tidy sorts the entries from first on, sums those that share a column, and drops zeros.
func (b *Builder) tidy(first int) {
	row := entries{b.pending.columns[first:], b.pending.values[first:]}
	row.sort()
	b.pending = entries{b.pending.columns[:first], b.pending.values[:first]}
	for k := 0; k < len(row.columns); {
		column, sum := row.columns[k], 0.0
		for ; k < len(row.columns) && row.columns[k] == column; k++ {
			sum += row.values[k]
		}
		b.Add(column, sum)
	}
}

// Matrix returns the finished rows.
func (b *Builder) Matrix() *sparse.CSR {
	return sparse.NewCSR(len(b.start)-1, b.width, b.start, slices.Clip(b.pending.columns), slices.Clip(b.pending.values))
}

type entries struct {
	columns []int
	values  []float64
}

func (e entries) Len() int           { return len(e.columns) }
func (e entries) Less(i, j int) bool { return e.columns[i] < e.columns[j] }
func (e entries) Swap(i, j int) {
	e.columns[i], e.columns[j] = e.columns[j], e.columns[i]
	e.values[i], e.values[j] = e.values[j], e.values[i]
}

func (e entries) sort() {
	const short = 24 // up to here, insertion is quicker than the interface's allocation
	if len(e.columns) > short {
		sort.Sort(e)
		return
	}
	for i := 1; i < len(e.columns); i++ {
		for j := i; j > 0 && e.Less(j, j-1); j-- {
			e.Swap(j, j-1)
		}
	}
}
