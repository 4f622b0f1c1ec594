package system

import "github.com/latentgo/latent/internal/kernel"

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

// lanes is how many dense columns share one pass over the sparse entries.
const lanes = 4

// columns returns a chunk of the dense columns from k on.
func (d *Design) columns(k, first, last int) (a, b, c, e []float64) {
	return d.Column(k)[first:last], d.Column(k + 1)[first:last], d.Column(k + 2)[first:last], d.Column(k + 3)[first:last]
}

// AddCrossGram adds XᵀWZ to h, which has the pattern of H.
func (d *Design) AddCrossGram(w, h []float64) {
	node, value, columnEnd := d.Node, d.Value[:len(d.Node)], d.columnStart[1:]
	ends, k := d.Start[1:len(w)+1], 0
	for ; k+lanes <= d.Width; k += lanes {
		x0, x1, x2, x3 := d.columns(k, 0, len(w))
		e, back := 0, d.Width-k
		for i, weight := range w {
			w0, w1, w2, w3 := weight*x0[i], weight*x1[i], weight*x2[i], weight*x3[i]
			for end := int(ends[i]); e < end; e++ {
				z, sums := value[e], (*[lanes]float64)(h[columnEnd[node[e]]-back:])
				sums[0] += z * w0
				sums[1] += z * w1
				sums[2] += z * w2
				sums[3] += z * w3
			}
		}
	}
	for ; k < d.Width; k++ {
		column, e, back := d.Column(k)[:len(w)], 0, d.Width-k
		for i, weight := range w {
			weight *= column[i]
			for end := int(ends[i]); e < end; e++ {
				h[columnEnd[node[e]]-back] += weight * value[e]
			}
		}
	}
}

// AddDenseGram adds XᵀWX to h. Scratch has Chunk elements. The three parts of AᵀWA have no element in common.
func (d *Design) AddDenseGram(w, h, scratch []float64) {
	for first := 0; first < d.Rows; first += Chunk {
		last := min(first+Chunk, d.Rows)
		weighted := scratch[:last-first]
		for k := range d.Width {
			column, back := d.Column(k)[first:last], d.Width-k
			for i, weight := range w[first:last] {
				weighted[i] = weight * column[i]
			}
			corner := h[d.columnStart[d.nodes-back]:]
			for l := range back {
				corner[l] += kernel.Dot(weighted, d.Column(k + l)[first:last])
			}
		}
	}
}
