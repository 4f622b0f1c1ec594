package system

import (
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/parallel"
)

// RowVariances sets out to the diagonal of AΣAᵀ. Covariance is Σ on the pattern of H, and spare is as long as out.
func (d *Design) RowVariances(team *parallel.Team, rooms []Room, covariance, out, spare []float64) {
	if d.sorted == nil {
		spare = out
	}
	parallel.Chunks(team, d.Rows, Chunk, reading{d.arranged(), rooms, covariance, spare}, func(r reading, worker, first, last int) {
		r.Variance(first, r.covariance, r.out[first:last], r.rooms[worker].A[:])
	})
	team.Gather(out, spare, d.rank)
}

// reading is one pass of an arranged design over Σ.
type reading struct {
	*Design
	rooms           []Room
	covariance, out []float64
}

// Variance sets out to the diagonal of AΣAᵀ for the chunk of rows that starts at first, in a design without a sorted copy.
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
	d.addCrossVariance(first, covariance, out)
	inner := scratch[:len(out)]
	for k := range d.Width {
		back := d.Width - k
		corner := covariance[d.columnStart[d.nodes-back]:]
		clear(inner)
		for l := 1; l < back; l++ {
			kernel.Axpy(2*corner[l], d.Column(k + l)[first:first+len(out)], inner)
		}
		for i, x := range d.Column(k)[first : first+len(out)] {
			out[i] += x * (inner[i] + x*corner[0])
		}
	}
}

// addCrossVariance adds the diagonal of 2 ZΣXᵀ.
func (d *Design) addCrossVariance(first int, covariance, out []float64) {
	node, value, columnEnd := d.Node, d.Value[:len(d.Node)], d.columnStart[1:]
	ends, k := d.Start[first+1:first+len(out)+1], 0
	for ; k+lanes <= d.Width; k += lanes {
		x0, x1, x2, x3 := d.columns(k, first, first+len(out))
		e, back := int(d.Start[first]), d.Width-k
		for i := range out {
			sum := 0.0
			for end := int(ends[i]); e < end; e++ {
				c := (*[lanes]float64)(covariance[columnEnd[node[e]]-back:])
				sum += value[e] * (c[0]*x0[i] + c[1]*x1[i] + c[2]*x2[i] + c[3]*x3[i])
			}
			out[i] += 2 * sum
		}
	}
	for ; k < d.Width; k++ {
		e, back := int(d.Start[first]), d.Width-k
		for i, x := range d.Column(k)[first : first+len(out)] {
			sum := 0.0
			for end := int(ends[i]); e < end; e++ {
				sum += value[e] * covariance[columnEnd[node[e]]-back]
			}
			out[i] += 2 * x * sum
		}
	}
}

// EntryCovariance sets out[e] to the covariance of the node of Z's entry e with the predictor of its row. The entries are in the
// order of the sorted copy, which a design with multipliers never has.
func (d *Design) EntryCovariance(team *parallel.Team, covariance, out []float64) {
	parallel.Chunks(team, d.Rows, Chunk, reading{Design: d.arranged(), covariance: covariance, out: out}, reading.entryCovariance)
}

func (r reading) entryCovariance(_, first, last int) {
	d, covariance, out := r.Design, r.covariance, r.out
	p := int(d.pairStart[first/Chunk])
	for i := first; i < last; i++ {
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
