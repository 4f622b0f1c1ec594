package laplace_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/laplace"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
	"github.com/latentgo/latent/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const rows = 36

func column(f func(i int) float64) []float64 {
	values := make([]float64, rows)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

func build(t testing.TB, text, family string) lgm.Model {
	rng := rand.New(rand.NewPCG(1, 2))
	count := column(func(i int) float64 { return float64(rng.IntN(3 + i%4)) })
	count[5] = math.NaN()
	data := must(table.New(
		table.Numbers("count", count),
		table.Numbers("share", column(func(int) float64 { return 0.1 + 0.8*rng.Float64() })),
		table.Numbers("bit", column(func(int) float64 { return float64(rng.IntN(2)) })),
		table.Numbers("n", column(func(int) float64 { return 7 })),
		table.Numbers("x", column(func(int) float64 { return rng.NormFloat64() })),
		table.Numbers("year", column(func(i int) float64 { return float64(2000 + i%5) })),
		table.Numbers("t", column(func(i int) float64 { return float64(i%12 + 1) })),
		table.Numbers("g", column(func(i int) float64 { return float64(i/6 + 1) })),
		table.Numbers("u", column(func(int) float64 { return rng.Float64() })),
		table.Numbers("v", column(func(int) float64 { return rng.Float64() })),
	))
	files := fstest.MapFS{
		"map":       {Data: []byte("6\n1 1 2\n2 2 1 3\n3 1 2\n4 1 5\n5 1 4\n6 0\n")},
		"nodes":     {Data: []byte("x,y\n0,0\n1,0\n1,1\n0,1\n0.5,0.5\n")},
		"triangles": {Data: []byte("a,b,c\n1,2,5\n2,3,5\n3,4,5\n4,1,5\n")},
	}
	design, err := formula.Build(t.Context(), formula.Spec{Formula: text, Family: family, Files: files}, data)
	if err != nil {
		t.Fatal(err)
	}
	return design.Model
}

func evaluator(t testing.TB, model lgm.Model) *laplace.Evaluator {
	public, _, err := model.Evaluator(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	e := public.(*laplace.Evaluator)
	e.Tolerance = 1e-15
	return e
}

type density func(ctx context.Context, at, gradient []float64) (float64, error)

func checkGradient(t *testing.T, name string, f density, dim int, tolerance float64) {
	t.Helper()
	at, gradient, spare := make([]float64, dim), make([]float64, dim), make([]float64, dim)
	for k := range at {
		at[k] = -0.9 + 0.3*float64(k%4)
	}
	must(f(t.Context(), at, gradient))
	const step = 1e-4
	for k := range at {
		moved := slices.Clone(at)
		moved[k] += step
		above := must(f(t.Context(), moved, spare))
		moved[k] -= 2 * step
		if want := (above - must(f(t.Context(), moved, spare))) / (2 * step); !(math.Abs(gradient[k]-want) <= tolerance*(1+math.Abs(want))) {
			t.Errorf("%s: derivative %d is %v, and by differences %v", name, k, gradient[k], want)
		}
	}
}

func checkGradients(t *testing.T, model lgm.Model, concave bool) {
	e := evaluator(t, model)
	checkGradient(t, "Laplace", e.Laplace, e.Dim(), 2e-6)
	if concave {
		checkGradient(t, "Propagate", e.Propagate, e.Dim(), 1e-4) // exact but for the quadrature
	}
}

func TestGradientOfEveryField(t *testing.T) {
	for _, terms := range []string{
		"iid(g)", "iid(1 + x + u | g)", "ar1(t) + iid(g)", "ar(t, order=3)", "ou(u)", "rw1(t)", "rw2(t, cyclic=true)",
		"rw2(u, knots=8) + rw1(t)", `rw2(t) + seasonal(t, name="s", period=4)`, `besag(g, graph="map") + rw1(t)`,
		`bym2(g, graph="map")`, `leroux(g, graph="map")`, `matern(u, v, nodes="nodes", triangles="triangles")`,
		"rw1(t, by=x)", "rw1(g, replicate=t)", `besag(g, graph="map", group=rw1(t))`, "iid(g, group=ar1(t))", "year + factor(t) + iid(g)",
	} {
		t.Run(terms, func(t *testing.T) {
			checkGradients(t, build(t, "count ~ x + "+terms, "poisson"), true)
			checkGradients(t, build(t, "count ~ x + "+terms, "gaussian"), false)
		})
	}
}

var families = []struct {
	response, family string
	concave          bool
}{
	{"count", "poisson", true}, {"count", "negbinomial", true}, {"count", "binomial(trials=n)", true}, {"count", "gaussian(known_sd=share)", true},
	{"bit", "bernoulli", true}, {"bit", "bernoulli(link=probit)", true}, {"bit", "bernoulli(link=cloglog)", true},
	{"count", "betabinomial(trials=n)", false}, {"count", "zero_inflated_poisson", false}, {"count", "zero_inflated_negbinomial", false},
	{"count", "hurdle_poisson", false}, {"count", "hurdle_negbinomial", false}, {"count", "tweedie", true},
	{"share", "beta", false}, {"share", "gamma", true}, {"share", "lognormal", true}, {"share", "weibull(event=bit)", true},
	{"x", "stochvol", true}, {"u", "student_t", false},
}

func TestGradientOfEveryFamily(t *testing.T) {
	for _, f := range families {
		t.Run(f.family, func(t *testing.T) {
			checkGradients(t, build(t, f.response+" ~ v + rw1(t) + iid(g)", f.family), f.concave)
		})
	}
}

func TestGradientOfAMultiplier(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	y := column(func(int) float64 { return float64(rng.IntN(5)) })
	for _, p := range []prior.Prior{prior.Normal(1, 0.5), prior.LogNormal(0, 1)} {
		checkGradients(t, lgm.Model{
			Likelihood: likelihood.Stack{{Name: "a", Family: likelihood.Poisson{Y: y[:20]}}, {Name: "b", Family: likelihood.Gaussian{Y: y[20:]}}},
			Fixed:      []lgm.Covariate{lgm.Intercept()},
			Terms: []lgm.Term{{Name: "f", Field: gmrf.RW1{}, Values: column(func(i int) float64 { return float64(i % 7) }),
				Multipliers: []lgm.Multiplier{{Rows: lgm.RowRange(0, 20), Prior: p}}}},
		}, true)
	}
}

func TestGradientOfGroups(t *testing.T) {
	for _, f := range families {
		if f.concave {
			e := evaluator(t, build(t, f.response+" ~ v + iid(g, by=share)", f.family))
			must(e.Laplace(t.Context(), make([]float64, e.Dim()), make([]float64, e.Dim())))
			groups := e.NewGroups(e.State())
			groups.SetNodes(40)
			checkGradient(t, f.family, groups.LogProb, e.Dim()+2, 2e-3) // the ends of the quadrature move
		}
	}
}

func TestEvaluationAllocatesNothing(t *testing.T) {
	for _, family := range []string{"negbinomial", "gaussian"} {
		e := evaluator(t, build(t, `count ~ x + ar1(t) + bym2(g, graph="map")`, family))
		e.Tolerance = 1e-6
		at, gradient, ctx := make([]float64, e.Dim()), make([]float64, e.Dim()), t.Context()
		for name, f := range map[string]density{"Laplace": e.Laplace, "Propagate": e.Propagate} {
			if allocations := testing.AllocsPerRun(10, func() { at[0] -= 0.1; must(f(ctx, at, gradient)) }); allocations != 0 {
				t.Errorf("%s on %s allocates %v times", name, family, allocations)
			}
		}
	}
}
