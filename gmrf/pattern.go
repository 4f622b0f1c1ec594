package gmrf

import (
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/csr"
)

// bandPattern returns the pattern of order n with width diagonals below the main one.
func bandPattern(n, width int) cholesky.Pattern {
	p := cholesky.Pattern{ColumnStart: make([]int, n+1), Row: make([]int32, 0, n*(width+1))}
	for j := range n {
		for i := j; i <= min(j+width, n-1); i++ {
			p.Row = append(p.Row, int32(i))
		}
		p.ColumnStart[j+1] = len(p.Row)
	}
	return p
}

// unionPattern returns the diagonal and the places of the entries of symmetric matrices,
// of which it reads the upper triangles.
func unionPattern(matrices ...*sparse.CSR) cholesky.Pattern {
	n, size := csr.Rows(matrices[0]), 0
	for _, m := range matrices {
		size = max(size, m.NNZ())
	}
	p := cholesky.Pattern{ColumnStart: make([]int, n+1), Row: make([]int32, 0, size)}
	seenIn := make([]int32, n)
	for j := range n {
		p.Row = append(p.Row, int32(j))
		for _, m := range matrices {
			rows, _ := csr.Row(m, j)
			for _, i := range rows {
				if i > j && seenIn[i] != int32(j+1) {
					seenIn[i] = int32(j + 1)
					p.Row = append(p.Row, int32(i))
				}
			}
		}
		if len(matrices) > 1 {
			slices.Sort(p.Row[p.ColumnStart[j]:])
		}
		p.ColumnStart[j+1] = len(p.Row)
	}
	return p
}

// entryOf returns the place in p of the entry (i, j) or its mirror image, which must be there.
func entryOf(p cholesky.Pattern, i, j int) int {
	i, j = max(i, j), min(i, j)
	k, _ := slices.BinarySearch(p.Row[p.ColumnStart[j]:p.ColumnStart[j+1]], int32(i))
	return p.ColumnStart[j] + k
}

// mirrored lists both triangles of a pattern by columns, with the place in the pattern of each entry.
type mirrored struct {
	start      []int
	row, entry []int32
}

func mirror(p cholesky.Pattern) mirrored {
	n := len(p.ColumnStart) - 1
	start := make([]int, n+2)
	for j := range n {
		start[j+2] += p.ColumnStart[j+1] - p.ColumnStart[j]
		for _, i := range p.Row[p.ColumnStart[j]+1 : p.ColumnStart[j+1]] {
			start[i+2]++
		}
	}
	for j := range n {
		start[j+2] += start[j+1]
	}
	m := mirrored{start: start[:n+1], row: make([]int32, start[n+1]), entry: make([]int32, start[n+1])}
	put := func(i, j, e int) {
		m.row[start[j+1]], m.entry[start[j+1]] = int32(i), int32(e)
		start[j+1]++
	}
	for j := range n {
		for e := p.ColumnStart[j]; e < p.ColumnStart[j+1]; e++ {
			put(int(p.Row[e]), j, e)
			if i := int(p.Row[e]); i != j {
				put(j, i, e)
			}
		}
	}
	return m
}

// matrix returns the symmetric matrix with these values on the pattern. Nil values are ones.
func (m mirrored) matrix(values []float64) *sparse.CSR {
	columns, data := make([]int, len(m.row)), make([]float64, len(m.row))
	for k, i := range m.row {
		if columns[k], data[k] = int(i), 1; values != nil {
			data[k] = values[m.entry[k]]
		}
	}
	return sparse.NewCSR(len(m.start)-1, len(m.start)-1, slices.Clone(m.start), columns, data)
}

// valuesOn returns the upper triangle of m in the order of a pattern that holds it.
func valuesOn(p cholesky.Pattern, m *sparse.CSR) []float64 {
	values := make([]float64, len(p.Row))
	eachEntry(p, m, func(e int, value float64) { values[e] = value })
	return values
}

// eachEntry visits the upper triangle of m, with the places of its entries in a pattern that holds it.
func eachEntry(p cholesky.Pattern, m *sparse.CSR, visit func(e int, value float64)) {
	for j := range csr.Rows(m) {
		rows, values := csr.Row(m, j)
		e := p.ColumnStart[j]
		for k, i := range rows {
			if i < j {
				continue
			}
			for int(p.Row[e]) < i {
				e++
			}
			visit(e, values[k])
		}
	}
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

// isWide reports whether a pattern is that of a map, and not of a chain or a ring.
func isWide(p cholesky.Pattern) bool {
	far := 0
	for j, end := range p.ColumnStart[1:] {
		if int(p.Row[end-1]) > j+2 {
			far++
		}
	}
	return far > 4
}
