package lgm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

// simulatedFamily is a family with the true values of its hyperparameters.
type simulatedFamily struct {
	name  string
	build func(y []float64) likelihood.Family
	truth []float64
}

func simulatedFamilies() []simulatedFamily {
	type (
		column = []float64
		family = likelihood.Family
	)
	all := func(value float64, y column) column { return slices.Repeat(column{value}, len(y)) }
	return []simulatedFamily{
		{"gaussian", func(y column) family { return likelihood.Gaussian{Y: y} }, column{0.8}},
		{"known_sd", func(y column) family { return likelihood.Gaussian{Y: y, KnownSD: all(0.8, y)} }, nil},
		{"student_t", func(y column) family { return likelihood.StudentT{Y: y} }, column{0.5, 4}},
		{"stochvol", func(y column) family { return likelihood.StochasticVolatility{Y: y} }, nil},
		{"poisson", func(y column) family { return likelihood.Poisson{Y: y} }, nil},
		{"negbinomial", func(y column) family { return likelihood.NegativeBinomial{Y: y} }, column{3}},
		{"zip", func(y column) family { return likelihood.ZeroInflated{Counts: likelihood.Poisson{Y: y}} }, column{0.3}},
		{"zinb", func(y column) family { return likelihood.ZeroInflated{Counts: likelihood.NegativeBinomial{Y: y}} }, column{4, 0.3}},
		{"hurdle", func(y column) family { return likelihood.Hurdle{Counts: likelihood.Poisson{Y: y}} }, column{0.3}},
		{"hurdle_nb", func(y column) family { return likelihood.Hurdle{Counts: likelihood.NegativeBinomial{Y: y}} }, column{4, 0.3}},
		{"logit", func(y column) family { return likelihood.Bernoulli{Y: y} }, nil},
		{"probit", func(y column) family { return likelihood.Bernoulli{Y: y, Link: likelihood.Probit} }, nil},
		{"cloglog", func(y column) family { return likelihood.Bernoulli{Y: y, Link: likelihood.CLogLog} }, nil},
		{"binomial", func(y column) family { return likelihood.Binomial{Y: y, Trials: all(10, y)} }, nil},
		{"betabinomial", func(y column) family { return likelihood.BetaBinomial{Y: y, Trials: all(10, y)} }, column{5}},
		{"beta", func(y column) family { return likelihood.Beta{Y: y} }, column{20}},
		{"gamma", func(y column) family { return likelihood.Gamma{Y: y} }, column{2.5}},
		{"lognormal", func(y column) family { return likelihood.LogNormal{Y: y} }, column{0.6}},
		{"tweedie", func(y column) family { return likelihood.Tweedie{Y: y} }, column{1.5, 1.4}},
		{"weibull", func(y column) family { return likelihood.Weibull{Y: y} }, column{1.7}},
	}
}

// simulate draws a mixed model's data, and returns the model with the true values of its parameters.
func (f simulatedFamily) simulate(t testing.TB, seed uint64, rows, groups int, intercept float64) (lgm.Model, map[string]float64) {
	const slope, groupSD = 0.5, 0.6
	y := slices.Repeat([]float64{math.NaN()}, rows)
	blank, err := f.build(y).Compile()
	if err != nil {
		t.Fatal(err)
	}
	truth, working := map[string]float64{"(Intercept)": intercept, "x": slope, "g.sd": groupSD}, make([]float64, len(f.truth))
	for k, h := range blank.Hypers {
		truth[h.Name], working[k] = f.truth[k], h.Domain.Working(f.truth[k])
	}
	rng, predictor := rand.New(rand.NewPCG(seed, 1)), blank.NewPredictor()
	predictor.SetHypers(working)
	x, group, effects := make([]float64, rows), make([]int, rows), make([]float64, groups)
	for g := range effects {
		effects[g] = groupSD * rng.NormFloat64()
	}
	for row := range y {
		x[row], group[row] = rng.NormFloat64(), row*groups/rows
		y[row] = predictor.Rand(row, intercept+slope*x[row]+effects[group[row]], rng)
	}
	return lgm.Model{
		Likelihood: f.build(y),
		Fixed:      []lgm.Covariate{lgm.Intercept(), {Name: "x", Values: x}},
		Terms:      []lgm.Term{{Name: "g", Index: group, Field: gmrf.IID{}}},
	}, truth
}

func checkRecovery(t *testing.T, model lgm.Model, truth map[string]float64) {
	t.Helper()
	post, err := lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.INLA{}})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range truth {
		m, err := post.Marginal(name)
		if err != nil {
			t.Fatal(err)
		}
		// The posterior must cover the truth, and not merely by being wide.
		if lo, hi := m.Quantile(0.0002), m.Quantile(0.9998); !(lo < want && want < hi && m.Quantile(0.75)-m.Quantile(0.25) < want/3) {
			t.Errorf("%s is %g, and the posterior spans %.3g to %.3g", name, want, lo, hi)
		}
	}
}

func TestFamiliesRecoverTheirParameters(t *testing.T) {
	for i, f := range simulatedFamilies() {
		if testing.Short() && i%5 != 0 {
			continue
		}
		t.Run(f.name, func(t *testing.T) {
			model, truth := f.simulate(t, 1, 2400, 80, 0.6)
			checkRecovery(t, model, truth)
		})
	}
}

func TestCensoredTimesAreRecovered(t *testing.T) {
	families := simulatedFamilies()
	model, truth := families[len(families)-1].simulate(t, 2, 2400, 80, 0.6)
	times := model.Likelihood.(likelihood.Weibull)
	times.Event = make([]float64, len(times.Y))
	for row, y := range times.Y {
		if times.Y[row] = min(y, 0.7); y < 0.7 {
			times.Event[row] = 1
		}
	}
	model.Likelihood = times
	checkRecovery(t, model, truth)
}

// Two ways to write one model must give one posterior.
func TestEquivalentFamilies(t *testing.T) {
	model, _ := simulatedFamilies()[0].simulate(t, 3, 120, 12, 0.6)
	y, sd := model.Likelihood.(likelihood.Gaussian).Y, prior.Exponential(1)
	model.Fixed[0].Prior, model.Fixed[1].Prior, model.Terms[0].Field = prior.Normal(0, 3), prior.Normal(0, 3), gmrf.IID{Scale: sd}
	constant := func(value float64) []float64 { return slices.Repeat([]float64{value}, len(y)) }
	for name, pair := range map[string][2]likelihood.Family{
		"custom": {likelihood.Gaussian{Y: y, SD: sd}, likelihood.Custom{Y: y, Hypers: []prior.Hyper{{Name: "sd", Domain: prior.Scale, Prior: sd}},
			LogProb: func(_ int, y, eta float64, h []float64) float64 {
				return distuv.Normal{Mu: eta, Sigma: h[0]}.LogProb(y)
			}}},
		"weights": {likelihood.Gaussian{Y: y, KnownSD: constant(0.5)}, likelihood.Weighted{Family: likelihood.Gaussian{Y: y, KnownSD: constant(1)}, Weights: constant(4)}},
		"stack": {likelihood.Gaussian{Y: y, SD: prior.Fixed(1)}, likelihood.Stack{
			{Name: "a", Family: likelihood.Gaussian{Y: y[:50], SD: prior.Fixed(1)}}, {Name: "b", Family: likelihood.Gaussian{Y: y[50:], KnownSD: constant(1)[50:]}}}},
	} {
		var summaries [2][]lgm.Row
		for k, family := range pair {
			model.Likelihood = family
			post, err := lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.INLA{}})
			if err == nil {
				summaries[k], err = post.Summary(t.Context(), []float64{0.9})
			}
			if err != nil {
				t.Fatal(name, err)
			}
		}
		for _, want := range summaries[0] {
			i := slices.IndexFunc(summaries[1], func(row lgm.Row) bool { return row.Name == want.Name })
			if want.StdDev != 0 && (i < 0 || !(math.Abs(summaries[1][i].Quantiles[0]-want.Quantiles[0]) < 1e-3)) {
				t.Errorf("%s: %s differs from %v", name, want.Name, want)
			}
		}
	}
}

func BenchmarkFamilies(b *testing.B) {
	for _, rows := range []int{200, 50_000} {
		for _, f := range simulatedFamilies() {
			b.Run(fmt.Sprintf("%d/%s", rows, f.name), func(b *testing.B) {
				model, _ := f.simulate(b, 1, rows, rows/10, 0.6)
				for b.Loop() {
					if _, err := lgm.Fit(b.Context(), model, lgm.Options{Engine: lgm.INLA{}, Threads: 1}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
