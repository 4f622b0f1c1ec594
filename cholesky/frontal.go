package cholesky

import (
	"context"

	"github.com/latentgo/latent/internal/kernel"
)

// factorizeFronts is the multifrontal method. A front sums its entries of the matrix and what its
// children left over,
//
//	F = ⎡F₁₁    ⎤   L₁₁L₁₁ᵀ = F₁₁,  L₂₁ = F₂₁L₁₁⁻ᵀ,
//	    ⎣F₂₁ F₂₂⎦
//
// and leaves F₂₂ - L₂₁L₂₁ᵀ to its parent. Only the lower triangle is kept.
func (f *Factor) factorizeFronts(ctx context.Context, values []float64) error {
	f.begin(ctx, &f.triangular, triangleSize, values)
	defer f.end()
	if err := f.eachSubtree((*worker).factorizeSubtree); err != nil {
		return err
	}
	w := f.leader()
	for _, s := range f.schedule.top {
		if f.schedule.role[s] == onTop {
			if err := w.factorizeFront(s); err != nil {
				return err
			}
		}
		w.addToParent(s)
	}
	return nil
}

func (w *worker) factorizeSubtree(root int32) error {
	for s := w.factor.symbolic.tree.fronts[root].subtree; s < root; s++ {
		if err := w.factorizeFront(s); err != nil {
			return err
		}
		w.addToParent(s)
	}
	return w.factorizeFront(root)
}

func (w *worker) addToParent(s int32) {
	t := &w.factor.symbolic.tree
	f := &t.fronts[s]
	if f.parent == none {
		return
	}
	parent := w.memory(f.parent)
	if t.opensParent(s) {
		clear(parent[:triangleSize(&t.fronts[f.parent])])
	}
	kernel.ExtendAdd(kernel.Triangle(parent), kernel.Triangle(w.memory(s)).From(f.padded()/tile, f.padded()), f.inParent)
}

func (w *worker) factorizeFront(s int32) error {
	f := &w.factor.symbolic.tree.fronts[s]
	matrix := kernel.Triangle(w.memory(s))
	if f.subtree == s {
		clear(matrix.Data[:triangleSize(f)])
	}
	values := w.values
	for _, e := range f.entries {
		matrix.Data[matrix.Index(e.place())] += values[e.source]
	}
	if err := w.eliminateLeaves(f, matrix); err != nil {
		return err
	}
	b := &w.block
	for index := range f.blocks() {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		b.load(f, index, w.factor.storage)
		w.matrix = matrix.From(b.first, tile*b.first)
		if err := w.factorizeDiagonal(int(f.first) + tile*b.first); err != nil {
			return err
		}
		if err := w.eachChunk(b.width*b.width/2, (*worker).solveBelow); err != nil {
			return err
		}
		if err := w.eachChunk(b.width*b.rows/2, (*worker).updateBelow); err != nil {
			return err
		}
	}
	return nil
}

// factorizeDiagonal computes the triangle of the block, which starts at the given column of L.
func (w *worker) factorizeDiagonal(column int) error {
	b := &w.block
	for j := range b.tiles {
		if j > 0 {
			done := b.diagonal.From(j, 0)
			kernel.SubtractProduct(w.matrix.From(j, tile*j), done, done, b.tiles-j, b.columnsOf(j), tile*j, 0)
		}
		reciprocals := w.factor.reciprocal[column+tile*j:][:b.columnsOf(j)]
		kernel.FactorTile(b.diagonal.Diagonal(j), w.matrix.Diagonal(j), reciprocals)
		for k, reciprocal := range reciprocals {
			if !usable(reciprocal) {
				return badPivot(column + tile*j + k)
			}
		}
		if j+1 < b.tiles {
			kernel.SolveForward(b.diagonal.From(j+1, tile*j), w.matrix.From(j+1, tile*j), b.diagonal.Diagonal(j), b.tiles-j-1, tile)
		}
	}
	return nil
}

func (w *worker) solveBelow(first, panels int) {
	b := &w.block
	b.solveForward(b.below.From(first, 0), w.matrix.From(b.tiles+first, 0), panels)
}

func (w *worker) updateBelow(first, panels int) {
	b := &w.block
	rows, own := w.matrix.From(b.tiles+first, tile*b.tiles), b.below.From(first, 0)
	kernel.SubtractProduct(rows, own, b.below, panels, tile*first, b.width, 0)
	kernel.SubtractProduct(rows.From(0, tile*first), own, own, panels, min(tile*panels, b.rows-tile*first), b.width, kernel.Lower)
}
