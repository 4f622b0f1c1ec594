package unskew

import (
	"math"
	"testing"

	"github.com/latentgo/latent/internal/invariance"
	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/nuts"
)

func TestInvariance(t *testing.T) {
	if testing.Short() {
		t.Skip("needs long chains")
	}
	if err := invariance.Mixed().Check(Method{}, mcmc.Options{Chains: 2, Draws: 20000}); err != nil {
		t.Error(err)
	}
}

// logExponentials has each coordinate the logarithm of an exponential, or its negative.
var logExponentials = mcmc.Func{N: 2, F: func(x, grad []float64) float64 {
	a, b := math.Exp(x[0]), math.Exp(-x[1])
	grad[0], grad[1] = 1-a, b-1
	return x[0] - a - x[1] - b
}}

func TestGradient(t *testing.T) {
	u := &unskewed{logExponentials, []skew{{0.3, 0.5, 0.2, -1}, {-1, 0.2, 0.4, 1}}, make([]float64, 2), make([]float64, 2), make([]float64, 2)}
	if err := mcmc.CheckGradient(u, []float64{-0.7, 1.3}); err != nil {
		t.Error(err)
	}
}

func TestEfficiency(t *testing.T) {
	for name, c := range map[string]struct {
		target    mcmc.Target
		leastGain float64
	}{
		"skewed":     {logExponentials, 1.5},
		"thin ridge": {invariance.Spiked(3, 1e-3).Target, 0.4},
	} {
		efficiency := func(method mcmc.Method) float64 {
			result, err := mcmc.Sample(t.Context(), mcmc.Shared(c.target), method, mcmc.Options{})
			if err != nil {
				t.Fatal(err)
			}
			last := mcmc.NewPoint(result.Chains[0].Draws[999])
			if last.Evaluate(c.target); math.Abs(last.LogProb-result.Chains[0].Transitions[999].LogProb) > 1e-6 {
				t.Errorf("%s: the log density is not the target's", name)
			}
			return result.Mixing()[0].BulkESS / float64(result.Evaluations())
		}
		if gain := efficiency(Method{}) / efficiency(nuts.Method{}); !(gain > c.leastGain) {
			t.Errorf("%s: %.2f times the effective draws for a gradient", name, gain)
		}
	}
}
