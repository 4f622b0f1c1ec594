package lgm_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
)

func countTo(n int, drawn *int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for *drawn = 0; *drawn < n && yield(*drawn); *drawn++ {
		}
	}
}

// smallCounts is a model of 12 counts. Some are degenerate, and every tenth is invalid.
func smallCounts(k int) lgm.Model {
	rng := rand.New(rand.NewPCG(1, uint64(k)))
	y, group := make([]float64, 12), make([]int, 12)
	for i := range y {
		y[i], group[i] = float64(rng.IntN(1+k%7)), i%(1+k%4)
	}
	if k%10 == 9 {
		y[0] = -1
	}
	return lgm.Model{Likelihood: likelihood.Poisson{Y: y}, Fixed: []lgm.Covariate{lgm.Intercept()},
		Terms: []lgm.Term{{Name: "g", Field: gmrf.IID{}, Index: group}}}
}

func TestBatchKeepsOrderAndIsolatesFailures(t *testing.T) {
	const threads = 3
	var drawn, next int
	job := func(_ context.Context, k int, options lgm.Options) (int, error) {
		for range k % 5 {
			runtime.Gosched()
		}
		if k%7 == 0 {
			panic("a fault of the caller's")
		}
		return k * options.Threads, nil
	}
	for outcome := range lgm.Batch(t.Context(), countTo(500, &drawn), lgm.Options{Threads: threads}, job) {
		if outcome.Input != next || (outcome.Err != nil) != (next%7 == 0) || outcome.Err == nil && outcome.Output != next {
			t.Fatalf("outcome %d is %+v", next, outcome)
		}
		if next++; drawn-next > 8*threads {
			t.Fatalf("%d inputs were drawn for %d outcomes", drawn, next)
		}
	}
	if next != 500 {
		t.Errorf("got %d outcomes", next)
	}
}

func TestBatchStopsItsJobs(t *testing.T) {
	for _, byContext := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		var running atomic.Int64
		job := func(ctx context.Context, k int, _ lgm.Options) (int, error) {
			running.Add(1)
			defer running.Add(-1)
			if k > 0 {
				<-ctx.Done()
			}
			return k, nil
		}
		var errs []error
		for outcome := range lgm.Batch(ctx, countTo(math.MaxInt, new(int)), lgm.Options{Threads: 4}, job) {
			if errs = append(errs, outcome.Err); !byContext {
				break
			}
			cancel()
		}
		if cancel(); running.Load() != 0 || errs[0] != nil || byContext && !slices.Equal(errs[1:], []error{context.Canceled}) {
			t.Errorf("%d jobs still run, and the errors were %v", running.Load(), errs)
		}
	}
}

func TestFitAllGivesWhatFitGives(t *testing.T) {
	var models []lgm.Model
	for k := range 20 {
		models = append(models, smallCounts(k))
	}
	options, k := lgm.Options{Engine: lgm.INLA{}, Threads: 4}, 0
	for got, err := range lgm.FitAll(t.Context(), slices.Values(models), options) {
		if k%10 == 9 != errors.Is(err, lgm.ErrInput) || k%10 != 9 && err != nil {
			t.Errorf("model %d: %v", k, err)
		} else if want, _ := lgm.Fit(t.Context(), models[k], options); err == nil && got.LogEvidence() != want.LogEvidence() {
			t.Errorf("model %d has the evidence %v, and %v on its own", k, got.LogEvidence(), want.LogEvidence())
		}
		k++
	}
}

// BenchmarkBatchHeap runs 15,000 small fits, and reports the live heap early and at the end.
func BenchmarkBatchHeap(b *testing.B) {
	const fits = 15_000
	job := func(ctx context.Context, k int, options lgm.Options) (*lgm.Posterior, error) {
		return lgm.Fit(ctx, smallCounts(k), options)
	}
	for b.Loop() {
		for outcome := range lgm.Batch(b.Context(), countTo(fits, new(int)), lgm.Options{Engine: lgm.INLA{}}, job) {
			k := outcome.Input
			if (outcome.Err != nil) != (k%10 == 9) {
				b.Errorf("model %d: %v", k, outcome.Err)
			}
			if k == fits/10 || k == fits-100 {
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.HeapAlloc)/1e6, fmt.Sprintf("MB-after-%d", k))
			}
		}
	}
}

func ExampleFitAll() {
	var models []lgm.Model
	for _, counts := range [][]float64{{9, 12, 10, 9}, {3, -1, 2, 4}, {48, 55, 50, 47}} {
		models = append(models, lgm.Model{Likelihood: likelihood.Poisson{Y: counts}, Fixed: []lgm.Covariate{lgm.Intercept()}})
	}
	for posterior, err := range lgm.FitAll(context.Background(), slices.Values(models), lgm.Options{}) {
		if err != nil {
			fmt.Println("bad input:", errors.Is(err, lgm.ErrInput))
			continue
		}
		logRate, _ := posterior.Marginal("(Intercept)")
		fmt.Printf("rate %.0f\n", math.Exp(logRate.Quantile(0.5)))
	}
	// Output:
	// rate 10
	// bad input: true
	// rate 50
}
