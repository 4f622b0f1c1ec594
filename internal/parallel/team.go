package parallel

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Team is a number of threads that several loops share, side by side or one within another. A member that runs out of
// tasks in one loop joins any other, so the last task of an outer loop gets all threads for its inner ones.
//
// Waking a thread takes as long as many a loop does. So a member without work keeps looking for a moment before its
// goroutine ends. A nil Team is one thread.
type Team struct {
	size      int
	hasty     atomic.Bool  // members without work leave at once
	vacancies atomic.Int32 // goroutines that may still be started
	seats     atomic.Int32 // free, in all open loops

	mutex sync.Mutex
	open  []*loop
}

const (
	pollsPerRound = 2000 // about a microsecond, after which other goroutines get a turn
	helperRounds  = 600
	waiterRounds  = 200
)

// NewTeam returns a team of that many threads, counting the caller's; zero means GOMAXPROCS.
func NewTeam(threads int) *Team {
	if threads = Workers(threads, math.MaxInt32); threads == 1 {
		return nil
	}
	t := &Team{size: threads}
	t.vacancies.Store(int32(threads - 1))
	return t
}

type teamKey struct{}

// WithTeam returns a context that carries a team of that many threads, and a function that waits for its goroutines to end.
func WithTeam(ctx context.Context, threads int) (_ context.Context, dismiss func()) {
	t := NewTeam(threads)
	return context.WithValue(ctx, teamKey{}, t), t.dismiss
}

// dismiss follows the last loop.
func (t *Team) dismiss() {
	if t == nil {
		return
	}
	t.hasty.Store(true)
	for int(t.vacancies.Load()) < t.size-1 {
		runtime.Gosched()
	}
}

// TeamOf returns the team that ctx carries, if any.
func TeamOf(ctx context.Context) *Team {
	t, _ := ctx.Value(teamKey{}).(*Team)
	return t
}

// Join returns the team of ctx or, if it has none or a larger one, t and a context that carries it. One thread joins no team.
func (t *Team) Join(ctx context.Context) (context.Context, *Team) {
	if t == nil {
		return ctx, nil
	}
	if outer := TeamOf(ctx); outer != nil && outer.size <= t.size {
		return ctx, outer
	}
	return context.WithValue(ctx, teamKey{}, t), t
}

// Size returns the number of threads.
func (t *Team) Size() int {
	if t == nil {
		return 1
	}
	return t.size
}

// Worth is like the function of that name: it returns the team, or one thread for tasks too short to share.
func (t *Team) Worth(size int) *Team {
	if Worth(t.Size(), size) == 1 {
		return nil
	}
	return t
}

// run works on a loop, and offers its other seats to the team.
func (t *Team) run(l *loop, workers int) error {
	l.workers, l.joined, l.finished = workers, 1, make(chan struct{})
	t.mutex.Lock()
	t.open = append(t.open, l)
	t.seats.Add(int32(workers - 1))
	t.mutex.Unlock()
	t.recruit()
	l.work(0)
	t.mutex.Lock()
	t.close(l)
	t.mutex.Unlock()
	if !poll(waiterRounds, func() bool { return l.left.Load() == 0 }) && !l.handOver.Swap(true) {
		// Another may work in its place. It gets that of the member who finishes the loop.
		t.vacancies.Add(1)
		t.recruit()
		<-l.finished
	}
	return l.err
}

// recruit starts goroutines for the free seats, as far as there are vacancies.
func (t *Team) recruit() {
	for seats := t.seats.Load(); seats > 0 && t.claim(); seats-- {
		go t.help()
	}
}

// claim takes a vacancy, and reports whether there was one.
func (t *Team) claim() bool {
	for {
		vacancies := t.vacancies.Load()
		if vacancies <= 0 {
			return false
		}
		if t.vacancies.CompareAndSwap(vacancies, vacancies-1) {
			return true
		}
	}
}

// close takes a loop's free seats back. The caller holds the mutex.
func (t *Team) close(l *loop) {
	if at := slices.Index(t.open, l); at >= 0 {
		t.open = slices.Delete(t.open, at, at+1)
		t.seats.Add(int32(l.joined - l.workers))
	}
}

// help works on open loops, until there has been none for a while or it finishes one whose owner needs its place.
func (t *Team) help() {
	for wanted := func() bool { return t.seats.Load() > 0 }; ; {
		found := poll(helperRounds, func() bool { return wanted() || t.hasty.Load() }) && !t.hasty.Load()
		if !found {
			// A loop that opened just now has seen no vacancy, and counts on this member.
			if t.vacancies.Add(1); !wanted() || !t.claim() {
				return
			}
		}
		if l, worker := t.sit(); l != nil && l.work(worker) && l.handOver.Swap(true) {
			return
		}
	}
}

// sit takes a seat in the oldest open loop, whose tasks are the largest.
func (t *Team) sit() (l *loop, worker int) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if len(t.open) == 0 {
		return nil, 0
	}
	l, worker = t.open[0], t.open[0].joined
	t.seats.Add(-1)
	if l.joined++; l.joined == l.workers {
		t.close(l)
	}
	return l, worker
}

// poll reports whether a condition comes true within so many rounds.
func poll(rounds int, condition func() bool) bool {
	for range rounds {
		for range pollsPerRound {
			if condition() {
				return true
			}
		}
		runtime.Gosched()
	}
	return condition()
}
