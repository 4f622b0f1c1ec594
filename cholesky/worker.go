package cholesky

import (
	"cmp"
	"context"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/parallel"
)

// worker holds what one goroutine needs to go through fronts. Its steps are methods and not
// closures, so that a pass on one thread allocates nothing.
type worker struct {
	factor   *Factor
	index    int
	scratch  []float64
	failures []error // of the parts of a front's leaves

	// The pass.
	ctx     context.Context
	layout  *layout
	values  []float64 // in the Pattern's order: read by a factorisation, written by an inversion
	threads int       // that may share a front

	// The block at hand, its transpose, and the front from the block's first row and column on.
	block      block
	transposed kernel.Panels
	matrix     kernel.Panels
}

const (
	// chunkPanels is the most panels that are worked on as one; the kernels take three at a time.
	chunkPanels     = 24
	chunksPerThread = 8
	// minSharedWork is the number of multiplications below which a step stays on one thread.
	minSharedWork = 1 << 19
)

// begin readies the workers and the workspace for a pass.
func (f *Factor) begin(ctx context.Context, l *layout, size func(*front) int, values []float64) {
	if f.schedule == nil {
		f.schedule = newSchedule(&f.symbolic.tree, f.own.Size())
		f.workers, f.triangular, f.square = make([]worker, f.schedule.workers), layout{}, layout{}
	}
	if l.offset == nil {
		*l = f.schedule.layOut(&f.symbolic.tree, size)
		reserve(&f.workspace, l.total)
	}
	for i := range f.workers {
		w := &f.workers[i]
		w.factor, w.index, w.ctx, w.layout, w.values = f, i, ctx, l, values
	}
}

// end lets go of what the caller lent to the pass.
func (f *Factor) end() {
	for i := range f.workers {
		w := &f.workers[i]
		w.ctx, w.values, w.matrix = nil, nil, kernel.Panels{}
	}
}

// eachSubtree runs a step on the subtrees of the schedule, side by side.
func (f *Factor) eachSubtree(step func(w *worker, root int32) error) error {
	if len(f.schedule.subtrees) == 0 {
		return nil
	}
	failures := make([]error, len(f.schedule.subtrees))
	parallel.Each(f.team, len(failures), f, func(f *Factor, worker, i int) {
		f.workers[worker].threads = 1
		failures[i] = step(&f.workers[worker], f.schedule.subtrees[i])
	})
	return cmp.Or(failures...)
}

// leader returns the worker that takes the fronts above the subtrees.
func (f *Factor) leader() *worker {
	f.workers[0].threads = f.schedule.threads
	return &f.workers[0]
}

// team returns the threads that may share the front at hand.
func (w *worker) team() *parallel.Team {
	if w.threads == 1 {
		return nil
	}
	return w.factor.team
}

// memory returns the workspace from the start of a front.
func (w *worker) memory(s int32) []float64 {
	offset := w.layout.offset[s]
	if w.factor.schedule.role[s] == inSubtree {
		offset += w.index * w.layout.region
	}
	return w.factor.workspace[offset:]
}

// eachChunk runs a step on the panels below the block at hand, a chunk at a time, from the last.
// The step does about work multiplications for each row.
func (w *worker) eachChunk(work int, step func(w *worker, first, panels int)) error {
	total := w.block.panels
	if w.threads > 1 && int64(work)*int64(w.block.rows) >= minSharedWork {
		size := min(chunkPanels, 3*(1+total/(3*chunksPerThread*w.threads)))
		chunks := (total + size - 1) / size
		return parallel.For(w.ctx, w.threads, chunks, func(_, i int) error {
			first := (chunks - 1 - i) * size
			step(w, first, min(size, total-first))
			return nil
		})
	}
	for end := total; end > 0; end -= chunkPanels {
		first := max(end-chunkPanels, 0)
		step(w, first, end-first)
		if first > 0 && w.ctx.Err() != nil {
			return w.ctx.Err()
		}
	}
	return nil
}
