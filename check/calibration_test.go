package check_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/latentgo/latent/check"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

func TestDefaultEngineIsCalibrated(t *testing.T) {
	for name, model := range map[string]func([]float64) lgm.Model{"gaussian": gaussianModel, "sparse": sparseModel, "binary": binaryModel} {
		t.Run(name, func(t *testing.T) {
			c := must(check.Calibration{Model: model, Rows: 60, Replicates: replicatesOr(30), Options: lgm.Options{Seed: 1}}.Run(t.Context()))
			for _, r := range c.Parameters {
				t.Logf("%-14s distance %.3f, p %.3f, coverage %.3f", r.Name, r.Distance, r.PValue, r.Coverage)
			}
			if !c.Passed() || c.Warned > 0 {
				t.Errorf("it is not: %d warnings, failures %v", c.Warned, c.Failures)
			}
		})
	}
}

func TestCalibrationFindsAWrongLikelihood(t *testing.T) {
	model := func(y []float64) lgm.Model {
		family := likelihood.Weighted{Family: likelihood.Poisson{Y: y}, Weights: slices.Repeat([]float64{25}, len(y))}
		return lgm.Model{Likelihood: family, Fixed: fixedEffects(1, len(y))}
	}
	if must(check.Calibration{Model: model, Rows: 10, Replicates: 100, Options: lgm.Options{Engine: lgm.INLA{}}}.Run(t.Context())).Passed() {
		t.Error("a posterior that counts each row 25 times passes")
	}
}

func TestCalibrationRefusesDefaultPriors(t *testing.T) {
	model := func(y []float64) lgm.Model {
		return lgm.Model{Likelihood: likelihood.Gaussian{Y: y}, Fixed: []lgm.Covariate{lgm.Intercept()}}
	}
	if _, err := (check.Calibration{Model: model, Rows: 10}).Run(t.Context()); !errors.Is(err, lgm.ErrInput) {
		t.Errorf("it gives %v", err)
	}
}

// Eight weeks are fitted, and the ninth is forecast. Intervals of counts hold their ends, so they may cover more.
func TestForecastIntervalsCover(t *testing.T) {
	const fitted, ahead = 56, 7
	for name, family := range map[string]func(y []float64) likelihood.Family{
		"gaussian": func(y []float64) likelihood.Family { return likelihood.Gaussian{Y: y, SD: prior.LogNormal(-1, 0.3)} },
		"poisson":  func(y []float64) likelihood.Family { return likelihood.Poisson{Y: y} },
	} {
		model := func(y []float64) lgm.Model {
			return lgm.Model{Likelihood: family(y), Fixed: fixedEffects(2, len(y))[:1], Terms: []lgm.Term{seriesTerm(len(y))}}
		}
		count, days, weeks := replicatesOr(25), 0.0, 0.0
		share := func(e lgm.Estimate, y float64) float64 {
			if y < e.Quantiles[0] || y > e.Quantiles[1] {
				return 0
			}
			return 1 / float64(count)
		}
		for i, y := range simulate(t, model, fitted+ahead, count) {
			rows := lgm.Model{Terms: []lgm.Term{{Name: "f", Index: lgm.RowRange(fitted, ahead)}}}
			p := must(fit(t, model(y[:fitted]), nil).Predict(t.Context(), rows, lgm.PredictOptions{Scale: lgm.Observation, Draws: 1000, Seed: uint64(i)}))
			total := 0.0
			for day, e := range must(p.Summary(t.Context(), []float64{0.05, 0.95})) {
				days, total = days+share(e, y[fitted+day])/ahead, total+y[fitted+day]
			}
			weeks += share(must(must(p.Totals(t.Context(), nil, nil)).Summary([]float64{0.05, 0.95}))[0], total)
		}
		t.Logf("%s: 90%% intervals cover %.3f of days and %.3f of weeks", name, days, weeks)
		noise := 3 * math.Sqrt(0.09/float64(count))
		if min(days, weeks) < 0.9-noise || name == "gaussian" && max(days, weeks) > 0.9+noise {
			t.Errorf("%s: 90%% intervals cover %.3f of days and %.3f of weeks", name, days, weeks)
		}
	}
}

func TestPITIsUniformOnlyUnderTheRightModel(t *testing.T) {
	for name, model := range map[string]func([]float64) lgm.Model{"gaussian": gaussianModel, "sparse": sparseModel} {
		pit := must(check.PIT(t.Context(), fit(t, model(simulate(t, model, 400, 1)[0]), lgm.INLA{}), 1))
		if distance, p := check.Uniformity(pit); p < 0.01 {
			t.Errorf("%s: the distance from uniform is %.3f", name, distance)
		}
	}
	y := slices.Repeat([]float64{0, 0, 9, 14}, 50)
	post := fit(t, poissonModel(y), lgm.INLA{})
	if _, p := check.Uniformity(must(check.PIT(t.Context(), post, 1))); p > 1e-6 {
		t.Errorf("overdispersed counts have the p-value %v", p)
	}
	replications := must(check.PosteriorPredictive(t.Context(), post, y, check.DrawOptions{}))
	requireNear(t, "the p-value of the mean", replications[0].PValue, 0.5, 0.15)
	requireNear(t, "the p-value of the zeros", replications[4].PValue, 0, 0)
}

func TestPriorPredictiveHasThePriorsMoments(t *testing.T) {
	y := make([]float64, 8)
	first := check.Statistic{Name: "square", Of: func(y []float64) float64 { return y[0] * y[0] }}
	model := gaussianModel(y)
	draws := must(check.PriorPredictive(t.Context(), model, y, check.DrawOptions{Draws: 20_000}, first))[0].Replicated
	got, x := must((&lgm.Quantities{Draws: [][]float64{draws}}).Summary(nil))[0].Mean, model.Fixed[1].Values[0]
	requireNear(t, "a response's variance", got, 0.25+0.25*x*x+1+math.Exp(0.5), 0.12)
}

func TestSensitivityMatchesARefit(t *testing.T) {
	y := simulate(t, poissonModel, 32, 1)[0]
	other := poissonModel(y)
	other.Terms[0], other.Fixed[1].Prior = groupTerm(len(y), 4, 0.2), prior.Normal(0.2, 0.2)
	refit := fit(t, other, nil)
	for _, engine := range []lgm.Engine{lgm.Auto{}, lgm.Exact{Warmup: 100, Draws: 1000}} {
		r := must(check.Sensitivity(t.Context(), fit(t, poissonModel(y), engine), map[string]prior.Prior{"g.sd": prior.HalfNormal(0.2), "x": other.Fixed[1].Prior}))
		if !r.Reliable || r.Parameters[0].Distance < 0.1 {
			t.Errorf("%v: the reweighting is %+v", engine, r)
		}
		for _, shift := range r.Parameters {
			m := must(refit.Marginal(shift.Name))
			requireNear(t, shift.Name+" at its median", m.CDF(shift.After.Median), 0.5, 0.04)
			requireNear(t, shift.Name+" at its upper bound", m.CDF(shift.After.Upper), 0.975, 0.015)
		}
	}
}
