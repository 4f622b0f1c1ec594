package mcmc

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/parallel"
)

// The kinds of error, for errors.Is. A cancelled run returns its context's error.
var (
	ErrInput = fault.ErrInput // a setting, start or target that cannot be used
	ErrLimit = fault.ErrLimit // work past a stated limit
)

// Sample runs chains of the method on the target. A panic in the target comes back as an error.
func Sample(ctx context.Context, targets Factory, method Method, settings Settings) (*Result, error) {
	if targets == nil || method == nil {
		return nil, fault.Input("mcmc: Sample needs a target and a method, and one of them is nil")
	}
	return Run(ctx, func(setup Setup) (Kernel, *Point, error) {
		target, err := targets(setup.Chain)
		if err != nil {
			return nil, nil, err
		}
		start, err := setup.Start(ctx, target)
		if err != nil {
			return nil, nil, err
		}
		kernel, err := method.NewKernel(target, setup.Warmup, setup.Rand)
		if recorder, ok := target.(Recorder); ok && err == nil {
			if _, records := kernel.(Recorder); !records {
				kernel = recording{kernel, recorder, target}
			}
		}
		return kernel, start, err
	}, settings)
}

// recording is a kernel whose draws are made by its target.
type recording struct {
	Kernel
	Recorder
	target Target
}

func (r recording) Step(ctx context.Context, p *Point) (Transition, error) {
	transition, err := r.Kernel.Step(ctx, p)
	constrain(r.target, transition.DivergedAt)
	return transition, err
}

// Run is like [Sample] for a kernel of the caller's own, such as a Gibbs sweep. It calls build once for
// each chain, in parallel, for a kernel and its first point. A draw is the point's X after a step,
// unless the kernel is a [Recorder].
func Run(ctx context.Context, build func(Setup) (Kernel, *Point, error), settings Settings) (*Result, error) {
	settings, err := settings.resolved()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r := runner{Settings: settings, build: build}
	setups, chains := settings.setups(), make([]Chain, settings.Chains)
	var (
		once    sync.Once
		failure error
	)
	err = parallel.For(ctx, settings.Threads, len(chains), func(_, i int) error {
		if err := r.runChain(ctx, setups[i], &chains[i]); err != nil {
			// The first failure cancels the other chains, whose errors then say nothing.
			once.Do(func() { failure = fmt.Errorf("mcmc: chain %d: %w", i+1, err) })
			stop()
		}
		return nil
	})
	if failure != nil {
		return nil, failure
	}
	if err != nil {
		return nil, err
	}
	return newResult(chains, settings)
}

// runner is what the chains of one run share.
type runner struct {
	Settings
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
