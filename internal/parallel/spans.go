package parallel

import "context"

// The functions here are for arithmetic that is too brief to cancel. Their tasks get their data through arg and not through
// a closure, so that on one thread nothing is allocated. A task's panic reaches the caller.

// Each calls task(arg, worker, i) for each i below n, with worker below both n and the team's size.
func Each[T any](t *Team, n int, arg T, task func(arg T, worker, i int)) {
	if t == nil || n < 2 {
		for i := range n {
			task(arg, 0, i)
		}
		return
	}
	share(t, n, arg, task)
}

func share[T any](t *Team, n int, arg T, task func(arg T, worker, i int)) {
	workers := min(t.size, n)
	l := newLoop(context.Background(), n, workers, func(worker, i int) error {
		task(arg, worker, i)
		return nil
	})
	if err := t.run(l, workers); err != nil {
		panic(err)
	}
}

// Chunks calls chunk(arg, worker, first, last) for n items, size at a time.
func Chunks[T any](t *Team, n, size int, arg T, chunk func(arg T, worker, first, last int)) {
	const leastPerTask = 4 // chunks
	if t == nil || n < 2*leastPerTask*size {
		for first := 0; first < n; first += size {
			chunk(arg, 0, first, min(first+size, n))
		}
		return
	}
	shareChunks(t, n, size, size*max(leastPerTask, n/size/(maxSpans*t.size)), arg, chunk)
}

func shareChunks[T any](t *Team, n, size, perTask int, arg T, chunk func(arg T, worker, first, last int)) {
	share(t, (n+perTask-1)/perTask, arg, func(arg T, worker, task int) {
		for first := task * perTask; first < min((task+1)*perTask, n); first += size {
			chunk(arg, worker, first, min(first+size, n))
		}
	})
}

// Both calls two functions side by side.
func Both[T any](t *Team, arg T, first, second func(arg T)) {
	if t == nil {
		first(arg)
		second(arg)
		return
	}
	shareBoth(t, arg, [2]func(T){first, second})
}

func shareBoth[T any](t *Team, arg T, tasks [2]func(T)) {
	share(t, len(tasks), arg, func(arg T, _, i int) { tasks[i](arg) })
}

const (
	maxSpans = 16
	// VectorGrain is the least number of elements of plain vector arithmetic that repays a span.
	VectorGrain = 8192
	alignment   = 64 // keeps the ends of spans off each other's cache lines
)

// spanLength divides n items into spans of at least grain, whatever the threads.
func spanLength(n, grain int) int {
	spans := min(max(n/grain, 1), maxSpans)
	if spans > 2 {
		spans &^= 1
	}
	return (n/spans/alignment + 1) * alignment
}

// Sum adds up span(arg, first, last) over spans that cover n items, with about grain or more in each. The result does not
// depend on the team.
func Sum[T any](t *Team, n, grain int, arg T, span func(arg T, first, last int) float64) (sum float64) {
	if n < 2*grain {
		return span(arg, 0, n)
	}
	length := spanLength(n, grain)
	if t == nil {
		for first := 0; first < n; first += length {
			sum += span(arg, first, min(first+length, n))
		}
		return sum
	}
	for _, part := range shareSpans(t, n, length, arg, span) {
		sum += part
	}
	return sum
}

func shareSpans[T any](t *Team, n, length int, arg T, span func(arg T, first, last int) float64) []float64 {
	parts := make([]float64, (n+length-1)/length)
	share(t, len(parts), arg, func(arg T, _, i int) { parts[i] = span(arg, i*length, min((i+1)*length, n)) })
	return parts
}

// Split is like Sum for spans that are independent of each other and return nothing.
func Split[T any](t *Team, n, grain int, arg T, span func(arg T, first, last int)) {
	if t == nil || n < 2*grain {
		span(arg, 0, n)
		return
	}
	shareSpans(t, n, spanLength(n, grain), arg, func(arg T, first, last int) float64 {
		span(arg, first, last)
		return 0
	})
}
