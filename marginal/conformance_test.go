package marginal

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/special"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s is %.12g, want %.12g", what, got, want)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func splineOf(logDensity func(float64) float64, lo, hi float64, n int) *Spline {
	x, y := floats.Span(make([]float64, n), lo, hi), make([]float64, n)
	for i := range x {
		y[i] = logDensity(x[i]) + 1234
	}
	return must(NewSpline(x, y))
}

func sampleOf(d interface{ Quantile(float64) float64 }, n int) *Empirical {
	src, draws := rand.NewPCG(5, 6), make([]float64, n)
	for i := range draws {
		draws[i] = d.Quantile(uniform(src))
	}
	return must(NewEmpirical(draws))
}

var (
	expMap     = Map{Forward: math.Exp, Inverse: math.Log}
	inverseMap = Map{Forward: func(x float64) float64 { return 1 / x }, Inverse: func(y float64) float64 { return 1 / y }}
)

// opaque hides a Marginal's own quadrature, as a user's type would lack it.
type opaque struct{ Marginal }

func TestAgainstKnownDistributions(t *testing.T) {
	type known interface {
		Prob(float64) float64
		CDF(float64) float64
		Quantile(float64) float64
		Mean() float64
		StdDev() float64
		Mode() float64
	}
	normal, gamma := distuv.Normal{Mu: 1, Sigma: 0.5}, distuv.Gamma{Alpha: 3, Beta: 2}
	logNormal := distuv.LogNormal{Mu: 1, Sigma: 0.5}
	single := must(NewMixture([]Component{{Weight: 3, Mean: 1, StdDev: 0.5}}))
	logGamma := splineOf(func(x float64) float64 { return gamma.LogProb(math.Exp(x)) + x }, -4, 2.5, 40)
	for _, c := range []struct {
		name      string
		got       Marginal
		want      known
		tolerance float64
	}{
		{"normal", single, normal, 1e-7},
		{"blend", must(NewBlend([]Marginal{single, splineOf(normal.LogProb, 0.1, 2.1, 4)}, []float64{1, 2})), normal, 1e-7},
		{"coarse spline", splineOf(normal.LogProb, 0.1, 2.1, 4), normal, 1e-7},
		{"exp of a normal", Transform(single, expMap), logNormal, 1e-6},
		{"exp of a foreign type", Transform(opaque{single}, expMap), logNormal, 1e-6},
		{"decreasing", Transform(Transform(single, expMap), inverseMap), distuv.LogNormal{Mu: -1, Sigma: 0.5}, 1e-6},
		{"exp of a spline", Transform(logGamma, expMap), gamma, 2e-4},
		{"draws", sampleOf(normal, 40000), normal, 0.04},
		{"exp of draws", Transform(sampleOf(normal, 40000), expMap), logNormal, 0.06},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, p := range []float64{0.01, 0.1, 0.5, 0.8, 0.975} {
				x := c.want.Quantile(p)
				near(t, "a quantile", c.got.Quantile(p), x, c.tolerance)
				near(t, "the CDF", c.got.CDF(x), p, c.tolerance)
				near(t, "the density", c.got.Prob(x), c.want.Prob(x), c.tolerance)
			}
			near(t, "the mean", c.got.Mean(), c.want.Mean(), c.tolerance)
			near(t, "the deviation", c.got.StdDev(), c.want.StdDev(), c.tolerance)
			near(t, "the mode", c.got.Mode(), c.want.Mode(), 2*c.tolerance)
			lo, hi := c.got.HDI(0.9)
			near(t, "the HDI's mass", c.want.CDF(hi)-c.want.CDF(lo), 0.9, c.tolerance)
			near(t, "the HDI's balance", c.want.Prob(hi), c.want.Prob(lo), c.tolerance)
			near(t, "the CDF far below", c.got.CDF(-1e9), 0, 0)
			near(t, "the CDF at infinity", c.got.CDF(math.Inf(1)), 1, 0)
			near(t, "the density far below", c.got.Prob(-1e9), 0, 0)
			if lo, _ := c.got.HDI(2); !math.IsNaN(lo) || !math.IsNaN(c.got.Quantile(-1)) || !math.IsNaN(c.got.CDF(math.NaN())) {
				t.Error("a bad argument gives a number")
			}
		})
	}
}

func TestSelfConsistency(t *testing.T) {
	for name, m := range map[string]Marginal{
		"skewed":    must(NewMixture([]Component{{1, 2, 3, -0.7}})),
		"past":      must(NewMixture([]Component{{1, 0, 1, 5}})),
		"two peaks": must(NewMixture([]Component{{1, -4, 1, 0.3}, {2, 3, 0.5, -0.85}, {0, math.NaN(), 1, 0}})),
		"cliff":     splineOf(func(x float64) float64 { return x - math.Exp(3*x) }, -8, 4, 13),
		"bounded":   splineOf(func(x float64) float64 { return -x }, 0, 5, 6),
	} {
		t.Run(name, func(t *testing.T) {
			var total, first, second float64
			lo, hi := m.Quantile(1e-13), m.Quantile(1-1e-13)
			const parts = 1000
			highest := m.Prob(m.Mode())
			for i := range parts {
				a, b := lo+(hi-lo)*float64(i)/parts, lo+(hi-lo)*float64(i+1)/parts
				mass := quad.Fixed(m.Prob, a, b, 5, nil, 0)
				total += mass
				first += quad.Fixed(func(x float64) float64 { return x * m.Prob(x) }, a, b, 5, nil, 0)
				second += quad.Fixed(func(x float64) float64 { return x * x * m.Prob(x) }, a, b, 5, nil, 0)
				if near(t, "the CDF", m.CDF(b), total, 1e-6); m.Prob(b) > highest || t.Failed() {
					t.Fatalf("at %g, with the mode at %g", b, m.Mode())
				}
			}
			near(t, "the mass", total, 1, 1e-6)
			near(t, "the mean", m.Mean(), first, 1e-5)
			near(t, "the deviation", m.StdDev(), math.Sqrt(second-first*first), 1e-5)
			near(t, "the CDF in the tail", m.CDF(m.Quantile(1e-7))*1e7, 1, 1e-6)
			src, levels := rand.NewPCG(1, 2), make([]float64, 4000)
			for i := range levels {
				levels[i] = m.CDF(m.Rand(src))
			}
			slices.Sort(levels)
			for i := 0; i < len(levels); i += 100 {
				near(t, "the draws' CDF", levels[i], float64(i)/4000, 0.03)
			}
		})
	}
}

func TestSkewnessIsMatched(t *testing.T) {
	m := must(NewMixture([]Component{{1, 0, 1, -0.7}}))
	near(t, "the third moment", quad.Fixed(func(x float64) float64 { return x * x * x * m.Prob(x) }, -14, 6, 200, nil, 0), -0.7, 1e-9)
	if far := m.LogProb(60); !special.Finite(far) || far > -1e3 {
		t.Errorf("the log density at 60 deviations is %g", far)
	}
}

func TestCliffDoesNotRing(t *testing.T) {
	// The exact mode is -log(3)/3, and the density at 1 is 10⁻⁸ of the peak's.
	s := splineOf(func(x float64) float64 { return x - math.Exp(3*x) }, -8, 6, 29)
	near(t, "the mode", s.Mode(), -math.Log(3)/3, 0.1)
	near(t, "the mean", s.Mean(), mathext.Digamma(1.0/3)/3, 0.03)
}

func TestDensityOfAwkwardDraws(t *testing.T) {
	for name, d := range map[string]interface {
		Prob(float64) float64
		Quantile(float64) float64
	}{
		"bounded": distuv.Exponential{Rate: 1e-3}, "heavy": distuv.LogNormal{Sigma: 3},
		"two peaks": must(NewMixture([]Component{{1, -40, 1, 0}, {2, 30, 2, 0}})),
	} {
		e := sampleOf(d, 20000)
		for _, p := range []float64{0.05, 0.2, 0.5, 0.7, 0.95} {
			near(t, name, e.Prob(d.Quantile(p))/d.Prob(d.Quantile(p)), 1, 0.2)
		}
	}
}

func TestDegenerate(t *testing.T) {
	for _, m := range []Marginal{PointMass(2), must(NewEmpirical([]float64{2})), must(NewEmpirical([]float64{2, 2, 2})),
		must(NewMixture([]Component{{1, 2, 0, 0}, {2, 2, 0, 0.3}})), Transform(must(NewMixture([]Component{{1, 0.5, 0, 0}})), inverseMap)} {
		lo, hi := m.HDI(0.9)
		got := []float64{m.Mean(), m.Mode(), m.Quantile(0), m.Quantile(0.3), m.Rand(nil), lo, hi, m.StdDev(), m.CDF(1.9), m.CDF(2), m.Prob(3)}
		if want := []float64{2, 2, 2, 2, 2, 2, 2, 0, 0, 1, 0}; !slices.Equal(got, want) {
			t.Errorf("%T gives %v, want %v", m, got, want)
		}
	}
	spike := must(NewMixture([]Component{{1, 0.3, 0, 0}, {1, 0, 1, 0}}))
	near(t, "a quantile within an atom", spike.Quantile(0.5), 0.3, 1e-9)
}

func TestWithheldMoments(t *testing.T) {
	for _, base := range []Marginal{splineOf(distuv.UnitNormal.LogProb, -3, 3, 7), sampleOf(distuv.UnitNormal, 10)} {
		f := expMap
		f.NoStdDev = true
		if m := Transform(base, f); math.IsNaN(m.Mean()) || !math.IsNaN(m.StdDev()) {
			t.Errorf("without a deviation: %g, %g", m.Mean(), m.StdDev())
		}
		f.NoMean, f.NoStdDev = true, false
		if m := Transform(base, f); !math.IsNaN(m.Mean()) || !math.IsNaN(m.StdDev()) {
			t.Errorf("without a mean: %g, %g", m.Mean(), m.StdDev())
		}
	}
}

func TestBadInput(t *testing.T) {
	failure := func(_ Marginal, err error) error { return err }
	nan, three := math.NaN(), []float64{1, 2, 3}
	for i, err := range []error{
		failure(NewSpline(three, nil)), failure(NewSpline(three[:2], three[:2])), failure(NewSpline([]float64{1, 1, 2}, three)),
		failure(NewSpline(three, []float64{0, nan, 0})), failure(NewSpline(three, []float64{0, 0, math.Inf(-1)})),
		failure(NewEmpirical(nil)), failure(NewEmpirical([]float64{1, nan})),
		failure(NewMixture(nil)), failure(NewMixture([]Component{{1, 0, -1, 0}})), failure(NewMixture([]Component{{1, 0, 1, nan}})),
	} {
		if !errors.Is(err, fault.ErrInput) {
			t.Errorf("case %d: error %v", i, err)
		}
	}
}
