package system

import "math"

// gramPlan divides the rows into parts that add to H side by side. An element of H belongs to the first part that adds to it.
// Each later one has a stand-in for it past the end of H. The plan is the same for any number of threads.
type gramPlan struct {
	partRows int
	pair     []int32 // like that of the Design
	tail     []int32 // for each entry, the dense rows of its node's column
	corner   []int32 // for each part, the dense columns
	standsIn []int32 // the element of H that each stand-in is for
}

// planGram takes as many parts as leave few stand-ins. It follows unite.
func (d *Design) planGram() {
	const mostParts, leastRows, workPerStandIn = 8, 4096, 40
	_, work := d.Work()
	parts := mostParts
	for parts > 1 && (d.Rows < parts*leastRows || !d.tryParts(parts, int(work/workPerStandIn))) {
		parts /= 2
	}
	if parts == 1 {
		d.plan = gramPlan{partRows: max(d.Rows, 1), pair: d.pair, tail: d.tails(), corner: []int32{int32(d.columnStart[d.nodes-d.Width])}}
	}
}

func (d *Design) tails() []int32 {
	if d.Width == 0 {
		return nil
	}
	tail := make([]int32, len(d.Node))
	for e, node := range d.Node {
		tail[e] = int32(d.columnStart[node+1] - d.Width)
	}
	return tail
}

// tryParts makes the plan, unless it needs more stand-ins than the limit.
func (d *Design) tryParts(parts, limit int) bool {
	size := d.columnStart[d.nodes]
	plan := gramPlan{partRows: (d.Rows/parts/Chunk + 1) * Chunk, pair: make([]int32, len(d.pair)), tail: d.tails()}
	limit = min(limit, math.MaxInt32-size)
	var part uint8
	latest, target := make([]uint8, size), make([]int32, size)
	claim := func(place, count int32) int32 {
		if latest[place] != part {
			if target[place] = place; latest[place] != 0 {
				target[place] = int32(size + len(plan.standsIn))
				for k := range count {
					plan.standsIn = append(plan.standsIn, place+k)
				}
			}
			latest[place] = part
		}
		return target[place]
	}
	for first := 0; first < d.Rows && len(plan.standsIn) <= limit; first += plan.partRows {
		part++
		from, to := int(d.pairStart[first/Chunk]), len(d.pair)
		last := min(first+plan.partRows, d.Rows)
		if last < d.Rows {
			to = int(d.pairStart[last/Chunk])
		}
		for p := from; p < to; p++ {
			plan.pair[p] = claim(d.pair[p], 1)
		}
		if plan.corner = append(plan.corner, 0); d.Width > 0 {
			for e := d.Start[first]; e < d.Start[last]; e++ {
				plan.tail[e] = claim(plan.tail[e], int32(d.Width))
			}
			plan.corner[part-1] = claim(int32(d.columnStart[d.nodes-d.Width]), int32(d.Width*(d.Width+1)/2))
		}
	}
	d.plan = plan
	return len(plan.standsIn) <= limit
}
