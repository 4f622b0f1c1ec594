package cholesky

import (
	"slices"

	"github.com/latentgo/latent/internal/kernel"
)

const (
	panelsPerPass = 3 // of right-hand sides, for one reading of the factor
	fewestBlocked = 4 // fewer right-hand sides are faster one at a time
)

// manyScratch holds right-hand sides as the rows of panels, so that the kernels of the
// factorisation solve for them.
type manyScratch struct {
	panels            [panelsPerPass][]lanes
	local, transposed []float64
}

// SolveMany replaces each of count vectors, stored one after another in x, with A⁻¹ times it.
// It is faster than as many calls of Solve, and agrees with them to rounding.
func (s *Solver) SolveMany(x []float64, count int) {
	if !s.ready(x, count) {
		return
	}
	n, most := s.factor.symbolic.Size(), tile*panelsPerPass
	if len(s.factor.symbolic.tree.fronts) == 0 {
		most = tile
	}
	// A border is already applied by vector arithmetic, which blocking would not beat.
	for count >= fewestBlocked && s.factor.symbolic.simplicial.border == 0 {
		taken := min(count, most)
		s.solvePanels(x[:taken*n], taken)
		x, count = x[taken*n:], count-taken
	}
	for k := range count {
		s.Solve(x[k*n:][:n])
	}
}

func (s *Solver) solvePanels(x []float64, count int) {
	factor, symbolic, n := s.factor, s.factor.symbolic, s.factor.symbolic.Size()
	panels := s.many.panels[:kernel.PanelsFor(count)]
	for p := range panels {
		if panels[p] == nil {
			panels[p] = make([]lanes, n)
		}
		vectors, used := x[tile*p*n:], min(tile, count-tile*p)
		for i, j := range symbolic.rank {
			row := &panels[p][j]
			*row = lanes{}
			for lane := range used {
				row[lane] = vectors[lane*n+i]
			}
		}
		symbolic.columns.forwardLanes(factor.lower, factor.reciprocal, panels[p])
	}
	for i := range symbolic.tree.fronts {
		s.forwardPanels(&symbolic.tree.fronts[i], panels)
	}
	for i := range slices.Backward(symbolic.tree.fronts) {
		s.backwardPanels(&symbolic.tree.fronts[i], panels)
	}
	for p, panel := range panels {
		symbolic.columns.backwardLanes(factor.lower, panel)
		vectors, used := x[tile*p*n:], min(tile, count-tile*p)
		for i, j := range symbolic.rank {
			for lane, value := range panel[j][:used] {
				vectors[lane*n+i] = value
			}
		}
	}
}

// gatherPanels returns the columns of the right-hand sides that are in a front, padded with zeros.
func (s *Solver) gatherPanels(f *front, panels [][]lanes) kernel.Panels {
	local := kernel.Rectangle(reserve(&s.many.local, panelsPerPass*tile*s.factor.symbolic.tree.largest), tile*f.panels())
	for p, panel := range panels {
		to := local.From(p, 0).Data
		for k := range int(f.pivots) {
			*(*lanes)(to[tile*k:]) = panel[int(f.first)+k]
		}
		clear(to[tile*int(f.pivots) : tile*f.padded()])
		to = to[tile*f.padded():]
		for k, row := range f.rows {
			*(*lanes)(to[tile*k:]) = panel[row]
		}
	}
	return local
}

// scatterPanels puts back the pivots of a front, and the given leading part of its further rows.
func scatterPanels(f *front, rows []int32, local kernel.Panels, panels [][]lanes) {
	for p, panel := range panels {
		from := local.From(p, 0).Data
		for k := range int(f.pivots) {
			panel[int(f.first)+k] = lanes(from[tile*k:])
		}
		from = from[tile*f.padded():]
		for k, row := range rows {
			panel[row] = lanes(from[tile*k:])
		}
	}
}

func (s *Solver) forwardPanels(f *front, panels [][]lanes) {
	local := s.gatherPanels(f, panels)
	var b block
	for index := range f.blocks() {
		b.load(f, index, s.factor.storage)
		part := local.From(0, tile*b.first)
		b.solveForward(part, part, len(panels))
		kernel.SubtractProduct(part.From(0, tile*b.tiles), part, b.below, len(panels), b.rows, b.width, 0)
	}
	scatterPanels(f, f.rows, local, panels)
}

func (s *Solver) backwardPanels(f *front, panels [][]lanes) {
	local := s.gatherPanels(f, panels)
	var b block
	for index := f.blocks() - 1; index >= 0; index-- {
		b.load(f, index, s.factor.storage)
		part, transposed := local.From(0, tile*b.first), b.transposed(&s.many.transposed)
		kernel.SubtractProduct(part, part.From(0, tile*b.tiles), transposed.From(0, tile*b.tiles), len(panels), b.width, b.rows, 0)
		for j := b.tiles - 1; j >= 0; j-- {
			b.solveTileBackward(part, transposed, j, len(panels))
		}
	}
	scatterPanels(f, nil, local, panels)
}
