package cholesky

import (
	"context"
	"slices"

	"github.com/latentgo/latent/internal/kernel"
)

// SelectedInverse writes the entries of A⁻¹ that lie on the Pattern to dst, in the Pattern's order.
// The variances are dst[ColumnStart[j]]. The factor stays as it is.
func (f *Factor) SelectedInverse(ctx context.Context, dst []float64) error {
	switch entries := len(f.symbolic.pattern.Row); {
	case !f.valid:
		return refuse(ErrNotFactorized, "the selected inverse needs a factorisation that succeeded")
	case len(dst) != entries:
		return refuse(ErrPattern, "there is room for %d values, and the pattern has %d entries", len(dst), entries)
	}
	if ctx, f.team = f.own.Join(ctx); len(f.symbolic.tree.fronts) == 0 {
		return f.invertSimplicial(ctx, dst)
	}
	return f.invertFronts(ctx, dst)
}

// invertFronts runs the multifrontal method backwards. A front takes Σ₂₂ from its parent, and
// ΣL = L⁻ᵀ gives the rest:
//
//	Σ₂₁L₁₁ = -Σ₂₂L₂₁,  Σ₁₁L₁₁ = L₁₁⁻ᵀ - Σ₂₁ᵀL₂₁.
//
// Both triangles are kept, and only of the fronts that still have a child to serve.
func (f *Factor) invertFronts(ctx context.Context, dst []float64) error {
	f.begin(ctx, &f.square, squareSize, dst)
	defer f.end()
	w := f.leader()
	for _, s := range slices.Backward(f.schedule.top) {
		w.takeFromParent(s)
		if f.schedule.role[s] == onTop {
			if err := w.invertFront(s); err != nil {
				return err
			}
		}
	}
	return f.eachSubtree((*worker).invertSubtree)
}

func (w *worker) invertSubtree(root int32) error {
	err := w.invertFront(root)
	for s := root - 1; s >= w.factor.symbolic.tree.fronts[root].subtree && err == nil; s-- {
		w.takeFromParent(s)
		err = w.invertFront(s)
	}
	return err
}

func (w *worker) square(s int32) kernel.Panels {
	return kernel.Rectangle(w.memory(s), tile*w.factor.symbolic.tree.fronts[s].panels())
}

func (w *worker) takeFromParent(s int32) {
	if f := &w.factor.symbolic.tree.fronts[s]; len(f.rows) > 0 {
		kernel.Extract(w.square(s).From(f.padded()/tile, f.padded()), w.square(f.parent), f.inParent)
	}
}

func (w *worker) invertFront(s int32) error {
	f, inverse, b := &w.factor.symbolic.tree.fronts[s], w.square(s), &w.block
	for index := f.blocks() - 1; index >= 0; index-- {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		b.load(f, index, w.factor.storage)
		w.matrix, w.transposed = inverse.From(b.first, tile*b.first), b.transposed(&w.scratch)
		if err := w.eachChunk(b.width*b.rows, (*worker).invertBelow); err != nil {
			return err
		}
		w.invertDiagonal()
	}
	dst := w.values
	for _, e := range f.entries {
		dst[e.source] = inverse.Data[inverse.Index(e.place())]
	}
	return w.invertLeaves(f, inverse)
}

// depthPerPass is how much of a long product is taken at once, so that its left side stays in cache.
const depthPerPass = 192

// subtractBelow subtracts from rows of the block's columns their product with L₂₁.
func (w *worker) subtractBelow(rows kernel.Panels, panels int, mode kernel.Mode) {
	b := &w.block
	for k := 0; k < b.rows; k += depthPerPass {
		at := tile*b.tiles + k
		kernel.SubtractProduct(rows, rows.From(0, at), w.transposed.From(0, at), panels, b.width, min(depthPerPass, b.rows-k), mode)
		mode &^= kernel.Overwrite
	}
}

func (w *worker) invertBelow(first, panels int) {
	b := &w.block
	rows := w.matrix.From(b.tiles+first, 0)
	w.subtractBelow(rows, panels, kernel.Overwrite)
	for j := b.tiles - 1; j >= 0; j-- {
		b.solveTileBackward(rows, w.transposed, j, panels)
		kernel.Transpose(w.matrix.From(j, tile*(b.tiles+first)).Data, rows.From(0, tile*j), panels)
	}
}

var identity = [tile * tile]float64{0: 1, 9: 1, 18: 1, 27: 1, 36: 1, 45: 1, 54: 1, 63: 1}

func (w *worker) invertDiagonal() {
	b, inverse := &w.block, w.matrix
	for j := range b.tiles {
		clear(inverse.From(j, 0).Data[:tile*tile*j])
		kernel.SolveForward(inverse.From(j, tile*j), kernel.Triangle(identity[:]), b.diagonal.Diagonal(j), 1, tile)
	}
	w.subtractBelow(inverse, b.tiles, kernel.Lower)
	for j := b.tiles - 1; j >= 0; j-- {
		if below := b.tiles - j - 1; below > 0 {
			b.solveTileBackward(inverse.From(j+1, 0), w.transposed, j, below)
			kernel.Transpose(inverse.From(j, tile*(j+1)).Data, inverse.From(j+1, tile*j), below)
		}
		b.solveTileBackward(inverse.From(j, 0), w.transposed, j, 1)
		// Rounding leaves the tile a little asymmetric, which later columns could magnify.
		diagonal := inverse.Diagonal(j)
		for row := 1; row < tile; row++ {
			for column := range row {
				diagonal[tile*row+column] = diagonal[tile*column+row]
			}
		}
	}
}
