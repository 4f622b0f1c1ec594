package system

import (
	"context"
	"slices"

	"github.com/latentgo/latent/cholesky"
)

// entry is an element of a Design's sparse part.
type entry struct{ row, place int32 }

// byNode lists a design's entries for each node, in the order of their rows.
type byNode struct {
	start   []int32
	entries []entry
}

func (d *Design) transpose() byNode {
	t := byNode{start: make([]int32, d.nodes+2), entries: make([]entry, len(d.Node))}
	for _, j := range d.Node {
		t.start[j+2]++
	}
	for j := range d.nodes {
		t.start[j+2] += t.start[j+1]
	}
	for i := range int32(d.Rows) {
		for e := d.Start[i]; e < d.Start[i+1]; e++ {
			next := &t.start[d.Node[e]+1]
			t.entries[*next] = entry{row: i, place: e}
			*next++
		}
	}
	return t
}

func (t byNode) of(node int) []entry { return t.entries[t.start[node]:t.start[node+1]] }

// allocatePairs makes room for the places of the design's products, and returns where those of each entry start.
func (d *Design) allocatePairs() []int32 {
	start := make([]int32, len(d.Node))
	var total int32
	for i := range d.Rows {
		if i%Chunk == 0 {
			d.pairStart = append(d.pairStart, total)
		}
		for e := d.Start[i]; e < d.Start[i+1]; e++ {
			start[e] = total
			total += d.Start[i+1] - e
		}
	}
	d.pair = make([]int32, total)
	return start
}

// unite returns the pattern of Q + Σ AᵀA over the designs, of which only the first may have dense columns.
// It notes in place, and in each design, where their products go.
func unite(ctx context.Context, q cholesky.Pattern, place []int32, designs []*Design) (cholesky.Pattern, error) {
	nodes, width := len(q.ColumnStart)-1, designs[0].Width
	transposes, pairStarts := make([]byNode, len(designs)), make([][]int32, len(designs))
	for k, d := range designs {
		transposes[k], pairStarts[k] = d.transpose(), d.allocatePairs()
	}
	h := cholesky.Pattern{ColumnStart: make([]int, nodes+1), Row: make([]int32, 0, len(q.Row)+len(designs[0].Node)+nodes*width)}
	where := make([]int32, nodes) // one more than the place of the row's latest entry
	for j := range nodes {
		if j%1024 == 0 && ctx.Err() != nil {
			return h, ctx.Err()
		}
		first := int32(len(h.Row))
		add := func(rows []int32) {
			for _, i := range rows {
				if where[i] <= first {
					h.Row = append(h.Row, i)
					where[i] = first + 1
				}
			}
		}
		ofPrior := q.Row[q.ColumnStart[j]:q.ColumnStart[j+1]]
		if j < nodes-width {
			add(ofPrior)
			for k, d := range designs {
				for _, e := range transposes[k].of(j) {
					add(d.Node[e.place:d.Start[e.row+1]])
				}
			}
		}
		slices.Sort(h.Row[first:])
		for i := max(j, nodes-width); i < nodes; i++ {
			h.Row = append(h.Row, int32(i))
		}
		h.ColumnStart[j+1] = len(h.Row)

		for p, i := range h.Row[first:] {
			where[i] = first + int32(p) + 1
		}
		for p, i := range ofPrior {
			place[q.ColumnStart[j]+p] = where[i] - 1
		}
		for k, d := range designs {
			for _, e := range transposes[k].of(j) {
				pair := d.pair[pairStarts[k][e.place]:]
				for p, i := range d.Node[e.place:d.Start[e.row+1]] {
					pair[p] = where[i] - 1
				}
			}
		}
	}
	for _, d := range designs {
		d.columnStart = h.ColumnStart
	}
	return h, nil
}
