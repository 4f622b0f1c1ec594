package likelihood

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/prior"
)

func TestWeights(t *testing.T) {
	inner := NegativeBinomial{Y: []float64{3, 0, 8, math.NaN()}}
	l, working := compile(t, Weighted{inner, []float64{2, 0, 0.5, math.NaN()}}), []float64{1}
	if !slices.Equal(l.Observed, []bool{true, false, true, false}) {
		t.Errorf("observed: %v", l.Observed)
	}
	got, plain := evaluate(l, working, -1, 1, 4), evaluate(compile(t, inner), working, -1, 1, 4)
	for row, weight := range []float64{2, 0, 0.5, 0} {
		if want := plus(jet{}, weight, plain.at(row)); got.at(row) != want {
			t.Errorf("row %d is %v, want %v", row, got.at(row), want)
		}
	}
	checkDerivatives(t, l, working, 1)
}

func TestStack(t *testing.T) {
	stack := Stack{{"depth", Gaussian{Y: []float64{10, 30}}}, {"none", Poisson{}}, {"catch", NegativeBinomial{Y: []float64{0, 4, math.NaN()}}}}
	l, working := compile(t, stack), []float64{2, 1}
	if l.Hypers[0].Name != "depth.sd" || l.Hypers[1].Name != "catch.size" || l.Quadratic || l.Unit != 10 {
		t.Errorf("the stack is %+v", l)
	}
	checkDerivatives(t, l, working, 0.5)
	e, out := l.NewEvaluator(), newBatch(3, 4)
	e.SetHypers(working)
	e.Eval(1, []float64{0.5, 0.5, 0.5}, out)
	depth, catch := evaluate(l.Parts[0].Likelihood, working[:1], -1, 0.5, 4), evaluate(l.Parts[2].Likelihood, working[1:], -1, 0.5, 4)
	if out.at(0) != depth.at(1) || out.at(1) != catch.at(0) || out.at(2) != catch.at(1) {
		t.Errorf("rows across the parts are %v", out)
	}

	family, err := l.Spec.Family(Columns{Parts: []Columns{{Y: []float64{math.NaN()}}, {}, {Y: []float64{0}}}})
	if err != nil {
		t.Fatal(err)
	}
	p, means := predictorOf(compile(t, family), working), []float64{0, 0}
	p.Mean(0, means, means)
	_, upTo := p.CDF(1, 0.5)
	near(t, "P(Y = 0)", upTo, math.Exp(catch.LogProb[0]), 1e-13)
	if form, _ := p.MeanForm(1); form != MeanExp || !slices.Equal(means, []float64{0, 1}) {
		t.Errorf("the means are %v, the second of form %v", means, form)
	}
}

func TestBadData(t *testing.T) {
	one, nan := []float64{1, 1}, math.NaN()
	for want, family := range map[string]Family{
		"Y is -1 in row 2, but must be a count":               Poisson{Y: []float64{1, -1}},
		"Y is 2.5 in row 1":                                   Hurdle{Counts: NegativeBinomial{Y: []float64{2.5}}},
		"Y is 3.0000000000000004 in row 1":                    Poisson{Y: []float64{math.Nextafter(3, 4)}},
		"Y is 4 in row 2, but must be at most the number of":  Binomial{Y: []float64{1, 4}, Trials: []float64{3, 3}},
		"Trials is missing in row 2":                          BetaBinomial{Y: one, Trials: []float64{3, nan}},
		"Trials has 0 values, but there are 2 responses":      Binomial{Y: one},
		"Y is 2 in row 1, but must be 0 or 1":                 Bernoulli{Y: []float64{2}},
		"there is no link":                                    Bernoulli{Y: one, Link: 7},
		"Y is +Inf in row 1":                                  Gaussian{Y: []float64{math.Inf(1)}},
		"KnownSD is 0 in row 1":                               Gaussian{Y: one, KnownSD: []float64{0, 1}},
		"not both":                                            Gaussian{Y: one, KnownSD: one, SD: prior.Flat()},
		"obs.sd: prior half_normal(-1)":                       Gaussian{Y: one, SD: prior.HalfNormal(-1)},
		"Y is 0 in row 1, but must be a positive":             Gamma{Y: []float64{0}},
		"Y is 1 in row 1, but must be strictly between":       Beta{Y: one},
		"Event is 2 in row 2":                                 Weibull{Y: one, Event: []float64{1, 2}},
		"obs.power lies strictly between 1 and 2":             Tweedie{Y: one, Power: prior.Fixed(2)},
		"Weights is -1 in row 1":                              Weighted{Poisson{Y: one}, []float64{-1, 1}},
		"the family is nil":                                   Weighted{},
		"Counts is nil":                                       ZeroInflated{},
		"needs a LogProb":                                     Custom{Y: one},
		"a name of its own":                                   Stack{{"a", Poisson{Y: one}}, {"a", Poisson{Y: one}}},
		`part "b": Y is -2 in row 1, but must be a finite nu`: Stack{{"a", Poisson{Y: one}}, {"b", Tweedie{Y: []float64{-2}}}},
	} {
		if _, err := family.Compile(); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestDefaultsFollowTheUnits(t *testing.T) {
	metres, millimetres := []float64{1.2, 3.4, 2.2}, []float64{1200, 3400, 2200}
	for _, family := range []func(y []float64) Family{
		func(y []float64) Family { return Gaussian{Y: y} },
		func(y []float64) Family { return Gaussian{Y: y[:1]} },
		func(y []float64) Family { return StudentT{Y: y} },
	} {
		median := func(l *Likelihood) float64 {
			transform, _ := prior.Bind(l.Hypers[0])
			return transform.Natural(transform.Quantile(0.5))
		}
		small, large := compile(t, family(metres)), compile(t, family(millimetres))
		near(t, "the unit", large.Unit, 1000*small.Unit, 1e-12)
		near(t, "the prior's median", median(large), 1000*median(small), 1e-12)
	}
}

func TestLevelSpreadFollowsTheRows(t *testing.T) {
	l := compile(t, Weighted{Stack{{"a", Poisson{Y: []float64{1}}}, {"b", Weibull{Y: []float64{80}}}}, []float64{1, 1}})
	// Lifetimes near 80 years have a shape near 8, which moves the level by 7·log 80.
	if l.LevelSpread([]int{0}) != 0 || l.LevelSpread([]int{1}) < 3*7*math.Log(80) || l.LevelSpread(nil) != l.LevelSpread([]int{1}) {
		t.Errorf("the spreads are %g, %g and %g", l.LevelSpread([]int{0}), l.LevelSpread([]int{1}), l.LevelSpread(nil))
	}
}
