package mcmc

import (
	"context"
	"slices"
	"sync"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/special"
)

// runner is what the chains of one run share.
type runner struct {
	Options
	build func(Setup) (Kernel, *Point, error)
	mutex sync.Mutex
	done  int
}

func (r *runner) runChain(ctx context.Context, setup Setup, chain *Chain) (err error) {
	defer fault.Recover(&err)
	kernel, point, err := r.build(setup)
	if err != nil {
		return err
	}
	// advance makes thin transitions for each of n draws, and stores those unless trace is nil.
	advance := func(n, thin int, trace *Trace) error {
		for range n {
			var transition Transition
			for range thin {
				if err := ctx.Err(); err != nil {
					return err
				}
				next, err := kernel.Step(ctx, point)
				if err != nil {
					return err
				}
				if !special.AllFinite(point.X) {
					return fault.Input("the position has run off to infinity: the density probably has no finite integral, so give every parameter a proper prior")
				}
				chain.Evaluations += next.Evaluations
				transition.absorb(next, trace != nil)
				r.report()
			}
			if trace != nil {
				if err := r.store(trace, n, record(kernel, point), transition); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if r.KeepWarmup {
		chain.Warmup = new(Trace)
	}
	if err := advance(r.Warmup, 1, chain.Warmup); err != nil {
		return err
	}
	return advance(r.Draws, r.Thin, &chain.Trace)
}

// absorb replaces t by the next transition, but keeps its cost and its troubles, so that thinning
// hides none.
func (t *Transition) absorb(next Transition, stored bool) {
	next.Evaluations += t.Evaluations
	next.Saturated = next.Saturated || t.Saturated
	if t.Divergent {
		next.Divergent, next.DivergedAt = true, t.DivergedAt
	} else if stored {
		next.DivergedAt = slices.Clone(next.DivergedAt)
	}
	*t = next
}

func record(kernel Kernel, p *Point) []float64 {
	if recorder, ok := kernel.(Recorder); ok {
		return recorder.Record(p.X)
	}
	return p.X
}

// store appends a draw to a trace that will hold n of them.
func (r *runner) store(trace *Trace, n int, draw []float64, transition Transition) error {
	width, i := len(draw), len(trace.Transitions)
	if i == 0 {
		if len(r.Names) > 0 && len(r.Names) != width {
			return fault.Input("there are %d names for draws of %d values", len(r.Names), width)
		}
		if err := r.checkMemory(width); err != nil {
			return err
		}
		values := make([]float64, n*width)
		trace.Draws, trace.Transitions = make([][]float64, n), make([]Transition, 0, n)
		for k := range trace.Draws {
			trace.Draws[k] = values[k*width : (k+1)*width : (k+1)*width]
		}
	}
	if width != len(trace.Draws[0]) {
		return fault.Input("draw %d has %d values, and the first had %d", i+1, width, len(trace.Draws[0]))
	}
	copy(trace.Draws[i], draw)
	trace.Transitions = append(trace.Transitions, transition)
	return nil
}

func (r *runner) report() {
	if r.Progress == nil {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.done++
	r.Progress(r.done, r.Chains*(r.Warmup+r.Draws*r.Thin))
}
