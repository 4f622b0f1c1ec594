package lgm_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/prior"
)

var briefEngines = []lgm.Engine{lgm.Auto{}, lgm.Mode{}, lgm.INLA{}, lgm.NUTS{Warmup: 30, Draws: 30}, lgm.Exact{Warmup: 30, Draws: 30}}

// crossed returns counts on two crossed factors.
func crossed(rows int) lgm.Model {
	rng := rand.New(rand.NewPCG(1, 2))
	a, b := generate(rows, func(int) int { return rng.IntN(rows / 20) }), generate(rows, func(int) int { return rng.IntN(12) })
	x := generate(rows, func(int) float64 { return rng.NormFloat64() })
	model := withIntercept(poissonCounts(rng, generate(rows, func(i int) float64 { return math.Sin(float64(a[i])) + 0.3*math.Cos(float64(b[i])) + 0.2*x[i] }), 1),
		lgm.Term{Name: "a", Field: gmrf.IID{}, Index: a}, lgm.Term{Name: "b", Field: gmrf.IID{}, Index: b})
	model.Fixed = append(model.Fixed, lgm.Covariate{Name: "x", Values: x})
	return model
}

func everything(t *testing.T, post *lgm.Posterior) string {
	return fmt.Sprint(orPanic(post.Summary(t.Context(), []float64{0.1, 0.5})), post.LogEvidence(), post.Account(), post.Warnings())
}

func TestThreadsChangeNoBit(t *testing.T) {
	same := func(model lgm.Model, engine lgm.Engine) {
		var first string
		for _, threads := range []int{1, 2, 8} {
			got := everything(t, orPanic(lgm.Fit(t.Context(), model, lgm.Options{Engine: engine, Threads: threads, Seed: 5})))
			if threads == 1 {
				first = got
			} else if got != first {
				t.Errorf("%s differs on %d threads", engine, threads)
			}
		}
	}
	for _, engine := range briefEngines {
		same(crossed(600), engine)
	}
	same(crossed(17000), lgm.INLA{}) // enough rows for the threads to share one evaluation
	if !testing.Short() {
		same(crossed(17000), lgm.Auto{})
		same(caseModel(t, "toenail"), lgm.Auto{})
		same(caseModel(t, "drivers"), lgm.Auto{})
	}
}

func TestConcurrentFitsAndPredictions(t *testing.T) {
	model, pristine := crossed(100), crossed(100)
	shared := orPanic(lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.INLA{}}))
	results := make([]string, 64)
	var group sync.WaitGroup
	for k := range results {
		group.Go(func() {
			own := orPanic(lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.INLA{}}))
			prediction := orPanic(shared.Predict(t.Context(), model, lgm.PredictOptions{}))
			results[k] = fmt.Sprint(own, orPanic(shared.Marginal("b[3]")).Mean(), orPanic(prediction.Summary(t.Context(), []float64{0.5})))
		})
	}
	group.Wait()
	if len(slices.Compact(results)) != 1 || !reflect.DeepEqual(model, pristine) {
		t.Error("the results differ, or the model was changed")
	}
}

func TestCancellationAtEveryStage(t *testing.T) {
	model, before := crossed(600), runtime.NumGoroutine()
	for _, engine := range briefEngines {
		calls := 0
		orPanic(lgm.Fit(t.Context(), model, lgm.Options{Engine: engine, Progress: func(lgm.Progress) { calls++ }}))
		for at := 1; at < calls; at += 1 + at/2 {
			ctx, cancel := context.WithCancel(t.Context())
			seen := 0
			_, err := lgm.Fit(ctx, model, lgm.Options{Engine: engine, Threads: 2, Progress: func(lgm.Progress) {
				if seen++; seen == at {
					cancel()
				}
			}})
			if cancel(); !errors.Is(err, context.Canceled) || seen > at+2 {
				t.Fatalf("%s, cancelled at step %d, went on to step %d and gave %v", engine, at, seen, err)
			}
		}
	}
	for tries := 0; runtime.NumGoroutine() > before; tries++ { // one that has finished its work may not have exited yet
		if time.Sleep(10 * time.Millisecond); tries == 500 {
			t.Fatalf("%d goroutines are left", runtime.NumGoroutine()-before)
		}
	}
}

func TestPanicsComeBackAsErrors(t *testing.T) {
	model := crossed(600)
	y := model.Likelihood.(likelihood.Poisson).Y
	var panicked *lgm.PanicError
	for _, engine := range briefEngines {
		if _, err := lgm.Fit(t.Context(), model, lgm.Options{Engine: engine, Threads: 2, Progress: func(p lgm.Progress) {
			if p.Done == 7 {
				panic("callback")
			}
		}}); !errors.As(err, &panicked) {
			t.Errorf("%s: a callback's panic gave %v", engine, err)
		}
		var searched sync.Map // holds a key once the mode is found, so that the panic comes in a worker
		own := model
		own.Likelihood = likelihood.Custom{Y: y, LogProb: func(_ int, y, eta float64, _ []float64) float64 {
			if _, ok := searched.Load(0); ok {
				panic("family")
			}
			return y*eta - math.Exp(eta)
		}}
		if _, err := lgm.Fit(t.Context(), own, lgm.Options{Engine: engine, Threads: 2, Progress: func(p lgm.Progress) {
			if p.Stage != "finding the mode" || engine == (lgm.Mode{}) {
				searched.Store(0, true)
			}
		}}); !errors.As(err, &panicked) || panicked.Value != "family" {
			t.Errorf("%s: a family's panic gave %v", engine, err)
		}
	}
}

// allocated returns the bytes that a call allocates, which bound its peak.
func allocated(call func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	call()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestLimitsRefuseBeforeAllocating(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	const rows, levels = 60_000, 15_000 // whose factor fills in to half a gigabyte
	factor := func(name string) lgm.Term {
		return lgm.Term{Name: name, Field: gmrf.IID{}, Index: generate(rows, func(int) int { return rng.IntN(levels) })}
	}
	for name, model := range map[string]lgm.Model{
		"fill":  withIntercept(likelihood.Poisson{Y: make([]float64, rows)}, factor("a"), factor("b"), factor("c")),
		"times": withIntercept(likelihood.Poisson{Y: []float64{1, 2, 3}}, lgm.Term{Name: "t", Field: gmrf.AR1{}, Values: []float64{1, 2, 1e12}}),
		"mesh": withIntercept(likelihood.Poisson{Y: []float64{1, 2, 3}}, lgm.Term{Name: "s", Points: []mesh.Point{{X: 0, Y: 0}, {X: 1, Y: 0}, {X: 0, Y: 1}},
			Field: gmrf.Matern{MeshOptions: mesh.Options{MaxEdge: 0.002}}}),
		"product": withIntercept(likelihood.Poisson{Y: []float64{1, 2}}, lgm.Term{Name: "t", Field: gmrf.AR1{}, Index: []int{0, 3000},
			Group: &lgm.Group{Field: gmrf.AR1{}, Index: []int{0, 3000}}}),
		"steps": withIntercept(likelihood.Poisson{Y: []float64{1, 2, 3}}, lgm.Term{Name: "t", Field: gmrf.AR1{}, Values: []float64{1, 2, 9e6}}),
	} {
		if name == "fill" && testing.Short() {
			continue
		}
		const limit = 128 << 20
		var err error
		bytes := allocated(func() { _, err = lgm.Fit(t.Context(), model, lgm.Options{MemoryLimit: limit}) })
		var over *lgm.LimitError
		if !errors.As(err, &over) || !errors.Is(err, lgm.ErrLimit) || over.Need <= over.Limit || bytes > 2*limit {
			t.Errorf("%s: after %.0f MB the error is %v", name, bytes/1e6, err)
		}
	}
}

func longSeries(steps int) lgm.Model {
	rng := rand.New(rand.NewPCG(5, 6))
	return withIntercept(poissonCounts(rng, generate(steps, func(i int) float64 { return math.Sin(float64(i)/7) + 0.3*rng.NormFloat64() }), 1),
		lgm.Term{Name: "t", Field: gmrf.AR1{}, Index: generate(steps, func(i int) int { return i })})
}

func replicatedWalk(steps int) lgm.Model {
	model := longSeries(steps)
	model.Terms = []lgm.Term{{Name: "t", Field: gmrf.RW1{}, Index: generate(steps, func(i int) int { return i % 20 }),
		Replicate: generate(steps, func(i int) string { return fmt.Sprint(i / 20) })}}
	return model
}

func TestMemoryIsLinearInSize(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
	for name, model := range map[string]func(int) lgm.Model{"ar1": longSeries, "replicated rw1": replicatedWalk} {
		var bytes []float64
		for _, steps := range []int{5000, 50_000} {
			model := model(steps)
			bytes = append(bytes, allocated(func() { orPanic(lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.INLA{}, Threads: 1})) }))
		}
		if bytes[1] > 13*bytes[0] {
			t.Errorf("%s: ten times the size takes %.1f times the memory", name, bytes[1]/bytes[0])
		}
	}
}

func BenchmarkScale(b *testing.B) {
	for _, c := range []struct {
		name  string
		model func(int) lgm.Model
		sizes []int
	}{{"ar1", longSeries, []int{50_000, 500_000}}, {"replicated", replicatedWalk, []int{10_000, 100_000}}} {
		for _, size := range c.sizes {
			b.Run(fmt.Sprint(c.name, "/", size), func(b *testing.B) {
				model := c.model(size)
				b.ReportAllocs()
				for b.Loop() {
					orPanic(lgm.Fit(b.Context(), model, lgm.Options{Threads: 1}))
				}
			})
		}
	}
}

func TestWarmupTakesNoMemory(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
	model := caseModel(t, "eight-schools")
	for _, engine := range []func(int) lgm.Engine{
		func(warmup int) lgm.Engine { return lgm.NUTS{Chains: 1, Warmup: warmup, Draws: 100} },
		func(warmup int) lgm.Engine { return lgm.Exact{Chains: 1, Warmup: warmup, Draws: 100} },
	} {
		bytes := func(warmup int) float64 {
			return allocated(func() { orPanic(lgm.Fit(t.Context(), model, lgm.Options{Engine: engine(warmup), Threads: 1})) })
		}
		if short, long := bytes(1000), bytes(100_000); long > short+256<<10 {
			t.Errorf("%s allocates %v bytes in a short warm-up and %v in a long one", engine(0), short, long)
		}
	}
}

func TestManySmallFitsLeaveTheHeapFlat(t *testing.T) {
	fits := 15_000
	if testing.Short() {
		fits = 300
	}
	var heap []uint64
	failures := 0
	for k := range fits {
		y := []float64{float64(k % 3), 0, float64(k % 5), float64(k%7 - 1)} // some all zero, some negative
		if _, err := lgm.Fit(t.Context(), withIntercept(likelihood.Poisson{Y: y}, lgm.Term{Name: "g", Field: gmrf.IID{}, Index: []int{0, 0, 1, 1}}),
			lgm.Options{Engine: lgm.INLA{}}); errors.Is(err, lgm.ErrInput) {
			failures++
		} else if err != nil {
			t.Fatal(err)
		}
		if k == fits/10 || k == fits-1 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heap = append(heap, stats.HeapAlloc)
		}
	}
	if failures != (fits+6)/7 || heap[1] > heap[0]+256<<10 {
		t.Errorf("%d fits failed, and the heap went from %d to %d bytes", failures, heap[0], heap[1])
	}
}

func TestRefitStartsFromTheEarlierPosterior(t *testing.T) {
	newer := longSeries(1000)
	older, y := longSeries(1000), newer.Likelihood.(likelihood.Poisson).Y
	older.Likelihood, older.Terms[0].Index = likelihood.Poisson{Y: y[:950]}, newer.Terms[0].Index[:950]
	fit := func(start *lgm.Posterior) (post *lgm.Posterior, evaluations int) {
		return orPanic(lgm.Fit(t.Context(), newer, lgm.Options{Start: start, Progress: func(lgm.Progress) { evaluations++ }})), evaluations
	}
	cold, coldEvaluations := fit(nil)
	warm, warmEvaluations := fit(orPanic(lgm.Fit(t.Context(), older, lgm.Options{})))
	if warmEvaluations >= coldEvaluations {
		t.Errorf("the refit took %d evaluations, and the cold fit %d", warmEvaluations, coldEvaluations)
	}
	t.Log(warmEvaluations, coldEvaluations)
	for _, name := range []string{"t.sd", "t.rho", "(Intercept)", "t[990]"} {
		for _, p := range []float64{0.025, 0.5, 0.975} {
			requireNear(t, name, orPanic(warm.Marginal(name)).CDF(orPanic(cold.Marginal(name)).Quantile(p)), p, 0.01)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	model := withIntercept(likelihood.Gaussian{Y: []float64{1, 2}, SD: prior.Fixed(1)})
	for _, options := range []lgm.Options{
		{Threads: -1}, {MemoryLimit: -1}, {Engine: lgm.Auto{Tolerance: 2}}, {Engine: lgm.Auto{Budget: math.NaN()}},
		{Engine: lgm.NUTS{Draws: -1}}, {Engine: lgm.Exact{TargetAccept: 1}},
	} {
		if _, err := lgm.Fit(t.Context(), model, options); !errors.Is(err, lgm.ErrInput) {
			t.Errorf("%+v gave %v", options, err)
		}
	}
}
