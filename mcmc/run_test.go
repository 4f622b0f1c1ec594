package mcmc_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/latentgo/latent/internal/invariance"
	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/nuts"
)

var gaussian = invariance.Spiked(2, 1).Target

func TestSameDrawsOnAnyThreads(t *testing.T) {
	run := func(seed uint64, threads int) *mcmc.Result {
		return sample(t, invariance.Mixed().Target, nuts.Method{}, mcmc.Options{Warmup: 100, Draws: 50, Seed: seed, Threads: threads})
	}
	want := run(1, 1)
	if len(want.Chains) != 4 || want.Chains[0].Warmup != nil || reflect.DeepEqual(want.Chains[0], want.Chains[1]) {
		t.Errorf("want four different chains without their warm-up")
	}
	if !reflect.DeepEqual(want, run(1, 2)) || !reflect.DeepEqual(want, run(1, 8)) || reflect.DeepEqual(want, run(2, 1)) {
		t.Error("the draws must follow the seed, and only the seed")
	}
}

// counter adds one at each step, diverges at 5, and records its position twice.
type counter struct{}

func (counter) Step(_ context.Context, p *mcmc.Point) (mcmc.Transition, error) {
	p.X[0]++
	if p.X[0] == 5 {
		return mcmc.Transition{Evaluations: 1, Divergent: true, DivergedAt: p.X}, nil
	}
	return mcmc.Transition{Evaluations: 1}, nil
}

func (counter) Record(x []float64) []float64 { return []float64{x[0], -x[0]} }

func TestOwnKernel(t *testing.T) {
	var progress [][2]int
	result, err := mcmc.Run(t.Context(), func(mcmc.Setup) (mcmc.Kernel, *mcmc.Point, error) {
		return counter{}, mcmc.NewPoint([]float64{0}), nil
	}, mcmc.Options{Chains: 2, Warmup: 3, Draws: 2, Thin: 3, KeepWarmup: true, Progress: func(done, total int) {
		progress = append(progress, [2]int{done, total})
	}})
	if err != nil {
		t.Fatal(err)
	}
	plain := mcmc.Transition{Evaluations: 1}
	want := mcmc.Chain{
		Trace: mcmc.Trace{
			Draws:       [][]float64{{6, -6}, {9, -9}},
			Transitions: []mcmc.Transition{{Evaluations: 3, Divergent: true, DivergedAt: []float64{5}}, {Evaluations: 3}},
		},
		Warmup:      &mcmc.Trace{Draws: [][]float64{{1, -1}, {2, -2}, {3, -3}}, Transitions: []mcmc.Transition{plain, plain, plain}},
		Evaluations: 9,
	}
	if !reflect.DeepEqual(result.Chains[1], want) || !slices.Equal(result.Names, []string{"x[1]", "x[2]"}) {
		t.Errorf("got %+v, want %+v", result.Chains[1], want)
	}
	if len(progress) != 18 || progress[0] != [2]int{1, 18} || progress[17] != [2]int{18, 18} {
		t.Errorf("progress: %v", progress)
	}
}

func TestStartsAreOnTheTargetsScale(t *testing.T) {
	starts := [][]float64{{1, 2, 3, 0.25, -4}, {0, 0, 1e-3, 0.999, 0.5}}
	result := sample(t, invariance.Mixed().Target, mcmc.Metropolis{StepSize: 1e-12},
		mcmc.Options{Chains: 2, Warmup: mcmc.NoWarmup, Draws: 1, Start: starts})
	for c, chain := range result.Chains {
		if !slices.EqualFunc(chain.Draws[0], starts[c], func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Errorf("from %v to %v", starts[c], chain.Draws[0])
		}
	}
}

func TestFailureStopsAllChains(t *testing.T) {
	broken := errors.New("broken")
	for want, second := range map[string]func() (mcmc.Target, error){
		"chain 2: broken": func() (mcmc.Target, error) { return nil, broken },
		"chain 2: panic: broken": func() (mcmc.Target, error) {
			return mcmc.Density{N: 1, F: func([]float64) float64 { panic(broken) }}, nil
		},
	} {
		_, err := nuts.Sample(t.Context(), func(chain int) (mcmc.Target, error) {
			if chain == 1 {
				return second()
			}
			return gaussian, nil
		}, mcmc.Options{Warmup: math.MaxInt32, Threads: 2})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWarmupTakesNoMemory(t *testing.T) {
	// The heap is measured at the end of the last window, when the most is held.
	held := func(warmup int) (bytes uint64) {
		sample(t, invariance.Spiked(70, 1).Target, mcmc.HMC{}, mcmc.Options{Chains: 1, Warmup: warmup, Draws: 1, Progress: func(done, _ int) {
			if done == warmup*4/5-1 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				bytes = stats.HeapAlloc
			}
		}})
		return bytes
	}
	if short, long := held(1000), held(8000); long > short+100000 {
		t.Errorf("%d bytes after a short warm-up, %d after a long one", short, long)
	}
}

func TestBadInput(t *testing.T) {
	nowhere := mcmc.Density{N: 1, F: func([]float64) float64 { return math.NaN() }}
	for want, c := range map[string]struct {
		target  mcmc.Target
		method  mcmc.Method
		options mcmc.Options
	}{
		"Draws is -1":              {gaussian, mcmc.HMC{}, mcmc.Options{Draws: -1}},
		"2 positions for 4 chains": {gaussian, mcmc.HMC{}, mcmc.Options{Start: [][]float64{{0, 0}, {0, 0}}}},
		"has 1 coordinates":        {gaussian, mcmc.HMC{}, mcmc.Options{Start: [][]float64{{0}}}},
		"has 0 coordinates":        {gaussian, mcmc.HMC{}, mcmc.Options{Start: [][]float64{nil}}},
		"coordinate 3 is 1":        {invariance.Mixed().Target, mcmc.HMC{}, mcmc.Options{Start: [][]float64{{0, 0, 1, 1, 0}}}},
		"is not finite":            {nowhere, mcmc.HMC{}, mcmc.Options{Start: [][]float64{{0}}}},
		"100 random points":        {nowhere, mcmc.HMC{}, mcmc.Options{}},
		"1 names for draws of 2":   {gaussian, mcmc.HMC{}, mcmc.Options{Names: []string{"a"}}},
		"has 0 dimensions":         {mcmc.Func{}, mcmc.HMC{}, mcmc.Options{}},
		"run off to infinity":      {mcmc.Density{N: 1, F: func([]float64) float64 { return 0 }}, nuts.Method{}, mcmc.Options{Chains: 1}},
		"is nil":                   {gaussian, nil, mcmc.Options{}},
		"Length -1":                {gaussian, mcmc.HMC{Length: -1}, mcmc.Options{}},
		"TargetAccept is 2":        {gaussian, mcmc.Metropolis{TargetAccept: 2}, mcmc.Options{}},
		"Hottest 0.5":              {gaussian, mcmc.Tempering{Hottest: 0.5}, mcmc.Options{}},
		"1 Levels":                 {gaussian, mcmc.Tempering{Levels: 1}, mcmc.Options{}},
	} {
		_, err := mcmc.Sample(t.Context(), mcmc.Shared(c.target), c.method, c.options)
		if !errors.Is(err, mcmc.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, options := range []mcmc.Options{{Draws: math.MaxInt}, {Chains: math.MaxInt}, {Draws: 10, MemoryLimit: 4600}} {
		if _, err := nuts.Sample(t.Context(), mcmc.Shared(gaussian), options); !errors.Is(err, mcmc.ErrLimit) {
			t.Errorf("%+v: %v", options, err)
		}
	}
}
