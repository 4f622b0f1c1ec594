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

func orders(j Jet) [4]float64 { return [4]float64{j.Value, j.D1, j.D2, j.D3} }

func checkJet(t *testing.T, what string, f func(x float64) Jet, x float64) {
	t.Helper()
	const step = 1e-5
	for k := range 3 {
		near(t, what+"'s derivative", x, orders(f(x))[k+1], (orders(f(x + step))[k]-orders(f(x - step))[k])/(2*step), 1e-7)
	}
}

func TestStirling(t *testing.T) {
	for _, x := range []float64{1e-200, 1e-5, 0.3, 1, 4.5, 9.999, 10, 10.001, 77} {
		near(t, "Stirling", x, Stirling(x), LogGamma(x)-(x-0.5)*math.Log(x)+x-LogSqrt2Pi, 1e-13)
		checkJet(t, "Stirling", func(t float64) Jet { return StirlingJet(math.Exp(t)) }, math.Log(x))
	}
}

func TestTables(t *testing.T) {
	for _, table := range []*Table{&StirlingOfLog, &LogPhi} {
		for x := table.lo - 1; x < table.hi+1; x += 0.0371 {
			got, want := table.Jet(x), table.exact(x)
			for k, tolerance := range []float64{3e-14, 1e-13, 1e-11, 1e-10} {
				near(t, "the table", x, orders(got)[k], orders(want)[k], tolerance)
			}
		}
	}
}

func TestLogNormalCDF(t *testing.T) {
	for _, z := range []float64{-300, -35, -10.001, -9.999, -5, -0.3, 0, 2, 9} {
		checkJet(t, "log Φ", LogNormalCDF, z)
		if z > -37 {
			near(t, "log Φ", z, LogNormalCDF(z).Value, math.Log(NormalCDF(z)), 1e-14)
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
