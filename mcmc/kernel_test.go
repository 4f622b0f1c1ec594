package mcmc_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/internal/invariance"
	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/nuts"
)

func sample(t *testing.T, target mcmc.Target, method mcmc.Method, options mcmc.Options) *mcmc.Result {
	t.Helper()
	result, err := mcmc.Sample(t.Context(), mcmc.Shared(target), method, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestInvariance(t *testing.T) {
	if testing.Short() {
		t.Skip("needs long chains")
	}
	for name, c := range map[string]struct {
		method mcmc.Method
		thin   int
	}{
		"HMC":                 {mcmc.HMC{}, 1},
		"long HMC":            {mcmc.HMC{Length: 5, Tuning: mcmc.Tuning{Metric: mcmc.FixedMetric}}, 1},
		"Metropolis":          {mcmc.Metropolis{}, 10},
		"tempered Metropolis": {mcmc.Tempering{Hottest: 4}, 4},
		"tempered HMC":        {mcmc.Tempering{Method: mcmc.HMC{}, Hottest: 4}, 1},
		"tempered NUTS":       {mcmc.Tempering{Method: nuts.Method{}, Hottest: 3, Levels: 3}, 1},
	} {
		if err := invariance.Mixed().Check(c.method, mcmc.Options{Chains: 2, Draws: 15000, Thin: c.thin}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestMetropolisAdapts(t *testing.T) {
	// A ridge a thousand times longer than wide, away from the start.
	ridge := mcmc.Density{N: 2, F: func(x []float64) float64 {
		along, across := (x[0]+x[1]-50)/10, (x[0]-x[1])/0.01
		return -(along*along + across*across) / 2
	}}
	result := sample(t, ridge, mcmc.Metropolis{}, mcmc.Options{Chains: 2, Warmup: 5000, Draws: 5000})
	var accept float64
	for _, transition := range result.Chains[0].Transitions {
		accept += transition.Accept / 5000
	}
	if len(result.Diagnose()) > 0 || math.Abs(accept-0.234) > 0.05 {
		t.Errorf("acceptance %.3f\n%v", accept, result)
	}
}

func TestTemperingWeighsModes(t *testing.T) {
	modes := mcmc.Density{N: 1, F: func(x []float64) float64 {
		near, far := x[0]*x[0]/2, (x[0]-20)*(x[0]-20)*2
		least := min(near, far)
		return math.Log(0.2*math.Exp(least-near)+0.8*2*math.Exp(least-far)) - least
	}}
	result := sample(t, modes, mcmc.Tempering{}, mcmc.Options{Draws: 5000})
	if mean := stat.Mean(result.Pooled(0), nil); math.Abs(mean/20-0.8) > 0.04 {
		t.Errorf("the far mode has weight %.3f, want 0.8", mean/20)
	}
}

// A block that kept the density from its last update would miss the correlation.
func TestBlockFollowsItsTarget(t *testing.T) {
	const rho, sweeps = 0.8, 10000
	rng := rand.New(rand.NewPCG(1, 2))
	var y float64
	conditional, _ := mcmc.Bounded(mcmc.Func{N: 1, F: func(x, grad []float64) float64 {
		grad[0] = -(x[0] - rho*y) / (1 - rho*rho)
		return grad[0] * (x[0] - rho*y) / 2
	}}, []mcmc.Bound{mcmc.Between(-10, 20)})
	for _, method := range []mcmc.Method{nuts.Method{}, mcmc.HMC{}, mcmc.Metropolis{}} {
		block, err := mcmc.NewBlock(conditional, method, 200, rng)
		if err != nil {
			t.Fatal(err)
		}
		x, product := []float64{0}, 0.0
		for range sweeps {
			y = rho*x[0] + math.Sqrt(1-rho*rho)*rng.NormFloat64()
			if _, err := block.Update(t.Context(), x); err != nil {
				t.Fatal(err)
			}
			product += x[0] * y / sweeps
		}
		if math.Abs(product-rho) > 0.15 {
			t.Errorf("%T: covariance %.3f, want %g", method, product, rho)
		}
	}
	if _, err := mcmc.NewBlock(conditional, mcmc.Tempering{}, 0, rng); err == nil {
		t.Error("tempering was taken as a block")
	}
}

func TestKernelsAllocateNothing(t *testing.T) {
	target, ctx := invariance.Spiked(4, 2).Target, t.Context()
	for _, method := range []mcmc.Method{mcmc.HMC{}, mcmc.Metropolis{}, mcmc.Tempering{}} {
		kernel, _ := method.NewKernel(target, 200, rand.New(rand.NewPCG(1, 2)))
		p := mcmc.NewPoint(make([]float64, 4))
		p.Evaluate(target)
		// AllocsPerRun calls once before it counts, which is the warm-up.
		if n := testing.AllocsPerRun(1, func() {
			for range 200 {
				kernel.Step(ctx, p)
			}
		}); n != 0 {
			t.Errorf("%T: %g allocations", method, n)
		}
	}
}
