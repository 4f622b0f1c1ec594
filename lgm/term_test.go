package lgm_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/prior"
)

func withIntercept(family likelihood.Family, terms ...lgm.Term) lgm.Model {
	return lgm.Model{Likelihood: family, Fixed: []lgm.Covariate{lgm.Intercept()}, Terms: terms}
}

// requireSameFit compares all parameters in order. Those of b are in the units that unit gives for their names; nil is 1.
func requireSameFit(t *testing.T, a, b lgm.Model, unit func(name string) float64) {
	t.Helper()
	quartiles := []float64{0.25, 0.5, 0.75}
	first, second := orPanic(fitByINLA(t, a).Summary(t.Context(), quartiles)), orPanic(fitByINLA(t, b).Summary(t.Context(), quartiles))
	if len(first) != len(second) {
		t.Fatalf("the fits have %d and %d parameters", len(first), len(second))
	}
	for k, row := range first {
		factor := 1.0
		if unit != nil {
			factor = unit(row.Name)
		}
		for q, want := range row.Quantiles {
			if got := second[k].Quantiles[q] / factor; !(math.Abs(got-want) <= 0.01*(row.Quantiles[2]-row.Quantiles[0])) {
				t.Fatalf("%s has the quartiles %v, and %s has %v in units of %v", row.Name, row.Quantiles, second[k].Name, second[k].Quantiles, factor)
			}
		}
	}
}

func TestGapsInTimeCount(t *testing.T) {
	missing := math.NaN()
	for _, field := range []gmrf.Field{gmrf.AR1{}, gmrf.RW1{}, gmrf.RW2{}, gmrf.Seasonal{Period: 3}} {
		requireSameFit(t,
			withIntercept(likelihood.Poisson{Y: []float64{3, 5, 9, 14, 11, 7, 22}}, lgm.Term{Name: "f", Field: field, Values: []float64{1, 2, 3, 4, 5, 6, 10}}),
			withIntercept(likelihood.Poisson{Y: []float64{3, 5, 9, 14, 11, 7, missing, missing, missing, 22}}, lgm.Term{Name: "f", Field: field, Index: lgm.RowRange(0, 10)}), nil)
	}
}

func TestMonthlyDatesAreSteps(t *testing.T) {
	y := likelihood.Poisson{Y: []float64{3, 5, 9, 14, 11, 7, 22}}
	months := generate(7, func(i int) time.Time { return time.Date(2023, time.Month(11+i), 1, 0, 0, 0, 0, time.UTC) })
	requireSameFit(t, withIntercept(y, lgm.Term{Name: "f", Field: gmrf.AR1{}, Dates: months}),
		withIntercept(y, lgm.Term{Name: "f", Field: gmrf.AR1{}, Index: lgm.RowRange(0, 7)}), nil)
}

func TestOrderOfRowsDoesNotMatter(t *testing.T) {
	const n = 90
	rng := rand.New(rand.NewPCG(1, 2))
	points, noise := scatterPoints(rng, n), generate(n, func(int) float64 { return 0.3 * rng.NormFloat64() })
	y := poissonCounts(rng, generate(n, func(i int) float64 { return noise[i%9] + math.Sin(float64(i/9)) + 2*points[i].X }), 2).Y
	model := func(order []int) lgm.Model {
		return withIntercept(likelihood.Poisson{Y: generate(n, func(k int) float64 { return y[order[k]] })},
			lgm.Term{Name: "group", Field: gmrf.IID{}, Labels: generate(n, func(k int) string { return string(rune('z' - order[k]%9)) })},
			lgm.Term{Name: "time", Field: gmrf.RW1{}, Values: generate(n, func(k int) float64 { return float64(order[k]/9 + 1) })},
			lgm.Term{Name: "space", Field: gmrf.Matern{MeshOptions: mesh.Options{MaxEdge: 0.3}}, Points: generate(n, func(k int) mesh.Point { return points[order[k]] })})
	}
	requireSameFit(t, model(lgm.RowRange(0, n)), model(rng.Perm(n)), nil)
}

func TestUnitsDoNotMatter(t *testing.T) {
	const n = 120
	rng := rand.New(rand.NewPCG(3, 4))
	points, x := scatterPoints(rng, n), generate(n, func(int) float64 { return rng.NormFloat64() })
	y := generate(n, func(i int) float64 {
		return 5 + x[i]*math.Cos(float64(i%8)) + math.Sin(5*points[i].X) + 0.2*rng.NormFloat64()
	})
	model := func(response, covariate, length float64) lgm.Model {
		scaled := generate(n, func(i int) float64 { return covariate * x[i] })
		m := withIntercept(likelihood.Gaussian{Y: generate(n, func(i int) float64 { return response * y[i] })},
			lgm.Term{Name: "x_varies", Field: gmrf.IID{}, Index: generate(n, func(i int) int { return i % 8 }), By: scaled},
			lgm.Term{Name: "space", Field: gmrf.Matern{MeshOptions: mesh.Options{MaxEdge: 0.3 * length}},
				Points: generate(n, func(i int) mesh.Point { return mesh.Point{X: length * points[i].X, Y: length * points[i].Y} })})
		m.Fixed = append(m.Fixed, lgm.Covariate{Name: "x", Values: scaled})
		return m
	}
	requireSameFit(t, model(1, 1, 1), model(1e3, 1e9, 1e3), func(name string) float64 {
		unit := 1e3
		if name[0] == 'x' {
			unit /= 1e9
		}
		if strings.HasSuffix(name, ".prec") {
			return 1 / (unit * unit)
		}
		return unit
	})
}

func TestOwnDesignAndRows(t *testing.T) {
	y := likelihood.Poisson{Y: []float64{3, 5, 9, 14, 11, 7}}
	design := sparse.NewCSR(6, 3, []int{0, 0, 2, 3, 3, 4, 5}, []int{2, 2, 0, 1, 0}, []float64{1, 1, -1, 3, 0.5}) // with a repeated entry
	requireSameFit(t, withIntercept(y, lgm.Term{Name: "f", Field: gmrf.RW1{N: 3, Scale: prior.HalfNormal(1)}, Design: design}),
		withIntercept(y, lgm.Term{Name: "f", Field: gmrf.RW1{Scale: prior.HalfNormal(1)}, Rows: []int{5, 1, 2, 4}, Index: []int{0, 2, 0, 1}, By: []float64{0.5, 2, -1, 3}}), nil)
}

func TestIslandsAndMeshesAreNoted(t *testing.T) {
	graph := orPanic(areal.NewGraph([][]int{{1}, {0, 2}, {1}, {4}, {3}, {}}, []string{"01001", "NA", "c", "d", "e", "isle"}))
	degrees := []mesh.Point{{X: 10, Y: 60}, {X: 11, Y: 60.5}, {X: 12, Y: 61}, {X: 10.5, Y: 61}}
	post := fitByINLA(t, withIntercept(likelihood.Poisson{Y: []float64{3, 5, 9, 14}},
		lgm.Term{Name: "area", Field: gmrf.BYM2{Graph: graph}, Labels: []string{"01001", "NA", "isle", "d"}},
		lgm.Term{Name: "space", Field: gmrf.Matern{MeshOptions: mesh.Options{MaxEdge: 2, Cutoff: 1}}, Points: degrees}))
	for _, want := range []string{"isle", "too coarse", "degrees"} {
		if !slices.ContainsFunc(post.Warnings(), func(w lgm.Warning) bool { return w.Kind == lgm.FieldNote && strings.Contains(w.Message, want) }) {
			t.Errorf("no note says %q: %v", want, post.Warnings())
		}
	}
	for _, name := range []string{"area[01001]", "area[NA]", "area[e]"} {
		if _, err := post.Marginal(name); err != nil {
			t.Error(err)
		}
	}
}

func TestBadModelsAreRefused(t *testing.T) {
	y, three := likelihood.Poisson{Y: []float64{3, 5, 9}}, []float64{1, 2, 3}
	term := func(change func(*lgm.Term)) lgm.Model {
		t := lgm.Term{Name: "f", Field: gmrf.IID{}, Values: three}
		change(&t)
		return withIntercept(y, t)
	}
	fixed := func(covariates ...lgm.Covariate) lgm.Model { return lgm.Model{Likelihood: y, Fixed: covariates} }
	for want, model := range map[string]lgm.Model{
		"no Likelihood":                       {},
		"no covariates and no terms":          {Likelihood: y},
		"offset is -Inf in row 2":             {Likelihood: y, Fixed: []lgm.Covariate{lgm.Intercept()}, Offset: []float64{0, math.Log(0), 0}},
		`covariate "x" is NaN in row 2`:       fixed(lgm.Covariate{Name: "x", Values: []float64{1, math.NaN(), 3}}),
		`covariate "x" is NaN in row 3`:       fixed(lgm.Covariate{Name: "x", Values: []float64{math.NaN()}, Rows: []int{2}}),
		"0 values for 3 rows":                 fixed(lgm.Covariate{Name: "x"}),
		"must be normal or flat":              fixed(lgm.Covariate{Name: "x", Values: three, Prior: prior.Gamma(1, 1)}),
		"two covariates are called":           fixed(lgm.Intercept(), lgm.Intercept()),
		`two terms are called "f"`:            withIntercept(y, slices.Repeat(term(func(*lgm.Term) {}).Terms, 2)...),
		"term 1 has no Name":                  term(func(t *lgm.Term) { t.Name = "" }),
		`term "f": it has no Field`:           term(func(t *lgm.Term) { t.Field, t.Replicate = nil, []string{"a", "a", "b"} }),
		"2 locations for 3 rows":              term(func(t *lgm.Term) { t.Values = three[:2] }),
		"its group or replicate has 1":        term(func(t *lgm.Term) { t.Replicate = []string{"a"} }),
		"By is +Inf in row 1":                 term(func(t *lgm.Term) { t.By = []float64{math.Inf(1), 1, 1} }),
		"Rows hold 3":                         term(func(t *lgm.Term) { t.Rows = []int{1, 2, 3} }),
		"another multiplier":                  term(func(t *lgm.Term) { t.Multipliers = []lgm.Multiplier{{Rows: []int{1}}, {Name: "b", Rows: []int{1}}} }),
		`two parameters are called "f.sd"`:    term(func(t *lgm.Term) { t.Multipliers = []lgm.Multiplier{{Name: "sd", Rows: []int{1}}} }),
		"need a field of the kind Slopes":     term(func(t *lgm.Term) { t.Slopes = []lgm.Covariate{lgm.Intercept()} }),
		`term "f": area "57" in row 3 is not`: term(func(t *lgm.Term) { t.Field, t.Values = gmrf.Besag{Graph: gridMap(2, 1)}, []float64{1, 2, 57} }),
		"outside its 3 columns": term(func(t *lgm.Term) {
			t.Field, t.Values, t.Design = gmrf.IID{N: 3}, nil, sparse.NewCSR(3, 3, []int{0, 1, 1, 1}, []int{7}, []float64{1})
		}),
	} {
		if _, err := lgm.Fit(t.Context(), model, lgm.Options{}); !errors.Is(err, lgm.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %q, want one of input that says %q", err, want)
		}
	}
	var limit *lgm.LimitError
	if _, err := lgm.Fit(t.Context(), term(func(t *lgm.Term) { t.Field, t.Values = gmrf.AR1{}, []float64{1, 2, 1e12} }), lgm.Options{}); !errors.As(err, &limit) || limit.Need != 1e12 {
		t.Errorf("times 1, 2 and 10¹² give %v", err)
	}
}

// As sd goes to 0 a second-order walk is a straight line, however large its precision's entries become.
func TestStiffWalkIsALine(t *testing.T) {
	for _, n := range []int{500, 2500} {
		rng := rand.New(rand.NewPCG(1, 2))
		x := generate(n, func(i int) float64 { return float64(i) - float64(n-1)/2 })
		y := poissonCounts(rng, generate(n, func(i int) float64 { return x[i] / float64(n) }), 1)
		line := withIntercept(y)
		line.Fixed = append(line.Fixed, lgm.Covariate{Name: "x", Values: x, Prior: prior.Flat()})
		want := orPanic(fitByINLA(t, line).Marginal("x"))
		walk := fitByINLA(t, withIntercept(y, lgm.Term{Name: "f", Field: gmrf.RW2{Scale: prior.Fixed(1e-9)}, Index: lgm.RowRange(0, n)}))
		got := orPanic(walk.Marginal("f[0]"))
		if math.Abs(got.Mean()/x[0]-want.Mean()) > 0.01*want.StdDev() || math.Abs(got.StdDev()/-x[0]/want.StdDev()-1) > 0.01 {
			t.Errorf("on %d nodes the slope is %v ± %v, want %v ± %v", n, got.Mean()/x[0], got.StdDev()/-x[0], want.Mean(), want.StdDev())
		}
	}
}
