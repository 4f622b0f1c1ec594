package parallel

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/latentgo/latent/internal/fault"
)

// loop is a number of tasks in progress.
type loop struct {
	ctx    context.Context
	task   func(worker, i int) error
	queues []queue

	workers, joined int // under the team's mutex
	left            atomic.Int64
	finished        chan struct{} // if there are several workers, closed when no task is left
	// The owner sets handOver before it sleeps, and so does a helper that finishes the loop. The second to come finds it set.
	handOver atomic.Bool

	mutex    sync.Mutex
	err      error
	failedAt int
}

// queue is a run of tasks. A worker empties its own before it turns to the others. So from loop to loop it meets the same
// part of the data, which is still in its cache.
type queue struct {
	next atomic.Int64
	end  int
	_    [112]byte // keeps two queues off one cache line
}

func newLoop(ctx context.Context, n, queues int, task func(worker, i int) error) *loop {
	l := &loop{ctx: ctx, task: task, queues: make([]queue, queues), failedAt: n}
	l.left.Store(int64(n))
	for k := range l.queues {
		l.queues[k].next.Store(int64(k * n / queues))
		l.queues[k].end = (k + 1) * n / queues
	}
	return l
}

// work takes tasks until there are no more, and reports whether it finished the last.
func (l *loop) work(worker int) (last bool) {
	var settled int64
	for k := range l.queues {
		q := &l.queues[(worker+k)%len(l.queues)]
		for i := int(q.next.Add(1)) - 1; i < q.end; i = int(q.next.Add(1)) - 1 {
			settled++
			if err := l.attempt(worker, i); err != nil {
				settled += max(int64(q.end)-q.next.Swap(int64(q.end)), 0)
				l.fail(i, err)
			}
		}
	}
	if last = settled > 0 && l.left.Add(-settled) == 0; last && l.finished != nil {
		close(l.finished)
	}
	return last
}

func (l *loop) attempt(worker, i int) (err error) {
	defer fault.Recover(&err)
	if err := l.ctx.Err(); err != nil {
		return err
	}
	return l.task(worker, i)
}

func (l *loop) fail(i int, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if i < l.failedAt {
		l.err, l.failedAt = err, i
	}
}
