package mcmc

import (
	"context"
	"fmt"
	"sync"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/parallel"
)

// The kinds of error, for errors.Is. They are those of package lgm, whose LimitError and PanicError hold here too.
// A cancelled run returns its context's error.
var (
	ErrInput = fault.ErrInput // an option, start or target that cannot be used
	ErrLimit = fault.ErrLimit // work past a stated limit
)

// Sample runs chains of the method on the target. A panic in the target comes back as an error.
func Sample(ctx context.Context, targets Factory, method Method, options Options) (*Result, error) {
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
	}, options)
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
func Run(ctx context.Context, build func(Setup) (Kernel, *Point, error), options Options) (*Result, error) {
	options, err := options.resolved()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r := runner{Options: options, build: build}
	setups, chains := options.setups(), make([]Chain, options.Chains)
	var (
		once    sync.Once
		failure error
	)
	err = parallel.For(ctx, options.Threads, len(chains), func(_, i int) error {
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
	return newResult(chains, options)
}
