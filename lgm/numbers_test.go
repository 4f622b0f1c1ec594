package lgm_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

func fixedIID(sd float64) gmrf.Field { return gmrf.IID{Scale: prior.Fixed(sd)} }

func interceptWith(p prior.Prior) lgm.Covariate {
	intercept := lgm.Intercept()
	intercept.Prior = p
	return intercept
}

func requireMoments(t *testing.T, model lgm.Model, name string, mean, sd, tolerance float64) {
	t.Helper()
	m := orPanic(orPanic(lgm.Fit(t.Context(), model, lgm.Options{})).Marginal(name))
	requireNear(t, "the mean of "+name, m.Mean(), mean, tolerance)
	requireNear(t, "the sd of "+name, m.StdDev(), sd, tolerance)
}

func TestSeparatedDataGiveTheMeanAndNotTheMode(t *testing.T) {
	requireMoments(t, lgm.Model{
		Likelihood: likelihood.Binomial{Y: []float64{5, 10}, Trials: []float64{10, 10}},
		Fixed:      []lgm.Covariate{interceptWith(prior.Normal(0, 2.5)), {Name: "x", Values: []float64{0, 1}, Prior: prior.Normal(0, 2.5)}},
	}, "x", 3.348, 1.481, 0.02)
}

func TestBinaryPairs(t *testing.T) {
	requireMoments(t, caseModel(t, "binary-pairs"), "pair.sd", 3.549, 0.865, 0.01)
}

func TestPriorFarFromZero(t *testing.T) {
	y := []float64{100003, 100001, 99998, 100002}
	model := lgm.Model{Likelihood: likelihood.Gaussian{Y: y, SD: prior.Fixed(2)}, Fixed: []lgm.Covariate{interceptWith(prior.Normal(1e5, 1))}}
	requireMoments(t, model, "(Intercept)", 100000.5, math.Sqrt(0.5), 1e-6)
	model.Likelihood = likelihood.Gaussian{Y: []float64{3e5, -1e5, 1.5e5}, SD: prior.Normal(1e5, 100)}
	requireMoments(t, model, "obs.sd", 1e5, 100, 3)
	model.Likelihood, model.Offset = likelihood.Poisson{Y: []float64{3, 1, 2, 2}}, slices.Repeat([]float64{-1e5}, 4)
	requireMoments(t, model, "(Intercept)", 1e5+0.554, 0.356, 0.01) // by quadrature
}

func TestDegenerateDataHaveARightPosterior(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	const n = 24
	counts := func(mean float64) []float64 {
		return generate(n, func(int) float64 { return distuv.Poisson{Lambda: mean, Src: rng}.Rand() })
	}
	groups := lgm.Term{Name: "g", Field: gmrf.IID{}, Index: generate(n, func(i int) int { return i % 4 })}
	x := generate(n, func(int) float64 { return rng.NormFloat64() })
	twins := withIntercept(likelihood.Poisson{Y: counts(3)})
	twins.Fixed = append(twins.Fixed, lgm.Covariate{Name: "a", Values: x}, lgm.Covariate{Name: "b", Values: x})
	for name, c := range map[string]struct {
		model lgm.Model
		noted string
	}{
		"negative binomial on Poisson data": {withIntercept(likelihood.NegativeBinomial{Y: counts(3)}), "obs.size"},
		"all counts zero":                   {withIntercept(likelihood.Poisson{Y: make([]float64, n)}, groups), "(Intercept)"},
		"one row":                           {withIntercept(likelihood.Gaussian{Y: []float64{3}}), "obs.sd"},
		"one group":                         {withIntercept(likelihood.Poisson{Y: counts(3)}, lgm.Term{Name: "g", Field: gmrf.IID{}, Index: make([]int, n)}), "g.sd"},
		"two identical columns":             {twins, "a, b"},
		"counts near 1e9":                   {withIntercept(likelihood.Poisson{Y: counts(1e9)}, groups), ""},
	} {
		t.Run(name, func(t *testing.T) {
			post := orPanic(lgm.Fit(t.Context(), c.model, lgm.Options{}))
			noted := slices.ContainsFunc(post.Warnings(), func(w lgm.Warning) bool { return w.Kind == lgm.PriorDecides && strings.Contains(w.Message, c.noted) })
			if noted != (c.noted != "") || slices.ContainsFunc(post.Warnings(), lgm.Warning.Serious) {
				t.Errorf("the warnings are %v", post.Warnings())
			}
			if testing.Short() {
				return
			}
			exact := orPanic(lgm.Fit(t.Context(), c.model, lgm.Options{Engine: lgm.Exact{Draws: 4000}, Seed: 3}))
			for _, name := range slices.Concat(post.Names(lgm.Hyper), post.Names(lgm.Fixed), post.Names(lgm.Latent)) {
				draws := orPanic(exact.Draws(name))
				if distance := diagnostic.KS(draws, orPanic(post.Marginal(name)).CDF); !(distance < 0.02+1.7/math.Sqrt(diagnostic.Mix(draws).BulkESS)) {
					t.Errorf("%s is %.3f from the exact sampler's", name, distance)
				}
			}
		})
	}
}

func TestImproperPosteriorsAreRefusedByName(t *testing.T) {
	times := []float64{1, 2, 3, 4, 5, 6}
	y := likelihood.Poisson{Y: []float64{0, 0, 0, 2, 3, 1}}
	flat := func(name string, values ...float64) lgm.Covariate {
		return lgm.Covariate{Name: name, Values: values, Prior: prior.Flat()}
	}
	walk := func(name string) lgm.Term { return lgm.Term{Name: name, Field: gmrf.RW2{}, Values: times} }
	for want, model := range map[string]lgm.Model{
		`coefficient "a", coefficient "b"`: {Likelihood: y, Fixed: []lgm.Covariate{lgm.Intercept(), flat("a", times...), flat("b", times...)}},
		`term "f", term "g"`:               withIntercept(y, walk("f"), walk("g")),
		`coefficient "early"`:              {Likelihood: y, Fixed: []lgm.Covariate{flat("early", 1, 1, 1, 0, 0, 0), flat("late", 0, 0, 0, 1, 1, 1)}},
		`g.sd has a flat prior`:            withIntercept(y, lgm.Term{Name: "g", Field: gmrf.IID{Scale: prior.Flat()}, Values: times}),
	} {
		for _, engine := range []lgm.Engine{lgm.Auto{}, lgm.INLA{}} {
			if _, err := lgm.Fit(t.Context(), model, lgm.Options{Engine: engine}); !errors.Is(err, lgm.ErrInput) || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v, not an error with %s", engine, err, want)
			}
		}
	}
}

// With one row in each group the data fix only the sum of two variances, so their posterior is a thin quarter circle.
func TestVariancesThatTheDataCannotTellApart(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
	const n = 500
	rng, sd := rand.New(rand.NewPCG(1, 2)), prior.HalfNormal(2)
	model := withIntercept(likelihood.Gaussian{Y: generate(n, func(int) float64 { return rng.NormFloat64() }), SD: sd},
		lgm.Term{Name: "row", Field: gmrf.IID{Scale: sd}, Index: generate(n, func(i int) int { return i })})
	for _, engine := range []lgm.Engine{lgm.Auto{}, lgm.Exact{}} {
		post := orPanic(lgm.Fit(t.Context(), model, lgm.Options{Engine: engine}))
		noise, effect := orPanic(post.Marginal("obs.sd")), orPanic(post.Marginal("row.sd"))
		// The prior depends on the radius alone, so the angle is uniform.
		radius := math.Sqrt2 * (noise.Quantile(0.5) + effect.Quantile(0.5)) / 2
		for _, p := range []float64{0.025, 0.1, 0.3} {
			requireNear(t, "obs.sd", noise.CDF(radius*math.Sin(p*math.Pi/2)), p, 0.02)
			requireNear(t, "row.sd", effect.CDF(radius*math.Sin(p*math.Pi/2)), p, 0.02)
		}
	}
}
