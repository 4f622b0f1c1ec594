package parallel

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/latentgo/latent/internal/fault"
)

func TestNestedLoopsKeepToTheTeam(t *testing.T) {
	for _, threads := range []int{1, 2, 3, 8} {
		ctx, dismiss := WithTeam(t.Context(), threads)
		var done [7][50]int
		outer := make([]atomic.Int32, threads)
		err := For(ctx, threads, len(done), func(worker, i int) error {
			defer outer[worker].Add(-1)
			if outer[worker].Add(1) != 1 {
				return errors.New("two tasks have the same worker")
			}
			perWorker := make([]int, threads) // the race detector sees a worker that is shared
			Each(TeamOf(ctx), len(done[i]), i, func(i, worker, j int) {
				perWorker[worker]++
				done[i][j]++
			})
			return nil
		})
		if dismiss(); err != nil {
			t.Fatal(err)
		}
		for _, counts := range done {
			if slices.Min(counts[:]) != 1 || slices.Max(counts[:]) != 1 {
				t.Fatalf("on %d threads the tasks ran %v times", threads, counts)
			}
		}
	}
}

// The inner tasks wait for each other, so the test ends only if the idle member joins them.
func TestTheLastTaskGetsAllThreads(t *testing.T) {
	ctx, dismiss := WithTeam(t.Context(), 2)
	defer dismiss()
	for range 50 {
		meeting := make(chan struct{})
		err := Do(ctx, 2, func() error { return nil }, func() error {
			Both(TeamOf(ctx), meeting, func(c chan struct{}) { c <- struct{}{} }, func(c chan struct{}) { <-c })
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheFirstFailureIsReturned(t *testing.T) {
	for range 200 {
		err := For(t.Context(), 4, 40, func(_, i int) error {
			if i >= 11 {
				return fmt.Errorf("task %d", i)
			}
			return nil
		})
		if err == nil || err.Error() != "task 11" {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := For(ctx, 4, 40, func(_, _ int) error { panic("started") }); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	err := Do(t.Context(), 1, func() error {
		Each(NewTeam(3), 9, 5, func(bad, _, i int) {
			if i == bad {
				panic("inner")
			}
		})
		return nil
	})
	if panicked := (*fault.PanicError)(nil); !errors.As(err, &panicked) || panicked.Value != "inner" {
		t.Error(err)
	}
}

func TestVectorsDoNotDependOnTheTeam(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{0, 1, 4*VectorGrain - 1, 4 * VectorGrain, 100_003} {
		x, order, want := make([]float64, n), make([]int32, n), 0.0
		for i, at := range rng.Perm(n) {
			x[i], order[i] = rng.NormFloat64(), int32(at)
			want += x[i] * x[i]
		}
		var alone *Team
		for _, team := range []*Team{alone, NewTeam(2), NewTeam(5)} {
			if got := team.Dot(x, x); got != alone.Dot(x, x) || got < want*(1-1e-12) || got > want*(1+1e-12) {
				t.Errorf("%d elements on %d threads: Dot is %v, not %v", n, team.Size(), got, want)
			}
			shuffled, back := make([]float64, n), team.Clone(x)
			team.Gather(shuffled, x, order)
			team.Clear(back)
			team.Scatter(back, shuffled, order)
			team.Axpy(-1, x, back)
			Chunks(team, n, 256, back, func(back []float64, _, first, last int) {
				for i := first; i < last; i++ {
					back[i]++
				}
			})
			if slices.ContainsFunc(back, func(v float64) bool { return v != 1 }) {
				t.Errorf("%d elements on %d threads: some were missed or taken twice", n, team.Size())
			}
		}
	}
}

// A member that waits for the end of its loop lends its place, and must not work again beside the one that took it.
func TestALentPlaceIsNotFilledTwice(t *testing.T) {
	const threads = 3
	ctx, dismiss := WithTeam(t.Context(), threads)
	defer dismiss()
	var working, excess atomic.Int32
	err := For(ctx, 2, 60, func(_, outer int) error {
		return For(ctx, threads, 2+outer%4, func(_, i int) error {
			if working.Add(1) > threads {
				excess.Add(1)
			}
			time.Sleep(time.Duration(1+3*(i%2)) * time.Millisecond)
			working.Add(-1)
			return nil
		})
	})
	if err != nil || excess.Load() > 0 {
		t.Errorf("%d tasks started while %d were at work; error %v", excess.Load(), threads, err)
	}
}
