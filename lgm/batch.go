package lgm

import (
	"context"
	"iter"
	"math"
	"sync"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/parallel"
)

// lookahead is how many jobs for each worker may be under way or wait to be yielded. It lets the other workers go
// on during a slow fit, and bounds the memory that finished results hold.
const lookahead = 8

// Outcome is the result of one job of a batch.
type Outcome[In, Out any] struct {
	Input  In
	Output Out
	Err    error
}

// FitAll fits each model, as [Batch] runs its jobs, and yields the posteriors in the order of the models.
// A fit that fails yields its error, and the others go on.
func FitAll(ctx context.Context, models iter.Seq[Model], options Options) iter.Seq2[*Posterior, error] {
	return func(yield func(*Posterior, error) bool) {
		for outcome := range Batch(ctx, models, options, Fit) {
			if !yield(outcome.Output, outcome.Err) {
				return
			}
		}
	}
}

// Batch runs job for each input on a pool of options.Threads workers, and yields the outcomes in the order of the
// inputs. A job builds a model, fits it with the options that it is given, and returns what is to be kept, such as a
// forecast. Those options are for one thread and without Progress, so each result is that of a fit on its own, and
// the memory limit and the work budget hold for each fit.
//
// Inputs are drawn only a few ahead of the outcomes, so memory does not grow with their number. An error or a panic
// ends only its own job. Once ctx is done, the next outcome has its error and is the last. When the loop ends or
// breaks, every job has returned.
func Batch[In, Out any](ctx context.Context, inputs iter.Seq[In], options Options, job func(context.Context, In, Options) (Out, error)) iter.Seq[Outcome[In, Out]] {
	workers := parallel.Workers(options.Threads, math.MaxInt16)
	options.Threads, options.Progress = 1, nil
	type task struct {
		Outcome[In, Out]
		done chan struct{}
	}
	return func(yield func(Outcome[In, Out]) bool) {
		ctx, cancel := context.WithCancel(ctx)
		waiting := make(chan *task, lookahead*workers)
		var pool sync.WaitGroup
		defer pool.Wait()
		defer close(waiting)
		defer cancel()
		attempt := func(t *task) {
			defer close(t.done)
			defer fault.Recover(&t.Err)
			if t.Err = ctx.Err(); t.Err == nil {
				t.Output, t.Err = job(ctx, t.Input, options)
			}
		}
		for range workers {
			pool.Go(func() {
				for t := range waiting {
					attempt(t)
				}
			})
		}

		var queue []*task
		// drain yields the outcomes that are ready, and waits for more until at most keep tasks are left.
		drain := func(keep int) bool {
			for len(queue) > keep || len(queue) > 0 && isClosed(queue[0].done) {
				first := queue[0]
				queue[0], queue = nil, queue[1:]
				<-first.done
				if err := ctx.Err(); err != nil {
					yield(Outcome[In, Out]{Input: first.Input, Err: err})
					return false
				}
				if !yield(first.Outcome) {
					return false
				}
			}
			return true
		}
		for input := range inputs {
			t := &task{Outcome[In, Out]{Input: input}, make(chan struct{})}
			queue = append(queue, t)
			if waiting <- t; !drain(cap(waiting) - 1) {
				return
			}
		}
		drain(0)
	}
}

func isClosed(done chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
