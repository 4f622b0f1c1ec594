// Package parallel runs numbered tasks on a bounded number of goroutines.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/latentgo/latent/internal/fault"
)

// Workers returns how many goroutines For uses for n tasks. Threads of zero or less mean GOMAXPROCS.
func Workers(threads, n int) int {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return max(1, min(threads, n))
}

// For calls task(worker, i) for each i below n, with worker below Workers(threads, n), and returns when all
// calls have. No task starts after one has failed or ctx is done. A panic counts as a failure.
// Of several errors it returns that of the lowest i, so the outcome does not depend on the scheduling.
func For(ctx context.Context, threads, n int, task func(worker, i int) error) error {
	var (
		next     atomic.Int64
		mutex    sync.Mutex
		first    error
		failedAt = n
	)
	attempt := func(worker, i int) (err error) {
		defer fault.Recover(&err)
		if err := ctx.Err(); err != nil {
			return err
		}
		return task(worker, i)
	}
	work := func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if err := attempt(worker, i); err != nil {
				next.Store(int64(n))
				mutex.Lock()
				if i < failedAt {
					first, failedAt = err, i
				}
				mutex.Unlock()
			}
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < Workers(threads, n); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
	return first
}
