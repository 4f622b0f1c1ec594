package cholesky

// entry is a stored value of the matrix, in a column of PAPᵀ.
type entry struct {
	source int32 // its place in the Pattern
	at     uint32
}

// permuted is the lower triangle of PAPᵀ by columns. An entry is at its row, and they are in no order.
type permuted struct {
	start   []int32
	entries []entry
}

func (a permuted) column(j int32) []entry { return a.entries[a.start[j]:a.start[j+1]] }

func permute(p Pattern, rank []int32) permuted {
	// Counts are kept two places ahead, so that filling the columns leaves the starts in place.
	start, entries := make([]int32, len(rank)+2), make([]entry, len(p.Row))
	for j, own := range rank {
		for _, i := range p.column(j) {
			start[min(own, rank[i])+2]++
		}
	}
	for j := range rank {
		start[j+2] += start[j+1]
	}
	for j, own := range rank {
		source := int32(p.ColumnStart[j])
		for k, i := range p.column(j) {
			next := &start[min(own, rank[i])+1]
			entries[*next] = entry{source + int32(k), uint32(max(own, rank[i]))}
			*next++
		}
	}
	return permuted{start[:len(rank)+1], entries}
}

// children links the nodes of a forest to their children, in ascending order.
type children struct{ first, next []int32 }

func newChildren(parent []int32) children {
	c := children{make([]int32, len(parent)), make([]int32, len(parent))}
	for j := len(parent) - 1; j >= 0; j-- {
		// Zero means none, and a child is stored plus one.
		if p := parent[j]; p != none {
			c.next[j], c.first[p] = c.first[p], int32(j+1)
		}
	}
	return c
}

// of returns an iterator over the children of a node.
func (c children) of(node int32) func(func(int32) bool) {
	return func(yield func(int32) bool) {
		for child := c.first[node]; child != 0 && yield(child-1); {
			child = c.next[child-1]
		}
	}
}
