package cholesky

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/ordering"
)

// maxFront is the most rows that a front may have, so that a place in it fits 16 bits.
const maxFront = 1<<16 - 2*kernel.Tile

// tree is the plan of a multifrontal factorisation.
type tree struct {
	fronts   []front // in postorder
	leaves   leaves
	segments []int // the sizes of the parts of the storage
	largest  int   // the size of the largest front
}

// front is a dense symmetric matrix in which consecutive columns of L are computed. Its rows are
// those pivots, padding up to a whole panel, and the later rows that they update.
type front struct {
	first, pivots   int32
	parent          int32
	subtree         int32 // the first front of its subtree
	firstLeaf       int32
	endLeaf         int32
	segment, offset int      // where its blocks start in the factor's storage
	rows            []int32  // the updated rows, ascending
	inParent        []uint16 // their places in the parent
	entries         []entry  // of the matrix, each at row<<16 | column of the front
}

// padded returns the place of the first updated row.
func (f *front) padded() int { return kernel.Tile * kernel.PanelsFor(int(f.pivots)) }

func (f *front) size() int { return f.padded() + len(f.rows) }

func (f *front) panels() int { return kernel.PanelsFor(f.size()) }

func (e entry) place() (row, column int) { return int(e.at >> 16), int(e.at & math.MaxUint16) }

// opensParent reports whether front s is the first child of its parent.
func (t *tree) opensParent(s int32) bool {
	f := &t.fronts[s]
	return f.parent != none && t.fronts[f.parent].subtree == f.subtree
}

func (s *Symbolic) planFronts(ctx context.Context, e ordering.Elimination, g *grouping) error {
	g.resolve()
	updates := s.number(e, g)
	for i := range s.tree.fronts {
		if size := int(s.tree.fronts[i].pivots) + int(updates[i]); size > maxFront {
			return &fault.LimitError{What: "rows in one dense block of a Cholesky factor", Need: float64(size), Limit: maxFront,
				Mend: "use a smaller or less connected model"}
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	a := permute(s.pattern, s.rank)
	s.planLeaves(a)
	return s.planRows(ctx, a, updates)
}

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
	// The reverse of a preorder that takes the cheapest child first.
	slices.SortFunc(ids, func(a, b int32) int { return cmp.Or(cmp.Compare(work[a], work[b]), cmp.Compare(b, a)) })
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

// planRows finds the rows of each front, and the place in it of everything that it receives.
func (s *Symbolic) planRows(ctx context.Context, a permuted, updates []int32) error {
	t, total := &s.tree, 0
	parents := make([]int32, len(t.fronts))
	for i := range parents {
		parents[i], total = t.fronts[i].parent, total+int(updates[i])
	}
	family := newChildren(parents)
	rows, inParent := make([]int32, 0, total), make([]uint16, total)
	seenBy, local := make([]int32, s.Size()), make([]uint16, s.Size())
	for i := range int32(len(t.fronts)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		f := &t.fronts[i]
		end := f.first + f.pivots
		f.entries = a.entries[a.start[f.first]:a.start[end]]
		leafStart, leafEnd := s.columns.start[f.firstLeaf], s.columns.start[f.endLeaf]
		add := func(row int32) {
			if row >= end && seenBy[row] != end {
				seenBy[row], rows = end, append(rows, row)
			}
		}
		for child := range family.of(i) {
			for _, row := range t.fronts[child].rows {
				add(row)
			}
		}
		for _, row := range s.columns.row[leafStart:leafEnd] {
			add(row)
		}
		for _, e := range f.entries {
			add(int32(e.at))
		}
		slices.Sort(rows)
		f.rows, rows = rows, rows[len(rows):]
		f.inParent, inParent = inParent[:len(f.rows)], inParent[len(f.rows):]

		for k := range f.pivots {
			local[f.first+k] = uint16(k)
		}
		for k, row := range f.rows {
			local[row] = uint16(f.padded() + k)
		}
		for child := range family.of(i) {
			translate(t.fronts[child].inParent, t.fronts[child].rows, local)
		}
		translate(t.leaves.inFront[leafStart:leafEnd], s.columns.row[leafStart:leafEnd], local)
		for k := range f.pivots {
			column := a.column(f.first + k)
			for e := range column {
				column[e].at = uint32(local[column[e].at])<<16 | uint32(k)
			}
		}
		t.store(f)
	}
	return nil
}

func translate(places []uint16, rows []int32, local []uint16) {
	for k, row := range rows {
		places[k] = local[row]
	}
}
