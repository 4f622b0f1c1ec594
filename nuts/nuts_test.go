package nuts

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/hamiltonian"
	"github.com/latentgo/latent/internal/invariance"
	"github.com/latentgo/latent/mcmc"
)

const draws = 20000

func sample(t *testing.T, target mcmc.Target, method Method, options mcmc.Options) *mcmc.Result {
	t.Helper()
	result, err := mcmc.Sample(t.Context(), mcmc.Shared(target), method, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// coarse takes steps so long that the weights along a trajectory differ widely.
var coarse = mcmc.Tuning{TargetAccept: 0.6}

func TestInvariance(t *testing.T) {
	if testing.Short() {
		t.Skip("needs long chains")
	}
	for name, method := range map[string]Method{
		"default":    {},
		"coarse":     {Tuning: coarse},
		"slice":      {Tuning: coarse, Slice: true},
		"shallow":    {MaxDepth: 2},
		"diagonal":   {Tuning: mcmc.Tuning{Metric: mcmc.DiagonalMetric}},
		"identity":   {Tuning: mcmc.Tuning{Metric: mcmc.FixedMetric}},
		"draws only": {Tuning: mcmc.Tuning{DrawsOnly: true}},
	} {
		if err := invariance.Mixed().Check(method, mcmc.Options{Chains: 2, Draws: draws}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if err := invariance.Spiked(80, 20).Check(Method{}, mcmc.Options{Chains: 2, Draws: draws / 2}); err != nil {
		t.Errorf("low rank: %v", err)
	}
}

// misweighted is the coarse sampler with a wrong weighting.
type misweighted weighting

func (m misweighted) NewKernel(target mcmc.Target, warmup int, rng *rand.Rand) (mcmc.Kernel, error) {
	k, err := Method{Tuning: coarse}.NewKernel(target, warmup, rng)
	k.(*kernel).weigh = weighting(m)
	return k, err
}

func TestBrokenWeightsAreCaught(t *testing.T) {
	if testing.Short() {
		t.Skip("needs long chains")
	}
	for name, broken := range map[string]misweighted{
		"square root": func(ratio, _ float64) float64 { return math.Sqrt(ratio) },
		"squared":     func(ratio, _ float64) float64 { return min(ratio*ratio, 1e300) },
		"capped":      func(ratio, _ float64) float64 { return min(ratio, 1) },
		"fixed slice": func(ratio, _ float64) float64 { return sliceWeight(ratio, 0.1) },
	} {
		err := invariance.Mixed().Check(broken, mcmc.Options{Chains: 2, Draws: draws})
		if err == nil || !strings.Contains(err.Error(), "bias") {
			t.Errorf("%s: the check gave %v", name, err)
		}
	}
}

// turnsSlowly applies the criterion to a balanced stretch of momenta from its definition.
func turnsSlowly(momenta [][]float64) bool {
	turns := func(part [][]float64) bool {
		sum := make([]float64, len(part[0]))
		for _, p := range part {
			floats.Add(sum, p)
		}
		return floats.Dot(sum, part[0]) <= 0 || floats.Dot(sum, part[len(part)-1]) <= 0
	}
	half := len(momenta) / 2
	return half > 0 && (turns(momenta) || turns(momenta[:half+1]) || turns(momenta[half-1:]) ||
		turnsSlowly(momenta[:half]) || turnsSlowly(momenta[half:]))
}

func TestSubtreeMatchesRecursion(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	target := invariance.Spiked(3, 4).Target
	made, _ := Method{}.NewKernel(target, 0, rng)
	k, seen := made.(*kernel), map[outcome]int{}
	for range 2000 {
		p := mcmc.NewPoint([]float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()})
		p.Evaluate(target)
		k.launch((*hamiltonian.Point)(p))
		depth, step := rng.IntN(6), rng.Float64()-0.5
		var (
			momenta [][]float64
			want    float64
		)
		for range 1 << depth {
			k.tuner.Leapfrog(k.tail, step)
			momenta = append(momenta, append([]float64(nil), k.tail.Momentum...))
			want += math.Exp(k.head.Energy - k.tail.Energy)
		}
		weight, end := k.buildSubtree(t.Context(), depth, step)
		if (end == turned) != turnsSlowly(momenta) || end == complete && math.Abs(weight-want) > 1e-12*want {
			t.Fatalf("depth %d, step %g: outcome %d with weight %g, want weight %g", depth, step, end, weight, want)
		}
		seen[end]++
	}
	if seen[complete] < 200 || seen[turned] < 200 {
		t.Errorf("too few of each outcome: %v", seen)
	}
}

// cost is the mean number of gradients for a draw.
func cost(result *mcmc.Result) (mean float64) {
	transitions := result.Chains[0].Transitions
	for _, transition := range transitions {
		mean += float64(transition.Evaluations) / float64(len(transitions))
	}
	return mean
}

func TestMetricIsLearned(t *testing.T) {
	units := mcmc.Func{N: 4, F: func(x, grad []float64) (logProb float64) {
		for i, scale := range []float64{1e-6, 1, 1e3, 1e6} {
			z := (x[i] - 1e5) / scale
			logProb -= z * z / 2
			grad[i] = -z / scale
		}
		return logProb
	}}
	for name, c := range map[string]struct {
		target mcmc.Target
		tuning mcmc.Tuning
	}{
		"far and in odd units": {units, mcmc.Tuning{}},
		"diagonal":             {units, mcmc.Tuning{Metric: mcmc.DiagonalMetric}},
		"dense":                {invariance.Spiked(10, 1e-3).Target, mcmc.Tuning{}},
		"dense from draws":     {invariance.Spiked(10, 100).Target, mcmc.Tuning{DrawsOnly: true}},
		"stiff direction":      {invariance.Spiked(100, 0.01).Target, mcmc.Tuning{}},
		"slack direction":      {invariance.Spiked(100, 30).Target, mcmc.Tuning{}},
	} {
		result := sample(t, c.target, Method{Tuning: c.tuning}, mcmc.Options{Chains: 2})
		if ess := result.Mixing()[0].BulkESS; cost(result) > 20 || !(ess > 800) {
			t.Errorf("%s: %.1f gradients a draw, and an ESS of %.0f", name, cost(result), ess)
		}
	}
}

func TestGivenMetricIsKept(t *testing.T) {
	const spike = 1e3
	shared := (spike*spike - 1) / 2
	tuning := mcmc.Tuning{InverseMetric: mat.NewSymDense(2, []float64{1 + shared, shared, shared, 1 + shared})}
	for _, warmup := range []int{mcmc.NoWarmup, 20, 100} {
		result := sample(t, invariance.Spiked(2, spike).Target, Method{Tuning: tuning}, mcmc.Options{Chains: 1, Warmup: warmup})
		if ess := result.Mixing()[0].BulkESS; cost(result) > 10 || !(ess > 100) {
			t.Errorf("warm-up %d: %.1f gradients a draw, and an ESS of %.0f", warmup, cost(result), ess)
		}
	}
}

func TestAcceptanceIsMet(t *testing.T) {
	for _, want := range []float64{0.6, 0.8, 0.95} {
		result := sample(t, invariance.Spiked(20, 2).Target, Method{Tuning: mcmc.Tuning{TargetAccept: want}}, mcmc.Options{Chains: 1})
		var got float64
		for _, transition := range result.Chains[0].Transitions {
			got += transition.Accept / 1000
		}
		if math.Abs(got-want) > 0.05 {
			t.Errorf("acceptance %.3f, want %g", got, want)
		}
	}
}

func TestFailureIsDivergence(t *testing.T) {
	for name, fail := range map[string]func(grad []float64) float64{
		"NaN":          func([]float64) float64 { return math.NaN() },
		"zero":         func([]float64) float64 { return math.Inf(-1) },
		"infinite":     func([]float64) float64 { return math.Inf(1) },
		"NaN gradient": func(grad []float64) float64 { grad[0] = math.NaN(); return 0 },
	} {
		result := sample(t, mcmc.Func{N: 1, F: func(x, grad []float64) float64 {
			if x[0] > 1 {
				return fail(grad)
			}
			grad[0] = -x[0]
			return -x[0] * x[0] / 2
		}}, Method{}, mcmc.Options{Chains: 1, Warmup: 300, Draws: 300})
		if result.Divergences() == 0 || floats.Max(result.Pooled(0)) > 1 || result.Diagnose()[0].Symptom != mcmc.Divergences {
			t.Errorf("%s:\n%v", name, result)
		}
		for _, transition := range result.Chains[0].Transitions {
			if transition.Divergent && !(-0.5 < transition.DivergedAt[0] && transition.DivergedAt[0] <= 1) {
				t.Errorf("%s: a divergence at %v, far from the wall", name, transition.DivergedAt)
			}
		}
	}
}

func TestSaturation(t *testing.T) {
	method := Method{MaxDepth: 3, Tuning: mcmc.Tuning{StepSize: 1e-3}}
	result := sample(t, invariance.Spiked(20, 1).Target, method, mcmc.Options{Chains: 1, Warmup: mcmc.NoWarmup, Draws: 20})
	for _, got := range result.Chains[0].Transitions {
		if !got.Saturated || got.Depth != 3 || got.Evaluations != 7 || got.StepSize != 1e-3 {
			t.Fatalf("%+v", got)
		}
	}
}

func TestTransitionAllocatesNothing(t *testing.T) {
	for _, dim := range []int{5, 100} {
		for _, metric := range []mcmc.Metric{mcmc.AutoMetric, mcmc.DiagonalMetric} {
			target := invariance.Spiked(dim, 0.2).Target
			block, _ := mcmc.NewBlock(target, Method{Tuning: mcmc.Tuning{Metric: metric}}, 200, rand.New(rand.NewPCG(1, 1)))
			x, ctx := make([]float64, dim), t.Context()
			update := func() {
				for range 200 {
					block.Update(ctx, x)
				}
			}
			// AllocsPerRun calls once before it counts, which is the warm-up.
			if n := testing.AllocsPerRun(1, update); n != 0 {
				t.Errorf("dimension %d, metric %d: %g allocations", dim, metric, n)
			}
		}
	}
}

func TestCancelWithinTrajectory(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	flat := mcmc.Density{N: 1, F: func([]float64) float64 {
		if calls++; calls == 1000 {
			cancel()
		}
		return 0
	}}
	_, err := mcmc.Sample(ctx, mcmc.Shared(flat), Method{MaxDepth: 30}, mcmc.Options{Chains: 1})
	if !errors.Is(err, context.Canceled) || calls != 1000 {
		t.Errorf("%v after %d calls", err, calls)
	}
}

func TestBadMethod(t *testing.T) {
	for want, method := range map[string]Method{
		"MaxDepth is 31":        {MaxDepth: 31},
		"TargetAccept is 1":     {Tuning: mcmc.Tuning{TargetAccept: 1}},
		"StepSize is NaN":       {Tuning: mcmc.Tuning{StepSize: math.NaN()}},
		"Metric is 9":           {Tuning: mcmc.Tuning{Metric: 9}},
		"has 3 rows":            {Tuning: mcmc.Tuning{InverseMetric: mat.NewSymDense(3, nil)}},
		"not positive definite": {Tuning: mcmc.Tuning{InverseMetric: mat.NewSymDense(2, []float64{1, 2, 2, 1})}},
		"has -1 at place 1":     {Tuning: mcmc.Tuning{InverseMetric: mat.NewDiagDense(2, []float64{1, -1})}},
	} {
		_, err := mcmc.Sample(t.Context(), mcmc.Shared(invariance.Spiked(2, 1).Target), method, mcmc.Options{})
		if !errors.Is(err, mcmc.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
