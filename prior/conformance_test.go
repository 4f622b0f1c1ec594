package prior

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/special"
)

// laplaceLaw is a user's own prior.
type laplaceLaw struct{}

func (laplaceLaw) LogProb(x float64) float64 { return -math.Abs(x) - math.Ln2 }
func (laplaceLaw) Score(x float64) float64   { return -math.Copysign(1, x) }
func (laplaceLaw) Support() (lo, hi float64) { return math.Inf(-1), math.Inf(1) }
func (laplaceLaw) String() string            { return "laplace" }
func (laplaceLaw) Quantile(p float64) float64 {
	return math.Copysign(math.Log1p(-math.Abs(2*p-1)), p-0.5)
}

func conforming() []Hyper {
	var hypers []Hyper
	for domain, priors := range [][]Prior{
		Real: {Normal(1e5, 3), Uniform(-2, 5), Gamma(2, 3), LKJ(2)},
		Scale: {PCPrecision(1, 0.01), HalfNormal(2), HalfT(1, 5), HalfT(3, 0.1), Exponential(2), Normal(1, 2), Uniform(0, 10),
			Uniform(1, 3), OnPrecision(Gamma(1, 5e-5)), OnPrecision(Normal(1, 1)), OnPrecision(Uniform(1, 4)), laplaceLaw{}},
		Positive: {Gamma(0.3, 2), LogNormal(1, 0.5), PCRange(10, 0.1), PCRange1D(10, 0.1), PCPrecision(1, 0.1)},
		Correlation: {PCCor(0.7, 0.1), PCCor(0.9, 0.3), PCPositiveCor(0.7, 0.1), PCCorNearOne(0.5, 0.8), LKJ(0.7), LKJ(3),
			Beta(2, 3), Uniform(-1, 1), Uniform(-0.5, 0.2), Normal(0.3, 0.5)},
		Exponent:   {Uniform(1, 2), Uniform(1.1, 1.9), Normal(1.5, 0.2)},
		Proportion: {Beta(0.6, 2), Uniform(0, 1), Uniform(0.2, 1), Exponential(1), LKJ(2)},
	} {
		for _, p := range priors {
			hypers = append(hypers, Hyper{Name: fmt.Sprint(domain, p), Domain: Domain(domain), Prior: p})
		}
	}
	return hypers
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s is %.12g, want %.12g", what, got, want)
	}
}

func derivative(f func(float64) float64, x, step float64) float64 {
	return fd.Derivative(f, x, &fd.Settings{Formula: fd.Central, Step: step})
}

func bind(t *testing.T, d Domain, p Prior) *Transform {
	t.Helper()
	transform, err := Bind(Hyper{Name: "x", Domain: d, Prior: p})
	if err != nil {
		t.Fatal(err)
	}
	return transform
}

var levels = []float64{0.001, 0.02, 0.2, 0.5, 0.7, 0.95, 0.99}

func TestDensityMatchesQuantiles(t *testing.T) {
	for _, h := range conforming() {
		t.Run(h.Name, func(t *testing.T) {
			for _, p := range []float64{0.03, 0.3, 0.6, 0.9} {
				x, spread := h.Prior.Quantile(p), derivative(h.Prior.Quantile, p, 1e-5)
				near(t, "density·dx/dp", math.Exp(h.Prior.LogProb(x))*spread, 1, 1e-5)
				near(t, "score", h.Prior.Score(x)*spread, derivative(h.Prior.LogProb, x, 1e-5*spread)*spread, 1e-5)
			}
			if !math.IsNaN(h.Prior.Quantile(-0.1)) || !math.IsNaN(h.Prior.Quantile(1.1)) {
				t.Error("a quantile outside [0, 1] is a number")
			}
		})
	}
}

func TestTransforms(t *testing.T) {
	for _, h := range conforming() {
		t.Run(h.Name, func(t *testing.T) {
			tr := bind(t, h.Domain, h.Prior)
			density := func(free float64) float64 { return math.Exp(tr.At(free).LogProb) }
			for i, p := range levels {
				free := tr.Quantile(p)
				point := tr.At(free)
				near(t, "slope", point.Slope, derivative(func(x float64) float64 { return tr.At(x).Working }, free, 1e-6), 2e-5)
				near(t, "score", point.Score, derivative(func(x float64) float64 { return tr.At(x).LogProb }, free, 1e-6), 2e-5)
				near(t, "natural slope", tr.NaturalSlope(free), derivative(tr.Natural, free, 1e-6), 2e-5)
				if natural := tr.Natural(free); natural != -1 { // a correlation may round to its end
					near(t, "round trip", tr.Free(natural), free, 1e-5)
				}
				if i > 0 {
					near(t, "mass", quad.Fixed(density, tr.Quantile(levels[i-1]), free, 40, nil, 0), p-levels[i-1], 1e-7)
				}
			}
			for _, free := range []float64{-2000, -700, -100, 0, 1e-300, 100, 700, 2000} {
				if p := tr.At(free); math.IsNaN(p.Working+p.Slope+p.Score) || !(p.LogProb < 100) {
					t.Errorf("at %g: %+v", free, p)
				}
			}
			if !special.Finite(tr.Quantile(0)) || !special.Finite(tr.Quantile(1)) {
				t.Errorf("extreme quantiles are %g and %g", tr.Quantile(0), tr.Quantile(1))
			}
			if n := testing.AllocsPerRun(3, func() { tr.At(0.3) }); n > 0 {
				t.Errorf("%g allocations", n)
			}
		})
	}
}

func TestStatedTailProbabilities(t *testing.T) {
	natural := func(d Domain, p Prior, level float64) float64 {
		tr := bind(t, d, p)
		return tr.Natural(tr.Quantile(level))
	}
	near(t, "sd", natural(Scale, PCPrecision(2, 0.01), 0.99), 2, 1e-12)
	near(t, "precision", PCPrecision(2, 0.01).Quantile(0.01), 0.25, 1e-12)
	near(t, "two-sided", natural(Correlation, PCCor(0.7, 0.1), 0.05), -0.7, 1e-12)
	near(t, "positive", natural(Correlation, PCPositiveCor(0.7, 0.1), 0.9), 0.7, 1e-12)
	near(t, "near one", natural(Correlation, PCCorNearOne(0.5, 0.8), 0.2), 0.5, 1e-12)
	near(t, "range", natural(Positive, PCRange(30, 0.05), 0.05), 30, 1e-12)
	near(t, "range on a line", natural(Positive, PCRange1D(30, 0.05), 0.05), 30, 1e-12)
	near(t, "truncated", natural(Scale, Normal(0, 2), 0.3), HalfNormal(2).Quantile(0.3), 1e-12)
}

func TestCorrelationBeyondRounding(t *testing.T) {
	// At a logit of 100, 1-ρ² is 2e⁻¹⁰⁰, though ρ rounds to 1.
	point := bind(t, Correlation, PCPositiveCor(0.7, 0.1)).At(100)
	rate, distance := -math.Log(0.1)/math.Sqrt(-math.Log(0.51)), math.Sqrt(100-math.Ln2)
	near(t, "working", point.Working, (100+math.Ln2)/2, 1e-14)
	near(t, "log density", point.LogProb, math.Log(rate/(2*distance))-rate*distance, 1e-14)
}

func TestMoments(t *testing.T) {
	for _, c := range []struct {
		prior           Prior
		finite, endless float64
	}{
		{PCPrecision(1, 0.01), 2, -2}, {HalfT(2, 1), 1, 2}, {OnPrecision(Gamma(1, 1)), -4, 2},
		{OnPrecision(Gamma(1, 1)), 1, 2}, {Uniform(0, 3), 8, -1}, {Gamma(3, 1), -2, -4}, {Flat(), 0, 1}, {laplaceLaw{}, 0, 1},
	} {
		if tr := bind(t, Scale, c.prior); !tr.HasMoment(c.finite) || tr.HasMoment(c.endless) {
			t.Errorf("%v: want a moment of order %g and none of order %g", c.prior, c.finite, c.endless)
		}
	}
}

func TestFixedAndFlat(t *testing.T) {
	working, ok := bind(t, Scale, OnPrecision(Fixed(4))).Fixed()
	if !ok || working != math.Log(0.5) {
		t.Errorf("a fixed precision of 4 works as %g, %t", working, ok)
	}
	if tr := bind(t, Scale, Flat()); !tr.IsFlat() || tr.At(3) != (Point{Working: 3, Slope: 1}) {
		t.Errorf("a flat prior gives %+v", tr.At(3))
	}
}

func TestSpecRoundTrip(t *testing.T) {
	for _, h := range append(conforming(), Hyper{Prior: Flat()}, Hyper{Prior: Fixed(1.0 / 3)}) {
		spec, ok := Describe(h.Prior)
		if ok == (h.Prior == laplaceLaw{}) {
			t.Errorf("%v: described is %t", h.Prior, ok)
		}
		if !ok {
			continue
		}
		var loaded Spec
		text, err := json.Marshal(spec)
		if err := errors.Join(err, json.Unmarshal(text, &loaded)); err != nil {
			t.Fatal(err)
		}
		if p, err := loaded.Prior(); err != nil || p != h.Prior {
			t.Errorf("%v came back as %v, %v", h.Prior, p, err)
		}
	}
}

func TestBadPriors(t *testing.T) {
	nan := math.NaN()
	for _, p := range []Prior{nil, Normal(0, 0), Normal(nan, 1), HalfNormal(-1), HalfT(0, 1), Exponential(nan), Gamma(1, 0),
		Beta(-1, 1), LogNormal(0, math.Inf(1)), Uniform(2, 1), Uniform(-3, -1), Fixed(0), Fixed(nan), LKJ(0), PCPrecision(1, 1),
		PCCor(1, 0.1), PCCorNearOne(0, 0.5), PCRange(0, 0.5), Normal(-50, 1), OnPrecision(Gamma(0, 1)), OnPrecision(Fixed(-1)),
		OnPrecision(Uniform(-2, -1))} {
		if _, err := Bind(Hyper{Name: "sd", Domain: Scale, Prior: p}); !errors.Is(err, fault.ErrInput) {
			t.Errorf("%v: error %v", p, err)
		}
	}
	for _, spec := range []Spec{{Name: "cauchy"}, {Name: "normal", Args: []float64{1}}, {Name: "lkj", Args: []float64{-1}}} {
		if _, err := spec.Prior(); !errors.Is(err, fault.ErrInput) {
			t.Errorf("%v: error %v", spec, err)
		}
	}
}
