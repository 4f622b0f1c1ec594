package predict

import (
	"cmp"
	"context"
	"slices"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/laplace"
	"github.com/latentgo/latent/internal/parallel"
)

// revisit brings an evaluator back to each of the components, and calls visit there: for the first alone, and for the others
// concurrently. The functions that it returns, unless they are nil, run one at a time in the components' order.
func (f Fit) revisit(ctx context.Context, components []engine.Component, visit func(k int, a laplace.Approximation) (func(), error)) error {
	ctx, dismiss := parallel.WithTeam(ctx, f.Threads)
	defer dismiss()
	evaluators := make([]*laplace.Evaluator, engine.NewJob(f.System, f.Config).Workers())
	var start *laplace.State // for components that have none
	for first, count := 0, 1; first < len(components); first, count = first+count, 2*len(evaluators) {
		folds := make([]func(), min(count, len(components)-first))
		err := parallel.For(ctx, len(evaluators), len(folds), func(worker, i int) (err error) {
			if evaluators[worker] == nil {
				evaluators[worker] = engine.NewEvaluator(f.System)
				evaluators[worker].SetThreads(f.Threads)
			}
			e := evaluators[worker]
			if err = evaluate(ctx, e, &components[first+i], start); err != nil {
				return err
			}
			if first == 0 && components[0].State == nil {
				start = e.State()
			}
			folds[i], err = visit(first+i, e.Approximation())
			return err
		})
		if err != nil {
			return err
		}
		for _, fold := range folds {
			if err := ctx.Err(); err != nil {
				return err
			} else if fold != nil {
				fold()
			}
		}
	}
	return nil
}

// points returns points of the hyperparameters at which to revisit: the result's components, or a few that stand for them,
// or else about count from its sample.
func (f Fit) points(ctx context.Context, few bool, count int) (points []engine.Component, _ error) {
	switch {
	case f.gaussian() && few:
		return f.thin(f.Result.Components), nil
	case f.gaussian():
		return f.Result.Components, nil
	case f.System.Hypers.Dim() == 0:
		return []engine.Component{{Weight: 1}}, nil
	}
	sample := f.sampleHypers(2000)
	chosen, err := sample.Represent(ctx, count)
	for _, p := range chosen {
		points = append(points, engine.Component{Free: p.X, Weight: p.Weight})
	}
	return points, err
}

// sampleHypers returns that many equally weighted points of the free hyperparameters.
func (f Fit) sampleHypers(count int) ccd.Sample {
	r, dim := f.Result, f.System.Hypers.Dim()
	sample := ccd.Sample{Dim: dim, Weight: slices.Repeat([]float64{1 / float64(count)}, count)}
	switch {
	case r.Chains != nil:
		length := len(r.Chains.Chains[0].Draws)
		for k := range count {
			i := k * length * len(r.Chains.Chains) / count
			sample.X = append(sample.X, r.Chains.Chains[i/length].Draws[i%length][:dim]...)
		}
	case r.Integral != nil:
		for _, i := range apportion(r.Integral.Sample.Weight, count, 0.5) {
			sample.X = append(sample.X, r.Integral.Sample.At(i)[:dim]...)
		}
	default:
		sample.X = slices.Repeat(r.Components[0].Free, count)
	}
	return sample
}

// evaluate takes the approximation that the component had or, if it had none, the best one that works.
func evaluate(ctx context.Context, e *laplace.Evaluator, c *engine.Component, start *laplace.State) error {
	gradient := make([]float64, len(c.Free))
	if c.State == nil || c.State.Propagated() {
		e.Restart(cmp.Or(c.State, start))
		if _, err := e.Propagate(ctx, c.Free, gradient); err == nil || engine.Fatal(ctx, err) {
			return err
		}
	}
	e.Restart(c.State)
	_, err := e.Laplace(ctx, c.Free, gradient)
	return err
}
