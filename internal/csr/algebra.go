package csr

import (
	"slices"

	"github.com/james-bowman/sparse"
)

// Transpose returns mᵀ.
func Transpose(m *sparse.CSR) *sparse.CSR {
	raw := m.RawMatrix()
	start := make([]int, raw.J+2)
	for _, j := range raw.Ind {
		start[j+2]++
	}
	for j := range raw.J {
		start[j+2] += start[j+1]
	}
	rows, data := make([]int, len(raw.Ind)), make([]float64, len(raw.Ind))
	for i := range raw.I {
		columns, values := Row(m, i)
		for k, j := range columns {
			rows[start[j+1]], data[start[j+1]] = i, values[k]
			start[j+1]++
		}
	}
	return sparse.NewCSR(raw.J, raw.I, start[:raw.J+1], rows, data)
}

// Mul returns a·b. A nil factor is the identity.
func Mul(a, b *sparse.CSR) *sparse.CSR {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	return multiply(a, b, false)
}

// MulUpper returns the upper triangle of a·b.
func MulUpper(a, b *sparse.CSR) *sparse.CSR { return multiply(a, b, true) }

func multiply(a, b *sparse.CSR, upper bool) *sparse.CSR {
	guess := a.NNZ() * (b.NNZ()/max(Rows(b), 1) + 1) / 2
	product := NewBuilder(Rows(a), Width(b), guess)
	if a.NNZ() < Width(b)/8 && !upper { // a few rows of a wide product: spare the workspace
		for i := range Rows(a) {
			middle, left := Row(a, i)
			for k, m := range middle {
				product.AddRow(b, m, 0, left[k])
			}
			product.EndRow()
		}
		return product.Matrix()
	}
	sums, seenIn := make([]float64, Width(b)), make([]int32, Width(b))
	var reached []int
	for i := range Rows(a) {
		middle, left := Row(a, i)
		for k, m := range middle {
			columns, right := Row(b, m)
			for l, j := range columns {
				if upper && j < i {
					continue
				}
				if seenIn[j] != int32(i+1) {
					seenIn[j], sums[j] = int32(i+1), 0
					reached = append(reached, j)
				}
				sums[j] += left[k] * right[l]
			}
		}
		slices.Sort(reached)
		for _, j := range reached {
			product.Add(j, sums[j])
		}
		product.EndRow()
		reached = reached[:0]
	}
	return product.Matrix()
}

// AddRow adds scale times row i of m to the current row, shifted right by offset columns.
func (b *Builder) AddRow(m *sparse.CSR, i, offset int, scale float64) {
	columns, values := Row(m, i)
	for k, j := range columns {
		b.Add(offset+j, scale*values[k])
	}
}

// addKron appends the Kronecker product of row i of outer and row j of inner.
func (b *Builder) addKron(outer *sparse.CSR, i int, inner *sparse.CSR, j int) {
	columns, values := Row(outer, i)
	for k, column := range columns {
		b.AddRow(inner, j, column*Width(inner), values[k])
	}
	b.EndRow()
}

// Kron returns outer ⊗ inner.
func Kron(outer, inner *sparse.CSR) *sparse.CSR {
	b := NewBuilder(Rows(outer)*Rows(inner), Width(outer)*Width(inner), outer.NNZ()*inner.NNZ())
	for i := range Rows(outer) {
		for j := range Rows(inner) {
			b.addKron(outer, i, inner, j)
		}
	}
	return b.Matrix()
}

// RowKron returns the matrix whose row i is the Kronecker product of the rows i of outer and inner.
func RowKron(outer, inner *sparse.CSR) *sparse.CSR {
	b := NewBuilder(Rows(outer), Width(outer)*Width(inner), max(outer.NNZ(), inner.NNZ()))
	for i := range Rows(outer) {
		b.addKron(outer, i, inner, i)
	}
	return b.Matrix()
}

// Stack returns the rows of the parts one after another, or nil if there are none. Parts may be nil.
func Stack(parts ...*sparse.CSR) *sparse.CSR {
	var b *Builder
	for _, part := range parts {
		for i := range Rows(part) {
			if b == nil {
				b = NewBuilder(Rows(part), Width(part), part.NNZ())
			}
			b.AddRow(part, i, 0, 1)
			b.EndRow()
		}
	}
	if b == nil {
		return nil
	}
	return b.Matrix()
}

// Beside returns the columns of the parts one after another.
func Beside(parts ...*sparse.CSR) *sparse.CSR {
	width, size := 0, 0
	for _, part := range parts {
		width, size = width+Width(part), size+part.NNZ()
	}
	b := NewBuilder(Rows(parts[0]), width, size)
	for i := range Rows(parts[0]) {
		offset := 0
		for _, part := range parts {
			b.AddRow(part, i, offset, 1)
			offset += Width(part)
		}
		b.EndRow()
	}
	return b.Matrix()
}

// ScaleRows returns diag(scales)·m.
func ScaleRows(scales []float64, m *sparse.CSR) *sparse.CSR {
	b := NewBuilder(Rows(m), Width(m), m.NNZ())
	for i, scale := range scales {
		b.AddRow(m, i, 0, scale)
		b.EndRow()
	}
	return b.Matrix()
}

// Place returns the matrix with n rows in which row rows[k] is row k of m, and the others are empty.
// The rows must be distinct.
func Place(m *sparse.CSR, rows []int, n int) *sparse.CSR {
	source := make([]int, n)
	for k, row := range rows {
		source[row] = k + 1
	}
	b := NewBuilder(n, Width(m), m.NNZ())
	for _, k := range source {
		if k > 0 {
			b.AddRow(m, k-1, 0, 1)
		}
		b.EndRow()
	}
	return b.Matrix()
}
