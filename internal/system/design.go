package system

import (
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/parallel"
)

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
	plan        gramPlan

	sorted *Design // if not nil, it has the pairs and the plan
	rank   []int32 // each row's place in sorted
	order  []int32 // in a sorted design, the data's row in each place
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
func (d *Design) AddTransposed(team *parallel.Team, g, out []float64) {
	parallel.Each(team.Worth(len(g)), 1+d.Width, transposed{d, g, out}, transposed.add)
}

// transposed is one call of AddTransposed.
type transposed struct {
	*Design
	g, out []float64
}

// add takes Z first, and then each column of X.
func (t transposed) add(_, task int) {
	d, out := t.Design, t.out
	if k := task - 1; k >= 0 {
		out[d.nodes-d.Width+k] += kernel.Dot(d.Column(k), t.g)
		return
	}
	start, node, value := d.Start[1:len(t.g)+1], d.Node, d.Value[:len(d.Node)]
	e := 0
	for i, weight := range t.g {
		for end := int(start[i]); e < end; e++ {
			out[node[e]] += value[e] * weight
		}
	}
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
	return rows + entries + rows*width/4, 2*rows + float64(len(d.arranged().pair)) + (rows+entries)*width + rows*width*width/12
}
