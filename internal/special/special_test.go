package special

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mathext"
)

func near(t *testing.T, what string, x, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s at %g is %.15g, want %.15g", what, x, got, want)
	}
}

func checkJet(t *testing.T, what string, f func(x float64) Jet, x float64) {
	t.Helper()
	const step = 1e-5
	for k := range 3 {
		near(t, what+"'s derivative", x, f(x)[k+1], (f(x + step)[k]-f(x - step)[k])/(2*step), 1e-7)
	}
}

func TestStirling(t *testing.T) {
	for _, x := range []float64{1e-200, 1e-5, 0.3, 1, 4.5, 9.999, 10, 10.001, 77} {
		near(t, "Stirling", x, Stirling(x), LogGamma(x)-(x-0.5)*math.Log(x)+x-LogSqrt2Pi, 1e-13)
		checkJet(t, "Stirling", func(t float64) Jet { return StirlingJet(math.Exp(t)) }, math.Log(x))
	}
}

func TestLogRising(t *testing.T) {
	for _, a := range []float64{1e-9, 0.4, 9.5, 300, 1e9, 2e17} {
		for _, k := range []float64{0, 1, 16, 17, 500} {
			var want Jet
			for j := range int(k) {
				s := a / (a + float64(j))
				want = Jet{want[0] + math.Log(a+float64(j)), want[1] + s, want[2] + s*(1-s), want[3] + s*(1-s)*(1-2*s)}
			}
			got := LogRisingSlopes(a, k)
			got[0] = LogRising(a, k)
			for order := range got {
				near(t, "LogRising", a, got[order], want[order], 1e-11)
			}
		}
	}
}

func TestLogNormalCDF(t *testing.T) {
	for _, z := range []float64{-300, -35, -10.001, -9.999, -5, -0.3, 0, 2, 9} {
		checkJet(t, "log Φ", LogNormalCDF, z)
		if z > -37 {
			near(t, "log Φ", z, LogNormalCDF(z)[0], math.Log(NormalCDF(z)), 1e-14)
		}
	}
}

// Each approximation is compared with the continued fraction just past the point where it takes over.
func TestBetaCDF(t *testing.T) {
	for _, shapes := range [][2]float64{{2, 3}, {3, 3.1e5}, {1.01e5, 3e5}, {5e4, 2e5}, {9e-8, 4}, {40, 0.2}} {
		a, b := shapes[0], shapes[1]
		for _, z := range []float64{-3, -0.5, 0, 1.5} {
			logit := math.Log(max(a, 1)/b) + z*math.Sqrt(min(1, 1/a+1/b))
			lower, upper := BetaCDF(a, b, logit)
			near(t, "BetaCDF", a, lower, mathext.RegIncBeta(a, b, Logistic(logit)), 1e-7)
			near(t, "both tails", a, lower+upper, 1, 1e-14)
		}
	}
	lower, _ := GammaCDF(1.01e5, 1.013e5)
	near(t, "GammaCDF", 1.013e5, lower, mathext.GammaIncReg(1.01e5, 1.013e5), 1e-7)
}
