package lgm_test

import (
	"math"
	"testing"

	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

// Under a flat prior, a rate with four events has a gamma posterior, whose logarithm has the variance ψ′(4). Expectation
// propagation alone gives little more than ¼. The two negligible terms rule out quadrature.
func TestRowsThatShareACliffWidenACoefficient(t *testing.T) {
	const n = 100
	y := make([]float64, n)
	y[3], y[20], y[57], y[90] = 1, 1, 1, 1
	term := func(name string, levels int) lgm.Term {
		return lgm.Term{Name: name, Field: fixedIID(1e-3), Index: generate(n, func(i int) int { return i % levels })}
	}
	model := lgm.Model{Likelihood: likelihood.Poisson{Y: y}, Fixed: []lgm.Covariate{interceptWith(prior.Flat())}, Terms: []lgm.Term{term("a", 2), term("b", 3)}}
	trigamma := math.Pi*math.Pi/6 - 1 - 1.0/4 - 1.0/9
	requireMoments(t, model, "(Intercept)", 1.2561-math.Log(n), math.Sqrt(trigamma), 0.01)
}
