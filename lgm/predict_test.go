package lgm_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/testdata"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/marginal"
	"github.com/latentgo/latent/prior"
	"github.com/latentgo/latent/table"
)

var (
	onLink = lgm.PredictOptions{Scale: lgm.Link}
	levels = []float64{0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975}
)

func caseModel(t testing.TB, name string) lgm.Model {
	c := testdata.Load(name)
	data := orPanic(table.ReadCSV(bytes.NewReader(orPanic(fs.ReadFile(c.Files, "data.csv"))), table.Options{}))
	return orPanic(formula.Build(t.Context(), formula.Spec{Formula: c.Formula, Family: c.Family, FixedPrior: c.FixedPrior, Files: c.Files}, data)).Model
}

// distanceAt returns the largest gap between a distribution function and the levels, at another's quantiles.
func distanceAt(m marginal.Marginal, quantiles []float64) (distance float64) {
	for k, x := range quantiles {
		distance = max(distance, math.Abs(m.CDF(x)-levels[k]))
	}
	return distance
}

func requireNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.6g, want %.6g within %.2g", what, got, want, tolerance)
	}
}

// Where a row's predictor is one latent value, the case's exact posterior judges the row's marginal and the joint draws.
func TestFittedRowsMatchAnExactPosterior(t *testing.T) {
	c, model := testdata.Load("binary-pairs"), caseModel(t, "binary-pairs")
	post := orPanic(lgm.Fit(t.Context(), model, lgm.Options{}))
	fitted := orPanic(post.Fitted(t.Context(), onLink))
	for _, p := range c.Parameters {
		if pair := slices.Index(post.Names(lgm.Latent), p.Name); pair >= 0 {
			requireNear(t, p.Name, c.Distance(p.Name, orPanic(fitted.Marginal(t.Context(), 2*pair)).CDF), 0, 0.045)
		}
	}
}

// Marginals from moments and joint draws take different paths, and the exact sampler shares neither.
func TestPredictorsAgreeWithTheExactSampler(t *testing.T) {
	names := []string{"ar1-counts", "nhtemp", "kidney"}
	if testing.Short() {
		names = names[1:2]
	}
	for _, name := range names {
		model := caseModel(t, name)
		exact := orPanic(lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.Exact{Warmup: 300, Draws: 1200}}))
		post := orPanic(lgm.Fit(t.Context(), model, lgm.Options{}))
		want := orPanic(orPanic(exact.Fitted(t.Context(), lgm.PredictOptions{})).Summary(t.Context(), levels))
		fitted := orPanic(post.Fitted(t.Context(), lgm.PredictOptions{}))
		got, draws := orPanic(fitted.Summary(t.Context(), nil)), orPanic(fitted.Draws(t.Context()))
		var byMoments, byDraws, ofMeans []float64
		for row := 0; row < len(want); row += 3 {
			byMoments = append(byMoments, distanceAt(orPanic(fitted.Marginal(t.Context(), row)), want[row].Quantiles))
			byDraws = append(byDraws, distanceAt(orPanic(draws.Marginal(fmt.Sprint(row+1))), want[row].Quantiles))
			ofMeans = append(ofMeans, math.Abs(got[row].Mean-want[row].Mean)/want[row].StdDev)
		}
		requireNear(t, name+": mean distance by moments", stat.Mean(byMoments, nil), 0, 0.017)
		requireNear(t, name+": mean distance by draws", stat.Mean(byDraws, nil), 0, 0.02)
		requireNear(t, name+": mean error of the means", stat.Mean(ofMeans, nil), 0, 0.03)
	}
}

// series returns a model of the rows from first to before last of one simulated series.
func series(field gmrf.Field, counts bool, first, last, observed int) lgm.Model {
	rng := rand.New(rand.NewPCG(1, 2))
	x := generate(40, func(int) float64 { return 2020 + rng.NormFloat64() })
	y := generate(40, func(i int) float64 {
		if i >= observed {
			return math.NaN()
		}
		return math.Round(5 + 3*math.Sin(float64(i)/2) + x[i] - 2020 + rng.Float64())
	})
	var family likelihood.Family = likelihood.Gaussian{Y: y[first:last]}
	if counts {
		family = likelihood.Poisson{Y: y[first:last]}
	}
	return lgm.Model{Likelihood: family, Fixed: []lgm.Covariate{lgm.Intercept(), {Name: "x", Values: x[first:last]}}, Terms: []lgm.Term{
		{Name: "f", Field: field, Values: generate(40, func(i int) float64 { return float64(i + 1) })[first:last]},
		{Name: "g", Field: gmrf.IID{}, Labels: generate(40, func(i int) string { return fmt.Sprint(i%3 + i/12*3) })[first:last]},
	}}
}

func TestNewRowsMatchAFitWithEmptyResponses(t *testing.T) {
	for _, counts := range []bool{false, true} {
		for _, field := range []gmrf.Field{gmrf.AR1{}, gmrf.OU{Range: prior.LogNormal(1, 0.5)}} {
			post := orPanic(lgm.Fit(t.Context(), series(field, counts, 0, 10, 10), lgm.Options{Engine: lgm.INLA{}}))
			whole := orPanic(lgm.Fit(t.Context(), series(field, counts, 0, 14, 10), lgm.Options{Engine: lgm.INLA{}}))
			want := orPanic(orPanic(whole.Fitted(t.Context(), onLink)).Summary(t.Context(), levels))[10:]
			got := orPanic(post.Predict(t.Context(), series(nil, counts, 10, 14, 0), onLink))
			draws := orPanic(got.Draws(t.Context()))
			for row := range want {
				what := fmt.Sprintf("%T, counts %v, row %d", field, counts, row)
				requireNear(t, what, distanceAt(orPanic(got.Marginal(t.Context(), row)), want[row].Quantiles), 0, 0.015)
				requireNear(t, what+" by draws", distanceAt(orPanic(draws.Marginal(fmt.Sprint(row+1))), want[row].Quantiles), 0, 0.035)
			}
			if !slices.Equal(got.Unseen(0), []string{"f"}) || !slices.Equal(got.Unseen(3), []string{"f", "g"}) {
				t.Errorf("the unseen terms are %q and %q", got.Unseen(0), got.Unseen(3))
			}
		}
	}
}

func TestForecastOfAnAutoregression(t *testing.T) {
	const rho, sd = 0.8, 0.6
	y := []float64{0.3, 1.2, 0.7, -0.4, 0.1, 1.5, 2.2, 1.1, 1.9, 2.5}
	term := lgm.Term{Name: "f", Field: gmrf.AR1{Scale: prior.Fixed(sd), Rho: prior.Fixed(rho)}, Values: []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}}
	post := orPanic(lgm.Fit(t.Context(), lgm.Model{Likelihood: likelihood.Gaussian{Y: y, KnownSD: slices.Repeat([]float64{0.5}, 10)}, Terms: []lgm.Term{term}}, lgm.Options{}))
	last, steps := orPanic(post.Marginal("f[10]")), []float64{1, 2, 7}
	rows := lgm.Model{Terms: []lgm.Term{{Name: "f", Values: []float64{11, 12, 17}}}}
	for k, got := range orPanic(orPanic(post.Predict(t.Context(), rows, lgm.PredictOptions{})).Summary(t.Context(), nil)) {
		decay := math.Pow(rho, steps[k])
		requireNear(t, "mean", got.Mean, decay*last.Mean(), 1e-9)
		requireNear(t, "variance", got.StdDev*got.StdDev, math.Pow(decay*last.StdDev(), 2)+sd*sd/(1-rho*rho)*(1-decay*decay), 1e-9)
	}
}

func TestUnseenGroupGetsThePopulation(t *testing.T) {
	model := lgm.Model{Likelihood: likelihood.Gaussian{Y: []float64{1, 2, 4, 5, 3, 9}}, Fixed: []lgm.Covariate{lgm.Intercept()},
		Terms: []lgm.Term{{Name: "g", Field: gmrf.IID{Scale: prior.Fixed(2)}, Labels: []string{"a", "a", "b", "b", "c", "c"}}}}
	post := orPanic(lgm.Fit(t.Context(), model, lgm.Options{}))
	rows := lgm.Model{Terms: []lgm.Term{{Name: "g", Labels: []string{"new", "a", "new"}}}}
	prediction, intercept := orPanic(post.Predict(t.Context(), rows, lgm.PredictOptions{})), orPanic(post.Marginal("(Intercept)"))
	got := orPanic(prediction.Summary(t.Context(), nil))[0]
	requireNear(t, "mean", got.Mean, intercept.Mean(), 0.01)
	requireNear(t, "sd", got.StdDev, math.Hypot(intercept.StdDev(), 2), 0.01)
	if prediction.Unseen(0) == nil || prediction.Unseen(1) != nil {
		t.Errorf("the unseen terms are %q and %q", prediction.Unseen(0), prediction.Unseen(1))
	}
	requireNear(t, "spread between two rows of the new group", orPanic(prediction.Contrast(t.Context(), []int{0}, []int{2})).Difference.StdDev(), 0, 1e-12)
	typical := orPanic(post.Predict(t.Context(), lgm.Model{}, lgm.PredictOptions{Without: []string{"g"}}))
	requireNear(t, "sd without the term", orPanic(typical.Summary(t.Context(), nil))[0].StdDev, intercept.StdDev(), 0.01)
}

// After quadrature over mild groups a Predictor holds Gaussians, and after severe ones draws. Both must keep the fit's marginals.
func TestPredictorKeepsWhatQuadratureFound(t *testing.T) {
	for _, c := range []struct {
		groups, size  int
		sd, tolerance float64
	}{{1000, 10, 0.7, 0.012}, {60, 2, 3, 0.035}} {
		rng, n := rand.New(rand.NewPCG(8, 9)), c.groups*c.size
		effects, year := generate(c.groups, func(int) float64 { return c.sd * rng.NormFloat64() }), generate(n, func(int) float64 { return 2020 + rng.NormFloat64() })
		y := generate(n, func(i int) float64 {
			return float64(min(1, int(1/(1+math.Exp(2020-year[i]-effects[i%c.groups]))/rng.Float64())))
		})
		model := lgm.Model{Likelihood: likelihood.Bernoulli{Y: y}, Fixed: []lgm.Covariate{lgm.Intercept(), {Name: "year", Values: year}},
			Terms: []lgm.Term{{Name: "g", Field: gmrf.IID{}, Index: generate(n, func(i int) int { return i % c.groups })}}}
		post := orPanic(lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.Auto{Tolerance: 0.005, Budget: 4e8}}))
		if method := post.Account().Method; !strings.Contains(method, "quadrature") {
			t.Logf("the fit was by %s: choose data that need quadrature", method)
		}
		for name, without := range map[string][]string{"(Intercept)": {"year", "g"}, "g[0]": {"year", "(Intercept)"}} {
			got := orPanic(orPanic(post.Fitted(t.Context(), lgm.PredictOptions{Scale: lgm.Link, Without: without})).Summary(t.Context(), levels))[0]
			requireNear(t, name, distanceAt(orPanic(post.Marginal(name)), got.Quantiles), 0, c.tolerance)
		}
	}
}

func TestStackPredictsEachPartOnItsOwnScale(t *testing.T) {
	counts, sizes := lgm.Intercept(), lgm.Intercept()
	counts.Name, counts.Rows, sizes.Name, sizes.Rows = "counts", lgm.RowRange(0, 3), "sizes", lgm.RowRange(3, 3)
	stack := func(counts, sizes []float64) likelihood.Stack {
		return likelihood.Stack{{Name: "count", Family: likelihood.Poisson{Y: counts}}, {Name: "size", Family: likelihood.Gaussian{Y: sizes, SD: prior.Fixed(0.1)}}}
	}
	post := orPanic(lgm.Fit(t.Context(), lgm.Model{Likelihood: stack([]float64{190, 200, 210}, []float64{-3, -4, -5}), Fixed: []lgm.Covariate{counts, sizes}}, lgm.Options{}))
	counts.Rows, sizes.Rows = []int{0}, []int{1}
	rows := lgm.Model{Likelihood: stack([]float64{math.NaN()}, []float64{math.NaN()}), Fixed: []lgm.Covariate{counts, sizes}}
	got := orPanic(orPanic(post.Predict(t.Context(), rows, lgm.PredictOptions{Scale: lgm.Observation})).Summary(t.Context(), nil))
	requireNear(t, "the count's mean", got[0].Mean, 200, 0.3)
	requireNear(t, "the count's deviation", got[0].StdDev, math.Sqrt(200*4.0/3), 0.6)
	requireNear(t, "the size's mean", got[1].Mean, -4, 0.01)
	requireNear(t, "the size's deviation", got[1].StdDev, 0.1*math.Sqrt(4.0/3), 0.005)
}
