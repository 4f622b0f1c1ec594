package system

import "github.com/latentgo/latent/internal/kernel"

// Chunk is the most rows that one call of a Design's row-wise methods may cover.
const Chunk = 256

// Design is a matrix A = [Z X] from nodes to rows. Z is sparse. X holds the last nodes as dense columns,
// so that their products run on vector code; in the pattern of H, every column ends with them.
type Design struct {
	Rows  int
	Start []int32 // of each row's entries in Z, and their number
	Node  []int32 // ascending within a row
	Value []float64
	Width int // of X

	nodes int
	dense []float64 // X, by columns
	// pair holds, row after row, the place in H of each product of entries e ≤ f, with f running fastest.
	pair        []int32
	pairStart   []int32 // of each chunk of rows
	columnStart []int   // of H
}

// Column returns dense column k.
func (d *Design) Column(k int) []float64 { return d.dense[k*d.Rows : (k+1)*d.Rows] }

// Apply sets out to the rows of Ax from first on.
func (d *Design) Apply(first int, x, out []float64) {
	start := d.Start[first : first+len(out)+1]
	node, value := d.Node, d.Value[:len(d.Node)]
	e := int(start[0])
	for i := range out {
		sum := 0.0
		for end := int(start[i+1]); e < end; e++ {
			sum += value[e] * x[node[e]]
		}
		out[i] = sum
	}
	for k, coefficient := range x[d.nodes-d.Width : d.nodes] {
		kernel.Axpy(coefficient, d.Column(k)[first:first+len(out)], out)
	}
}

// AddTransposed adds Aᵀg to out.
func (d *Design) AddTransposed(g, out []float64) {
	start, node, value := d.Start[1:len(g)+1], d.Node, d.Value[:len(d.Node)]
	e := 0
	for i, weight := range g {
		for end := int(start[i]); e < end; e++ {
			out[node[e]] += value[e] * weight
		}
	}
	for k := range d.Width {
		out[d.nodes-d.Width+k] += kernel.Dot(d.Column(k), g)
	}
}

// AddSparseGram adds ZᵀWZ to h, which has the pattern of H.
func (d *Design) AddSparseGram(w, h []float64) {
	start, pair := d.Start[:len(w)+1], d.pair
	p := 0
	for i, weight := range w {
		row := d.Value[start[i]:start[i+1]]
		switch len(row) {
		case 1:
			h[pair[p]] += weight * row[0] * row[0]
			p++
		case 2:
			a, b, at := weight*row[0], row[1], pair[p:p+3]
			h[at[0]] += a * row[0]
			h[at[1]] += a * b
			h[at[2]] += weight * b * b
			p += 3
		default:
			for e, a := range row {
				a *= weight
				for _, b := range row[e:] {
					h[pair[p]] += a * b
					p++
				}
			}
		}
	}
}

// AddDenseGram adds XᵀWZ and XᵀWX to h. It writes no element that AddSparseGram does. Scratch has Chunk elements.
func (d *Design) AddDenseGram(w, h, scratch []float64) {
	node, value, columnEnd := d.Node, d.Value[:len(d.Node)], d.columnStart[1:]
	for first := 0; first < d.Rows; first += Chunk {
		last := min(first+Chunk, d.Rows)
		weighted, ends := scratch[:last-first], d.Start[first+1:last+1]
		for k := range d.Width {
			column, back := d.Column(k)[first:last], d.Width-k
			e := int(d.Start[first])
			for i, weight := range w[first:last] {
				weight *= column[i]
				weighted[i] = weight
				for end := int(ends[i]); e < end; e++ {
					h[columnEnd[node[e]]-back] += weight * value[e]
				}
			}
			corner := h[d.columnStart[d.nodes-back]:]
			for l := range back {
				corner[l] += kernel.Dot(weighted, d.Column(k + l)[first:last])
			}
		}
	}
}

// Variance sets out to the diagonal of AΣAᵀ for the chunk of rows that starts at first.
// Covariance is Σ on the pattern of H. Scratch has Chunk elements.
func (d *Design) Variance(first int, covariance, out, scratch []float64) {
	start, pair := d.Start[first:first+len(out)+1], d.pair
	p := int(d.pairStart[first/Chunk])
	for i := range out {
		row := d.Value[start[i]:start[i+1]]
		if len(row) == 2 {
			a, b, at := row[0], row[1], pair[p:p+3]
			out[i] = a*(a*covariance[at[0]]+2*b*covariance[at[1]]) + b*b*covariance[at[2]]
			p += 3
			continue
		}
		sum := 0.0
		for e, a := range row {
			inner := a / 2 * covariance[pair[p]]
			p++
			for _, b := range row[e+1:] {
				inner += b * covariance[pair[p]]
				p++
			}
			sum += a * inner
		}
		out[i] = 2 * sum
	}
	node, value, columnEnd := d.Node, d.Value[:len(d.Node)], d.columnStart[1:]
	inner := scratch[:len(out)]
	for k := range d.Width {
		back := d.Width - k
		corner := covariance[d.columnStart[d.nodes-back]:]
		clear(inner)
		for l := 1; l < back; l++ {
			kernel.Axpy(corner[l], d.Column(k + l)[first:first+len(out)], inner)
		}
		e := int(start[0])
		for i, x := range d.Column(k)[first : first+len(out)] {
			sum := inner[i]
			for end := int(start[i+1]); e < end; e++ {
				sum += value[e] * covariance[columnEnd[node[e]]-back]
			}
			out[i] += x * (2*sum + x*corner[0])
		}
	}
}

// EntryCovariance sets out[e] to the covariance of the node of Z's entry e with the predictor of its row,
// for the chunk of rows that starts at first.
func (d *Design) EntryCovariance(first int, covariance, out []float64) {
	p := int(d.pairStart[first/Chunk])
	for i := first; i < min(first+Chunk, d.Rows); i++ {
		lo, hi := d.Start[i], d.Start[i+1]
		row, sums := d.Value[lo:hi], out[lo:hi]
		clear(sums)
		for e, a := range row {
			sum := sums[e] + a*covariance[d.pair[p]]
			p++
			for f := e + 1; f < len(row); f++ {
				c := covariance[d.pair[p]]
				sum += row[f] * c
				sums[f] += a * c
				p++
			}
			end := d.columnStart[d.Node[int(lo)+e]+1]
			for k, c := range covariance[end-d.Width : end] {
				sum += c * d.dense[k*d.Rows+i]
			}
			sums[e] = sum
		}
	}
}

// AddCovariance adds to out a multiple of the column of Σ that belongs to the node of a dense column.
func (d *Design) AddCovariance(node int, scale float64, covariance, out []float64) {
	back := d.nodes - node
	for j := range node {
		out[j] += scale * covariance[d.columnStart[j+1]-back]
	}
	kernel.Axpy(scale, covariance[d.columnStart[node]:][:back], out[node:])
}

// AddRow adds scale times row i of A to out.
func (d *Design) AddRow(i int, scale float64, out []float64) {
	for e := d.Start[i]; e < d.Start[i+1]; e++ {
		out[d.Node[e]] += scale * d.Value[e]
	}
	for k := range d.Width {
		out[d.nodes-d.Width+k] += scale * d.dense[k*d.Rows+i]
	}
}

// Work estimates the operations of one product with A, and of one with its pairs of entries.
func (d *Design) Work() (linear, quadratic float64) {
	rows, entries, width := float64(d.Rows), float64(len(d.Node)), float64(d.Width)
	return rows + entries + rows*width/4, 2*rows + float64(len(d.pair)) + (rows+entries)*width + rows*width*width/12
}
