package system

import (
	"slices"

	"github.com/latentgo/latent/internal/parallel"
)

// AᵀWA and AΣAᵀ visit H wherever a row's nodes lead. With rows in no order every visit to a large H misses the cache, and no
// two runs of rows are independent. So these products use a copy of the design whose rows are sorted by the largest term.

const (
	leastSortedRows  = 4096
	leastSortedNodes = 16384 // with fewer, H stays in the cache as it is, and the copy only crowds it
	mostSortedWidth  = 20    // with more dense columns, the copy costs much and saves little
)

// arranged returns the design on which the products with H run.
func (d *Design) arranged() *Design {
	if d.sorted != nil {
		return d.sorted
	}
	return d
}

// row returns the row of the data that an arranged design has in place i.
func (d *Design) row(i int32) int32 {
	if d.order != nil {
		return d.order[i]
	}
	return i
}

// inOrder returns a chunk of a vector over the data's rows, in the order of an arranged design. Room has Chunk elements.
func (d *Design) inOrder(x []float64, first, last int, room []float64) []float64 {
	if d.order == nil {
		return x[first:last]
	}
	room = room[:last-first]
	for k, i := range d.order[first:last] {
		room[k] = x[i]
	}
	return room
}

// arrange sorts the rows where that pays.
func (s *System) arrange(team *parallel.Team) {
	d, largest := s.Design, 0
	for b := range s.Blocks {
		if s.Blocks[b].Size() > s.Blocks[largest].Size() {
			largest = b
		}
	}
	first, size := int32(s.NodeStart[largest]), int32(s.Blocks[largest].Size())
	if d.Rows < leastSortedRows || size < leastSortedNodes || d.Width > mostSortedWidth || s.HasMultipliers() {
		return
	}
	keys := make([]int32, d.Rows)
	for i := range keys {
		keys[i] = size
		for _, node := range d.Node[d.Start[i]:d.Start[i+1]] {
			if node >= first {
				keys[i] = min(node-first, size)
				break
			}
		}
	}
	if slices.IsSorted(keys) {
		return
	}
	order, next := make([]int32, d.Rows), make([]int32, size+2)
	for _, key := range keys {
		next[key+1]++
	}
	for key := range size {
		next[key+1] += next[key]
	}
	d.rank = keys
	for i, key := range keys {
		order[next[key]], d.rank[i] = int32(i), next[key]
		next[key]++
	}
	d.sorted = d.selectRows(team, order)
}

func (d *Design) selectRows(team *parallel.Team, order []int32) *Design {
	sorted := &Design{Rows: d.Rows, Width: d.Width, nodes: d.nodes, order: order, Start: make([]int32, d.Rows+1),
		Node: make([]int32, len(d.Node)), Value: make([]float64, len(d.Node)), dense: make([]float64, len(d.dense))}
	for k, i := range order {
		sorted.Start[k+1] = sorted.Start[k] + d.Start[i+1] - d.Start[i]
	}
	parallel.Split(team, d.Rows, parallel.VectorGrain, sorted, func(sorted *Design, first, last int) {
		to := sorted.Start[first]
		for _, i := range order[first:last] {
			for e := d.Start[i]; e < d.Start[i+1]; e, to = e+1, to+1 {
				sorted.Node[to], sorted.Value[to] = d.Node[e], d.Value[e]
			}
		}
	})
	for k := range d.Width {
		team.Gather(sorted.Column(k), d.Column(k), order)
	}
	return sorted
}
