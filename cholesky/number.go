package cholesky

import (
	"cmp"
	"slices"

	"github.com/latentgo/latent/internal/ordering"
)

// frontOrder lists the groups that become fronts in postorder, with the costliest child of each
// first: a front is not allocated until its first child is done.
func (g *grouping) frontOrder() []int32 {
	var ids []int32
	work := make([]float64, len(g.groups))
	for id := range g.groups {
		if own := &g.groups[id]; own.mergedInto == none && !own.leaf {
			ids, work[id] = append(ids, int32(id)), work[id]+own.cost()
			if own.parent != none {
				work[own.parent] += work[id]
			}
		}
	}
	// A subtree costs more than any within it, so parents still follow their children.
	slices.SortFunc(ids, func(a, b int32) int { return cmp.Or(cmp.Compare(work[a], work[b]), cmp.Compare(a, b)) })
	position, parents := make([]int32, len(g.groups)), make([]int32, len(ids))
	for k, id := range ids {
		position[id] = int32(k)
	}
	for k, id := range ids {
		if parents[k] = g.groups[id].parent; parents[k] != none {
			parents[k] = position[parents[k]]
		}
	}
	order := ordering.Postorder(parents, position[:len(ids)])
	for k, at := range order {
		order[k] = ids[at]
	}
	return order
}

// number creates the fronts and renumbers the columns: the leaves of each front in turn, and then
// the pivots of each. It returns a bound on the rows that each front updates.
func (s *Symbolic) number(e ordering.Elimination, g *grouping) (updates []int32) {
	ids := g.frontOrder()
	fronts, frontOf := make([]front, len(ids)), make([]int32, len(g.groups))
	for i, id := range ids {
		frontOf[id], fronts[i].subtree = int32(i), int32(i)
	}
	next := int32(0)
	for id := range g.groups {
		if own := &g.groups[id]; own.leaf {
			fronts[frontOf[own.parent]].endLeaf++
			next++
		}
	}
	leaves := int32(0)
	for i, id := range ids {
		f, own := &fronts[i], &g.groups[id]
		f.firstLeaf, f.endLeaf, leaves = leaves, leaves, leaves+f.endLeaf
		f.first, f.parent, next = next, none, next+own.pivots
		if own.parent != none {
			f.parent = frontOf[own.parent]
			fronts[f.parent].subtree = min(fronts[f.parent].subtree, f.subtree)
		}
		updates = append(updates, own.updates)
	}
	s.order, s.rank = make([]int32, len(e.Order)), make([]int32, len(e.Order))
	for j, v := range e.Order {
		if own := &g.groups[g.groupOf[j]]; own.leaf {
			f := &fronts[frontOf[own.parent]]
			s.rank[v] = f.endLeaf
			f.endLeaf++
		} else {
			f := &fronts[frontOf[g.groupOf[j]]]
			s.rank[v] = f.first + f.pivots
			f.pivots++
		}
		s.order[s.rank[v]] = v
	}
	s.tree.fronts = fronts
	return updates
}
