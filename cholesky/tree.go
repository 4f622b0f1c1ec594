package cholesky

import (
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
	division division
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
	if err := ctx.Err(); err != nil {
		return err
	}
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
	if err := s.planRows(ctx, a, updates); err != nil {
		return err
	}
	s.divide()
	return nil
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
