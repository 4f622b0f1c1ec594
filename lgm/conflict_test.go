package lgm_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

// With one row in each group only the sum of the two variances counts, so each prior has a mode at which the other
// scale does all the work. Like priors make them equal.
func TestModesOfPriorsFarBelowTheDataAreFound(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	const n = 40
	scale := prior.OnPrecision(prior.Gamma(1, 5e-5))
	post := orPanic(lgm.Fit(t.Context(), lgm.Model{
		Likelihood: likelihood.Gaussian{Y: generate(n, func(int) float64 { return 300 * rng.NormFloat64() }), SD: scale},
		Terms:      []lgm.Term{{Name: "g", Field: gmrf.IID{Scale: scale}, Index: generate(n, func(i int) int { return i })}},
	}, lgm.Options{}))
	requireNear(t, "P(obs.sd < 1)", orPanic(post.Marginal("obs.sd")).CDF(1), 0.5, 0.02)
}

// The intercept cannot reach the responses within its prior, so the noise has to.
func TestNoiseCanRelieveAStrainedIntercept(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	const n, level = 100, 580
	y := generate(n, func(int) float64 { return level + rng.NormFloat64() })
	post := orPanic(lgm.Fit(t.Context(), lgm.Model{
		Likelihood: likelihood.Gaussian{Y: y, SD: prior.OnPrecision(prior.Gamma(1, 5e-5))},
		Fixed:      []lgm.Covariate{interceptWith(prior.Normal(0, 10))},
	}, lgm.Options{}))
	mass := 0.0
	const step, offset = 0.001, 700
	for logSD := -3.0; logSD < 10; logSD += step {
		variance, sum, squares := math.Exp(2*logSD), 0.0, 0.0
		for _, value := range y {
			sum, squares = sum+value, squares+value*value
		}
		total := variance + 100*n
		deviance := (n-1)*math.Log(variance) + math.Log(total) + (squares-100*sum*sum/total)/variance + n*math.Log(2*math.Pi)
		mass += step * 1e-4 / variance * math.Exp(offset-deviance/2-5e-5/variance)
	}
	requireNear(t, "the evidence", post.LogEvidence(), math.Log(mass)-offset, 0.02)
}

// A short cycle is noise to a stiff trend, but far better fitted by a supple one.
func TestAnIdleTermCanTakeOver(t *testing.T) {
	const n = 144
	scale := prior.OnPrecision(prior.Gamma(1, 5e-5))
	times := generate(n, func(i int) float64 { return float64(i) })
	y := generate(n, func(i int) float64 { return math.Round(math.Exp(5 + 0.01*times[i] + 0.2*math.Sin(times[i]/2))) })
	post := orPanic(lgm.Fit(t.Context(), withIntercept(likelihood.Poisson{Y: y},
		lgm.Term{Name: "noise", Field: gmrf.IID{Scale: scale}, Values: times},
		lgm.Term{Name: "trend", Field: gmrf.RW2{Scale: scale}, Values: times}), lgm.Options{}))
	requireNear(t, "P(trend.sd < 1)", orPanic(post.Marginal("trend.sd")).CDF(1), 0, 0.02)
}

func TestAPerfectFitIsBlamedOnItsScale(t *testing.T) {
	_, err := lgm.Fit(t.Context(), withIntercept(likelihood.Gaussian{Y: slices.Repeat([]float64{1}, 24)}), lgm.Options{})
	if !errors.Is(err, lgm.ErrConvergence) || !strings.Contains(err.Error(), "obs.sd") {
		t.Errorf("the error is %v", err)
	}
}
