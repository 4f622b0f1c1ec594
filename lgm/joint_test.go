package lgm_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

func labelled(n int, level func(i int) int) []string {
	return generate(n, func(i int) string { return fmt.Sprint(level(i)) })
}

// panel returns rows first to before last of a table with 12 times and 3 sites for each, of which the first 8 times are observed.
func panel(first, last int, term func(times []float64, sites []string) []lgm.Term) lgm.Model {
	rng, intercept := rand.New(rand.NewPCG(5, 6)), lgm.Intercept()
	intercept.Prior = prior.Normal(0, 2)
	y := generate(36, func(i int) float64 { return math.Sin(float64(i/3)) + float64(i%3) + rng.NormFloat64()/2 })
	copy(y[24:], slices.Repeat([]float64{math.NaN()}, 12))
	times, sites := generate(36, func(i int) float64 { return float64(i / 3) }), labelled(36, func(i int) int { return i % 3 })
	return lgm.Model{Likelihood: likelihood.Gaussian{Y: y[first:last], SD: prior.Fixed(0.5)}, Fixed: []lgm.Covariate{intercept}, Terms: term(times[first:last], sites[first:last])}
}

// With its hyperparameters fixed, a Gaussian model's forecast is exactly that of a fit which has the rows.
func TestForecastsOfJoinedFields(t *testing.T) {
	one, series := prior.Fixed(1), gmrf.AR1{Scale: prior.Fixed(0.7), Rho: prior.Fixed(0.8)}
	for name, term := range map[string]func(times []float64, sites []string) []lgm.Term{
		"replicates": func(times []float64, sites []string) []lgm.Term {
			return []lgm.Term{{Name: "f", Field: series, Values: times, Replicate: sites}}
		},
		"product": func(times []float64, sites []string) []lgm.Term {
			return []lgm.Term{{Name: "f", Field: gmrf.IID{Scale: one}, Labels: sites, SumToZero: true, Group: &lgm.Group{Field: gmrf.AR1{Rho: series.Rho}, Values: times}}}
		},
		"season and constrained sites": func(times []float64, sites []string) []lgm.Term {
			return []lgm.Term{{Name: "f", Field: series, Values: times}, {Name: "s", Field: gmrf.Seasonal{Period: 3, Scale: one}, Values: times},
				{Name: "g", Field: gmrf.IID{Scale: one}, Labels: sites, SumToZero: true}}
		},
		"multiplier": func(times []float64, _ []string) []lgm.Term {
			shared := lgm.Multiplier{Prior: prior.Fixed(-0.6), Rows: generate(len(times)/3, func(i int) int { return 3 * i })}
			return []lgm.Term{{Name: "f", Field: series, Values: times, Multipliers: []lgm.Multiplier{shared}}}
		},
	} {
		whole := orPanic(orPanic(lgm.Fit(t.Context(), panel(0, 36, term), lgm.Options{})).Fitted(t.Context(), onLink))
		forecast := orPanic(orPanic(lgm.Fit(t.Context(), panel(0, 24, term), lgm.Options{})).Predict(t.Context(), panel(21, 36, term), onLink))
		want, drawn := orPanic(whole.Summary(t.Context(), nil))[21:], orPanic(orPanic(forecast.Draws(t.Context())).Summary(nil))
		for row, got := range orPanic(forecast.Summary(t.Context(), nil)) {
			requireNear(t, name+": a mean", got.Mean, want[row].Mean, 1e-7)
			requireNear(t, name+": a deviation", got.StdDev, want[row].StdDev, 1e-7)
			requireNear(t, name+": a mean of draws", drawn[row].Mean, got.Mean, 0.06*got.StdDev)
			requireNear(t, name+": a deviation of draws", drawn[row].StdDev, got.StdDev, 0.05*got.StdDev)
		}
	}
}

// Pairs of levels that no fitted row has are off the pattern of the selected inverse.
func TestNewPairsOfCrossedLevels(t *testing.T) {
	const levels = 12
	model := func(first, last int) lgm.Model {
		n, intercept := 2*levels+levels*levels, lgm.Intercept()
		intercept.Prior = prior.Normal(0, 1)
		y := generate(n, func(i int) float64 { return []float64{math.Sin(float64(i)), math.NaN()}[min(i/(2*levels), 1)] })
		a, b := labelled(n, func(i int) int { return i % levels }), labelled(n, func(i int) int { return (i + i/levels) % levels })
		return lgm.Model{Likelihood: likelihood.Gaussian{Y: y[first:last], SD: prior.Fixed(0.3)}, Fixed: []lgm.Covariate{intercept}, Terms: []lgm.Term{
			{Name: "a", Field: gmrf.IID{Scale: prior.Fixed(1)}, Labels: a[first:last], SumToZero: true}, {Name: "b", Field: gmrf.IID{Scale: prior.Fixed(2)}, Labels: b[first:last]}}}
	}
	whole := orPanic(lgm.Fit(t.Context(), model(0, 2*levels+levels*levels), lgm.Options{}))
	want, post := orPanic(orPanic(whole.Fitted(t.Context(), onLink)).Summary(t.Context(), nil)), orPanic(lgm.Fit(t.Context(), model(0, 2*levels), lgm.Options{}))
	for _, last := range []int{2*levels + 1, len(want)} {
		for row, got := range orPanic(orPanic(post.Predict(t.Context(), model(2*levels, last), onLink)).Summary(t.Context(), nil)) {
			requireNear(t, "a deviation", got.StdDev, want[2*levels+row].StdDev, 1e-9)
		}
	}
}

// walkOfCounts has few counts, so its latent values are skewed, and they sum to zero.
func walkOfCounts(n int) lgm.Model {
	y := generate(n, func(i int) float64 { return float64(i * i % 7 / 2 * (i % 3)) })
	return lgm.Model{Likelihood: likelihood.Poisson{Y: y}, Fixed: []lgm.Covariate{lgm.Intercept()}, Offset: slices.Repeat([]float64{0.5}, n),
		Terms: []lgm.Term{{Name: "f", Field: gmrf.RW1{Scale: prior.Fixed(math.Sqrt(float64(n)) / 2)}, Index: lgm.RowRange(0, n)}}}
}

// The two sizes take the two ways of summing over the rows that bend the posterior.
func TestDrawsKeepCorrectionsAndConstraints(t *testing.T) {
	for _, n := range []int{30, 1100} {
		for _, engine := range []lgm.Engine{lgm.INLA{}, lgm.Auto{Tolerance: 0.2}} {
			post := orPanic(lgm.Fit(t.Context(), walkOfCounts(n), lgm.Options{Engine: engine}))
			walk := orPanic(post.Fitted(t.Context(), lgm.PredictOptions{Scale: lgm.Link, Without: []string{"(Intercept)"}, WithoutOffset: true, Draws: 2000}))
			draws, rows := orPanic(walk.Draws(t.Context())), orPanic(post.Summary(t.Context(), []float64{0.5}))
			requireNear(t, "the largest sum", floats.Norm(orPanic(walk.WithDraws(20).Totals(t.Context(), nil, nil)).Draws[0], math.Inf(1)), 0, 1e-8)
			var shift, stretch, skewness, wanted float64
			for i, want := range rows[len(rows)-n:] {
				mean, sd := stat.MeanStdDev(draws.Draws[i], nil)
				shift, stretch = shift+(mean-want.Mean)/want.StdDev/float64(n), stretch+sd/want.StdDev/float64(n)
				skewness, wanted = skewness+stat.Skew(draws.Draws[i], nil)/float64(n), wanted+6*(want.Mean-want.Quantiles[0])/want.StdDev/float64(n)
			}
			requireNear(t, "the shift", shift, 0, 0.01)
			requireNear(t, "the stretch", stretch, 1, 0.03) // a value's marginal counts only its own rows, and a draw all
			if requireNear(t, "the skewness", skewness, wanted, 0.06); wanted > -0.1 {
				t.Errorf("the skewness %v is too slight to test", wanted)
			}
		}
	}
}

// Where the mean depends on a hyperparameter, quadrature and draws reach it by different ways.
func TestResponseMomentsMatchDraws(t *testing.T) {
	y := generate(60, func(i int) float64 { return float64(i % 5 * (1 + i%4)) })
	positive := generate(60, func(i int) float64 { return y[i] + 0.5 })
	for _, family := range []likelihood.Family{
		likelihood.ZeroInflated{Counts: likelihood.Poisson{Y: y}}, likelihood.Hurdle{Counts: likelihood.Poisson{Y: y}}, likelihood.LogNormal{Y: positive},
		likelihood.Weibull{Y: positive}, likelihood.Binomial{Y: y, Trials: slices.Repeat([]float64{16}, 60)}, likelihood.Gaussian{Y: y},
		likelihood.Poisson{Y: y}, likelihood.NegativeBinomial{Y: y}, likelihood.Bernoulli{Y: generate(60, func(i int) float64 { return min(y[i], 1) })},
	} {
		model := lgm.Model{Likelihood: family, Fixed: []lgm.Covariate{lgm.Intercept()}, Terms: []lgm.Term{{Name: "g", Field: gmrf.IID{}, Labels: labelled(60, func(i int) int { return i % 4 })}}}
		post := orPanic(lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.INLA{}}))
		for _, scale := range []lgm.Scale{lgm.Response, lgm.Observation} {
			p, what := orPanic(post.Fitted(t.Context(), lgm.PredictOptions{Scale: scale})), fmt.Sprintf("%T, %v: ", family, scale)
			first := orPanic(p.Combine(t.Context(), sparse.NewCSR(1, 60, []int{0, 1}, []int{0}, []float64{1})))
			got, want := orPanic(p.Summary(t.Context(), nil))[0], orPanic(first.Summary([]float64{0.8}))[0]
			requireNear(t, what+"the mean", got.Mean, want.Mean, 0.07*want.StdDev)
			requireNear(t, what+"the deviation", got.StdDev, want.StdDev, 0.12*want.StdDev)
			above := floats.Count(func(x float64) bool { return x > want.Quantiles[0] }, first.Draws[0])
			requireNear(t, what+"the exceedance", orPanic(p.Exceeds(t.Context(), want.Quantiles[0]))[0], float64(above)/lgm.DefaultDraws, 0.025)
		}
	}
}

func TestTotalOfAGridIsStreamed(t *testing.T) {
	cells, draws := 1_000_000, 40
	if testing.Short() {
		cells = 20_000
	}
	post := orPanic(lgm.Fit(t.Context(), walkOfCounts(30), lgm.Options{Engine: lgm.INLA{}}))
	index, options := generate(cells, func(i int) int { return i % 30 }), lgm.PredictOptions{WithoutOffset: true, Draws: draws, Seed: 7, Threads: 2}
	piece := func(index []int) *lgm.Prediction {
		return orPanic(post.Predict(t.Context(), lgm.Model{Terms: []lgm.Term{{Name: "f", Index: index}}}, options))
	}
	var before, after runtime.MemStats
	grid := piece(index)
	runtime.ReadMemStats(&before)
	whole := orPanic(grid.Totals(t.Context(), nil, nil)).Draws[0]
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uint64(8*cells*draws/4) {
		t.Errorf("the total allocates %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
	pieces := make([]float64, draws)
	for part := range slices.Chunk(index, cells/7) {
		floats.Add(pieces, orPanic(piece(part).Totals(t.Context(), nil, nil)).Draws[0])
	}
	if !floats.EqualApprox(pieces, whole, 1e-10) {
		t.Errorf("the pieces give %v, and the whole %v", pieces[:3], whole[:3])
	}
}

func TestConcurrentQuestionsGiveTheSameBits(t *testing.T) {
	answers := make([][]any, 8)
	posteriors := generate(2, func(k int) *lgm.Posterior {
		return orPanic(lgm.Fit(t.Context(), series(gmrf.AR1{}, true, 0, 30, 30), lgm.Options{Engine: lgm.INLA{}, Threads: 1 + 7*k}))
	})
	var group sync.WaitGroup
	for k := range answers {
		group.Go(func() {
			post := posteriors[k%2]
			p := orPanic(post.Predict(t.Context(), series(nil, true, 25, 40, 0), lgm.PredictOptions{Scale: lgm.Observation, Draws: 600}))
			left, _, _ := post.LeaveOut(t.Context(), labelled(30, func(i int) int { return i / 4 }))
			answers[k] = []any{orPanic(p.Summary(t.Context(), levels)), orPanic(p.Draws(t.Context())), left}
		})
	}
	group.Wait()
	for k := range answers {
		if !reflect.DeepEqual(answers[k], answers[0]) {
			t.Errorf("caller %d has other answers", k)
		}
	}
}

func TestCancelledCallSpoilsNoLaterOne(t *testing.T) {
	post := orPanic(lgm.Fit(t.Context(), walkOfCounts(30), lgm.Options{}))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := post.Fitted(ctx, onLink); err != context.Canceled {
		t.Errorf("a cancelled call gives %v", err)
	}
	p, calls := orPanic(post.Fitted(t.Context(), lgm.PredictOptions{Threads: 1})), 0
	ctx, cancel = context.WithCancel(t.Context())
	if _, err := p.Apply(ctx, nil, func(_, _ []float64) { calls++; cancel() }); err != context.Canceled || calls != 1 {
		t.Errorf("cancelling in the first draw gives %v after %d draws", err, calls)
	}
	var panicked *lgm.PanicError
	if _, err := p.Apply(t.Context(), nil, func(_, out []float64) { out[0]++ }); !errors.As(err, &panicked) {
		t.Errorf("a panic in the function gives %v", err)
	}
}

func TestBadRowsAreRefusedByName(t *testing.T) {
	post := orPanic(lgm.Fit(t.Context(), walkOfCounts(30), lgm.Options{Engine: lgm.Mode{}}))
	terms, offset := []lgm.Term{{Name: "f", Index: []int{1, 2}}}, []float64{0, 0}
	for want, rows := range map[string]lgm.Model{
		"had an offset":     {Terms: terms},
		"NaN in row 2":      {Terms: terms, Offset: []float64{0, math.NaN()}},
		`lack the term "f"`: {Offset: offset},
		`no term "h"`:       {Terms: append(slices.Clone(terms), lgm.Term{Name: "h", Index: []int{0, 0}}), Offset: offset},
		`no covariate "x"`:  {Terms: terms, Offset: offset, Fixed: []lgm.Covariate{{Name: "x", Values: offset}}},
		"fit had poisson":   {Terms: terms, Offset: offset, Likelihood: likelihood.Gamma{Y: []float64{1, 1}}},
	} {
		if _, err := post.Predict(t.Context(), rows, lgm.PredictOptions{}); !errors.Is(err, lgm.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// A year is centred inside the fit, which must not show when it or the intercept is left out.
func TestCovariateLeftOutCountsAsZero(t *testing.T) {
	post := orPanic(lgm.Fit(t.Context(), series(gmrf.AR1{}, false, 0, 30, 30), lgm.Options{Engine: lgm.Mode{}}))
	without := func(name string) float64 {
		return orPanic(orPanic(post.Fitted(t.Context(), lgm.PredictOptions{Without: []string{"f", "g", name}})).Summary(t.Context(), nil))[0].Mean
	}
	requireNear(t, "without x", without("x"), orPanic(post.Marginal("(Intercept)")).Mean(), 1e-3)
	requireNear(t, "without the intercept", without("(Intercept)"), series(nil, false, 0, 1, 0).Fixed[1].Values[0]*orPanic(post.Marginal("x")).Mean(), 1e-3)
}

func TestFarRowsAreRefusedBeforeTheFieldGrows(t *testing.T) {
	days := generate(12, func(i int) time.Time { return time.Date(2024, time.Month(1+i/3), 1, 0, 0, 0, 0, time.UTC) })
	model := panel(0, 12, func(times []float64, sites []string) []lgm.Term {
		return []lgm.Term{{Name: "f", Field: gmrf.AR1{}, Values: times}, {Name: "g", Field: gmrf.RW1{}, Dates: days, Replicate: sites}}
	})
	post := orPanic(lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.Mode{}, MemoryLimit: 32 << 20}))
	predict := func(step float64, years int) (*lgm.Prediction, error) {
		return post.Predict(t.Context(), lgm.Model{Terms: []lgm.Term{{Name: "f", Values: []float64{step}},
			{Name: "g", Dates: []time.Time{days[0].AddDate(years, 0, 0)}, Replicate: []string{"0"}}}}, onLink)
	}
	_, farTime := predict(3e6, 0)
	_, farDate := predict(5, 5000)
	_, manyDraws := orPanic(predict(500, 30)).WithDraws(5_000_000).Draws(t.Context())
	for _, err := range []error{farTime, farDate, manyDraws} {
		if !errors.Is(err, lgm.ErrLimit) {
			t.Errorf("got %v, want a limit", err)
		}
	}
}
