package check_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

var replicates = flag.Int("replicates", 0, "simulated data sets for calibration and coverage, in place of the quick number")

// replicatesOr returns the flag, or else the quick number.
func replicatesOr(quick int) int {
	if *replicates > 0 {
		return *replicates
	} else if testing.Short() {
		return quick / 5
	}
	return quick
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func requireNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.9g, want %.9g within %.2g", what, got, want, tolerance)
	}
}

// groupsOf labels n rows in groups of that size.
func groupsOf(n, size int) (labels []string) {
	for i := range n {
		labels = append(labels, strconv.Itoa(i/size))
	}
	return labels
}

func fixedEffects(level float64, n int) []lgm.Covariate {
	intercept, x, rng := lgm.Intercept(), make([]float64, n), rand.New(rand.NewPCG(1, 1))
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	intercept.Prior = prior.Normal(level, 0.5)
	return []lgm.Covariate{intercept, {Name: "x", Values: x, Prior: prior.Normal(0, 0.5)}}
}

func groupTerm(n, size int, scale float64) lgm.Term {
	return lgm.Term{Name: "g", Field: gmrf.IID{Scale: prior.HalfNormal(scale)}, Labels: groupsOf(n, size)}
}

// The models have all their priors given, so that they can be simulated and refitted.
func gaussianModel(y []float64) lgm.Model {
	return lgm.Model{Likelihood: likelihood.Gaussian{Y: y, SD: prior.LogNormal(0, 0.5)}, Fixed: fixedEffects(0, len(y)), Terms: []lgm.Term{groupTerm(len(y), 4, 1)}}
}

func poissonModel(y []float64) lgm.Model {
	return lgm.Model{Likelihood: likelihood.Poisson{Y: y}, Fixed: fixedEffects(1, len(y)), Terms: []lgm.Term{groupTerm(len(y), 4, 1)}}
}

func binaryModel(y []float64) lgm.Model {
	return lgm.Model{Likelihood: likelihood.Bernoulli{Y: y}, Fixed: fixedEffects(0, len(y)), Terms: []lgm.Term{groupTerm(len(y), 3, 2)}}
}

func seriesTerm(n int) lgm.Term {
	return lgm.Term{Name: "f", Field: gmrf.AR1{MarginalScale: prior.HalfNormal(1), Rho: prior.Beta(4, 2)}, Index: lgm.RowRange(0, n)}
}

// sparseModel has a latent value for each count, and most counts are zero.
func sparseModel(y []float64) lgm.Model {
	return lgm.Model{Likelihood: likelihood.Poisson{Y: y}, Fixed: fixedEffects(-1, len(y)), Terms: []lgm.Term{seriesTerm(len(y))}}
}

func missing(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

// simulate returns that many data sets of n rows from a model's prior.
func simulate(t *testing.T, model func([]float64) lgm.Model, n, count int) [][]float64 {
	_, responses, err := model(missing(n)).Simulate(t.Context(), count, lgm.Options{Seed: 4})
	if err != nil {
		t.Fatal(err)
	}
	sets := make([][]float64, count)
	for _, draws := range responses.Draws {
		for i, y := range draws {
			sets[i] = append(sets[i], y)
		}
	}
	return sets
}

func fit(t *testing.T, model lgm.Model, engine lgm.Engine) *lgm.Posterior {
	return must(lgm.Fit(t.Context(), model, lgm.Options{Engine: engine}))
}
