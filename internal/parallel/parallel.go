// Package parallel runs numbered tasks on a bounded number of goroutines.
package parallel

import (
	"context"
	"runtime"
)

// Workers returns how many goroutines For uses for n tasks. Threads of zero or less mean GOMAXPROCS.
func Workers(threads, n int) int {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return max(1, min(threads, n))
}

// Worth returns the threads for tasks that pass once over so many rows or nodes: one, if waking another takes longer.
func Worth(threads, size int) int {
	if size < VectorGrain {
		return 1
	}
	return threads
}

// For calls task(worker, i) for each i below n, with worker below Workers(threads, n), and returns when all
// calls have. No task starts after one has failed or ctx is done. A panic counts as a failure.
// Of several errors it returns that of the lowest i, so the outcome does not depend on the scheduling.
// If ctx carries a Team, only its free members help.
func For(ctx context.Context, threads, n int, task func(worker, i int) error) error {
	workers := Workers(threads, n)
	l := newLoop(ctx, n, 1, task)
	if workers == 1 {
		l.work(0)
		return l.err
	}
	team := TeamOf(ctx)
	if team == nil {
		team = NewTeam(workers)
		team.hasty.Store(true)
		defer team.dismiss()
	}
	return team.run(l, workers)
}

// Do runs the tasks side by side, like For.
func Do(ctx context.Context, threads int, tasks ...func() error) error {
	return For(ctx, threads, len(tasks), func(_, i int) error { return tasks[i]() })
}
