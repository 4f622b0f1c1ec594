package check_test

import (
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/check"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

// A row's density given some others is a ratio of two evidences, each from a fit of its own.
func TestLeavingOutMatchesRefits(t *testing.T) {
	const n = 24
	for name, model := range map[string]func([]float64) lgm.Model{"gaussian": gaussianModel, "poisson": poissonModel, "sparse": sparseModel} {
		if testing.Short() && name != "poisson" {
			continue
		}
		y := simulate(t, model, n, 1)[0]
		evidence := func(out func(row int) bool) float64 {
			kept := slices.Clone(y)
			for row := range kept {
				if out(row) {
					kept[row] = math.NaN()
				}
			}
			return fit(t, model(kept), nil).LogEvidence()
		}
		posteriors := []*lgm.Posterior{fit(t, model(y), nil), fit(t, model(y), lgm.INLA{}), fit(t, model(y), lgm.Exact{Warmup: 100, Draws: 300})}
		for _, size := range []int{1, 4} {
			want, without := make([]float64, n), 0.0
			for i := range want {
				if i%size == 0 {
					without = evidence(func(row int) bool { return row/size == i/size })
				}
				want[i] = evidence(func(row int) bool { return row/size == i/size && row != i }) - without
			}
			for _, post := range posteriors {
				gap := 0.0
				for i, got := range must(check.LeaveGroupOut(t.Context(), post, groupsOf(n, size))).Pointwise {
					gap += math.Abs(got-want[i]) / n
				}
				t.Logf("%s, %s, groups of %d: %.4f nats a row", name, post.Engine(), size, gap)
				requireNear(t, name+": the mean gap", gap, 0, 0.02)
			}
		}
	}
}

func readNumbers(path string) (lines [][]float64) {
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		var numbers []float64
		for _, word := range strings.Fields(line) {
			numbers = append(numbers, must(strconv.ParseFloat(word, 64)))
		}
		lines = append(lines, numbers)
	}
	return lines
}

// testdata/loo.R wrote the files, with the R package loo.
func TestCriteriaMatchR(t *testing.T) {
	want, c := readNumbers("testdata/loo.txt"), must(check.CriteriaOfDraws(readNumbers("testdata/draws.txt")))
	totals := []float64{c.PSIS.ELPD, c.PSIS.StdErr, c.ParametersPSIS, c.WAIC.ELPD, c.WAIC.StdErr, c.ParametersWAIC}
	for k, got := range [][]float64{c.PSIS.Pointwise, c.ParetoK, c.WAIC.Pointwise, totals} {
		for i := range got {
			requireNear(t, []string{"PSIS", "k", "WAIC", "a total"}[k], got[i], want[k][i], 1e-9)
		}
	}
	if !slices.Equal(c.PSIS.Doubtful, []int{7}) || !slices.Equal(c.WAIC.Doubtful, []int{7}) {
		t.Errorf("the doubtful rows are %v and %v, want the outlier", c.PSIS.Doubtful, c.WAIC.Doubtful)
	}
	for k, weight := range must(check.StackingWeights(c.PSIS, check.Score{Pointwise: want[5]}, check.Score{Pointwise: want[6]})) {
		requireNear(t, "a stacking weight", weight, want[4][k], 1e-3)
	}
}

// With a known deviation and a flat prior, a mean is exactly one parameter.
func TestCriteriaOfAMean(t *testing.T) {
	y, intercept := []float64{0.3, -1, 0.5, 1.2, math.NaN(), -0.4, 0.9, 0.1, -1.5}, lgm.Intercept()
	intercept.Prior = prior.Flat()
	post := fit(t, lgm.Model{Likelihood: likelihood.Gaussian{Y: y, SD: prior.Fixed(1)}, Fixed: []lgm.Covariate{intercept}}, nil)
	c, loo := must(check.CriteriaOf(t.Context(), post, check.DrawOptions{})), must(check.LOO(t.Context(), post))
	pit := must(check.PIT(t.Context(), post, 1))
	requireNear(t, "DIC's parameters", c.ParametersDIC, 1, 0.08)
	requireNear(t, "PSIS", c.PSIS.ELPD, loo.ELPD, 0.08)
	z := (0.3 - (-0.2 / 7)) / math.Sqrt(8.0/7)
	requireNear(t, "the first row's CPO", loo.Pointwise[0], -z*z/2-math.Log(2*math.Pi*8/7)/2, 1e-12)
	requireNear(t, "its PIT", pit[0], math.Erfc(-z/math.Sqrt2)/2, 1e-4)
	if !math.IsNaN(loo.Pointwise[4]) || !math.IsNaN(c.WAIC.Pointwise[4]) || !math.IsNaN(pit[4]) {
		t.Error("the row without a response has a score")
	}
	if _, err := check.EvidenceWeights(post); !errors.Is(err, lgm.ErrInput) {
		t.Errorf("under a flat prior, weights by evidence give %v", err)
	}
}

func TestComparisonPrefersTheTrueModel(t *testing.T) {
	y := make([]float64, 60)
	for i := range y {
		y[i] = float64(i/4%3*6 + i%3)
	}
	pooled := poissonModel(y)
	pooled.Terms = nil
	posteriors := []*lgm.Posterior{fit(t, pooled, nil), fit(t, poissonModel(y), nil)}
	scores := []check.Score{must(check.LOO(t.Context(), posteriors[0])), must(check.LOO(t.Context(), posteriors[1]))}
	if d := must(check.Compare(scores...)); d[1] != (check.Difference{}) || !(d[0].ELPD < -4*d[0].StdErr) {
		t.Errorf("the differences are %v", d)
	}
	requireNear(t, "the weight by evidence", must(check.EvidenceWeights(posteriors...))[1], 1, 1e-6)
	scores[0].Pointwise[3] = math.NaN()
	if _, err := check.Compare(scores...); !errors.Is(err, lgm.ErrInput) {
		t.Errorf("scores of different rows give %v", err)
	}
	constant := func(value float64) *lgm.Quantities {
		return &lgm.Quantities{Names: []string{"total"}, Draws: [][]float64{slices.Repeat([]float64{value}, 100)}}
	}
	requireNear(t, "the average", must(must(check.Average([]float64{0.3, 0.7}, constant(0), constant(1))).Summary(nil))[0].Mean, 0.7, 1e-12)
}

// In pairs of binary rows under a wide scale, one row's cavity is far from normal. Two integrals give its exact density.
func TestLeavingOutOneOfABinaryPair(t *testing.T) {
	const sd = 4
	model := lgm.Model{Likelihood: likelihood.Bernoulli{Y: []float64{1, 1, 1, 0}}, Terms: []lgm.Term{{Name: "g", Field: gmrf.IID{Scale: prior.Fixed(sd)}, Labels: groupsOf(4, 2)}}}
	both := quad.Fixed(func(z float64) float64 { return distuv.UnitNormal.Prob(z) / math.Pow(1+math.Exp(-sd*z), 2) }, -8, 8, 200, nil, 0)
	got := must(check.LOO(t.Context(), fit(t, model, nil))).Pointwise
	requireNear(t, "a row that agrees", got[0], math.Log(2*both), 2e-3)
	requireNear(t, "a row that disagrees", got[3], math.Log(1-2*both), 2e-3)
}
