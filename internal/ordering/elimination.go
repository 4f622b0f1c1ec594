package ordering

import "context"

// None stands for no vertex, such as the parent of a root.
const None = -1

// Elimination is an order with the shape of the factor that it gives. Column j of the factor is
// vertex Order[j].
type Elimination struct {
	Order  []int32
	Rank   []int32 // the inverse of Order
	Parent []int32 // in the elimination tree: the first row of each column below its diagonal
	Below  []int32 // the number of entries of each column below its diagonal
	Dense  int     // how many vertices at the end of the order are adjacent to a quarter of all
}

// eliminate finds the shape of a factor without forming it, in time almost linear in the graph.
func eliminate(ctx context.Context, g Graph, order []int32) (Elimination, error) {
	e := Elimination{Order: order, Rank: make([]int32, len(order))}
	for j, v := range order {
		e.Rank[v] = int32(j)
	}
	for n := len(order); e.Dense < n && int(g.Degree(order[n-1-e.Dense])) >= n/4; {
		e.Dense++
	}
	scratch := make([]int32, len(order))
	if e.findTree(ctx, g, scratch); ctx.Err() == nil {
		e.countColumns(ctx, g, scratch)
	}
	return e, ctx.Err()
}

// Complete returns the elimination of a dense matrix.
func Complete(n int) Elimination {
	e := Elimination{Order: make([]int32, n), Parent: filled(n, None), Below: make([]int32, n), Dense: n}
	for j := range n {
		e.Order[j], e.Below[j] = int32(j), int32(n-1-j)
		if j > 0 {
			e.Parent[j-1] = int32(j)
		}
	}
	e.Rank = e.Order
	return e
}

// Work returns the entries of the factor and the floating-point operations that compute it.
func (e Elimination) Work() (nonzeros int64, operations float64) {
	for _, below := range e.Below {
		count := int64(below) + 1
		nonzeros += count
		operations += float64(count * count)
	}
	return nonzeros, operations
}

// findTree is Liu's algorithm: row j adopts the current roots of the columns in which it has entries.
func (e *Elimination) findTree(ctx context.Context, g Graph, ancestor []int32) {
	parent, rank := make([]int32, len(e.Order)), e.Rank
	for position, v := range e.Order {
		if interrupted(ctx, position) {
			return
		}
		j := int32(position)
		parent[j], ancestor[j] = None, j
		for _, u := range g.Neighbours(v) {
			for i := rank[u]; i < j; {
				next := ancestor[i]
				ancestor[i] = j
				if next == i {
					parent[i] = j
					break
				}
				i = next
			}
		}
	}
	e.Parent = parent
}

// countColumns follows Gilbert, Ng and Peyton. Row i of the factor is the union of the tree's paths
// from that row's entries up to i. With the entries in postorder, a weight of 1 on each, and of -1
// on i and on the common ancestor of each consecutive pair, sums to 1 over the subtrees of exactly
// the columns on those paths.
func (e *Elimination) countColumns(ctx context.Context, g Graph, set []int32) {
	weight, previous, rank := make([]int32, len(set)), make([]int32, len(set)), e.Rank
	postorder := Postorder(e.Parent, previous)
	for j := range set {
		set[j], previous[j] = int32(j), None
	}
	for step, j := range postorder {
		if interrupted(ctx, step) {
			return
		}
		for _, u := range g.Neighbours(e.Order[j]) {
			i := rank[u]
			if i < j {
				continue
			}
			meeting := i
			if previous[i] != None {
				// Finished columns are joined to their parents, so the representative is the common ancestor.
				for meeting = previous[i]; set[meeting] != meeting; meeting = set[meeting] {
					set[meeting] = set[set[meeting]]
				}
				set[previous[i]] = meeting
			}
			weight[j]++
			weight[meeting]--
			previous[i] = j
		}
		if parent := e.Parent[j]; parent != None {
			set[j] = parent
			weight[parent] += weight[j]
		}
	}
	e.Below = weight
}

// Postorder lists a forest, in which each parent has a higher number than its children, so that
// every subtree is contiguous and ends with its root. Siblings come highest first.
// The scratch is as long as parent.
func Postorder(parent, scratch []int32) []int32 {
	size := scratch
	clear(size)
	for j, p := range parent {
		size[j]++
		if p != None {
			size[p] += size[j]
		}
	}
	// From the roots down, size[j] turns into the start of the room that is left for j's children.
	order, rootsStart := make([]int32, len(parent)), int32(0)
	for j := len(parent) - 1; j >= 0; j-- {
		room := &rootsStart
		if parent[j] != None {
			room = &size[parent[j]]
		}
		start := *room
		*room += size[j]
		order[*room-1], size[j] = int32(j), start
	}
	return order
}
