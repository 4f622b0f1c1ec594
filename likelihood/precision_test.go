package likelihood

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/special"
)

// Near its peak a count of 10⁹ must be smooth to far better than the rounding of y·η, which is 10⁻⁶.
func TestHugeCounts(t *testing.T) {
	y := []float64{1e9}
	for _, c := range []struct {
		family        Family
		working       []float64
		eta, variance float64
	}{
		{Poisson{Y: y}, nil, math.Log(1e9), 1e9},
		{Binomial{Y: y, Trials: []float64{4e9}}, nil, -math.Log(3), 0.75e9},
		{Binomial{Y: y, Trials: []float64{2e9}, Link: Probit}, nil, 0, 0.5e9},
		{NegativeBinomial{Y: y}, []float64{math.Log(1e9)}, math.Log(1e9), 2e9},
		{NegativeBinomial{Y: y}, []float64{100}, math.Log(1e9), 1e9},
		{BetaBinomial{Y: y, Trials: []float64{2e9}}, []float64{math.Log(2e9)}, 0, 1e9},
	} {
		l := compile(t, c.family)
		t.Run(l.Name, func(t *testing.T) {
			peak := evaluate(l, c.working, -1, c.eta, 4).at(0).orders()
			near(t, "the peak", peak[0], -math.Log(2*math.Pi*c.variance)/2, 1e-9)
			for step := 1e-6; step < 5e-5; step *= 1.7 {
				d := (c.eta + step) - c.eta
				got := evaluate(l, c.working, -1, c.eta+d, 1).LogProb[0] - peak[0]
				near(t, "the fall from the peak", got, d*(peak[1]+d*(peak[2]/2+d*peak[3]/6)), 2e-9)
			}
			below, upTo := predictorOf(l, c.working).CDF(0, c.eta)
			near(t, "the median", (below+upTo)/2, 0.5, 1e-4)
			near(t, "the step of the CDF", (upTo-below)/math.Exp(peak[0]), 1, 1e-3)
		})
	}
}

func TestLargeCountsHaveDerivatives(t *testing.T) {
	y, trials := []float64{3, 900, 2e5}, []float64{5e5, 2000, 5e5}
	checkDerivatives(t, compile(t, NegativeBinomial{Y: y}), []float64{1}, 7)
	checkDerivatives(t, compile(t, BetaBinomial{Y: y, Trials: trials}), []float64{3}, -1)
}

func TestBetaBinomialCDFOfManyTrials(t *testing.T) {
	y := make([]float64, 4001)
	for k := range y {
		y[k] = float64(k)
	}
	l := compile(t, BetaBinomial{Y: y, Trials: constant(4000, y)})
	for _, working := range [][]float64{{0}, {5}, {12}} {
		p, total := predictorOf(l, working), 0.0
		for row, logProb := range evaluate(l, working, -1, -0.2, 1).LogProb {
			if total += math.Exp(logProb); row%100 == 0 {
				_, upTo := p.CDF(row, -0.2)
				near(t, fmt.Sprintf("P(Y ≤ %d)", row), upTo, total, 1e-7)
			}
		}
	}
}

func TestNegativeBinomialTendsToPoisson(t *testing.T) {
	y := []float64{0, 1, 5, 300}
	l, poisson := compile(t, NegativeBinomial{Y: y}), evaluate(compile(t, Poisson{Y: y}), nil, -1, 2, 1)
	for _, logSize := range []float64{20, 30, 39, 500} {
		for row, y := range y {
			// The first term of the expansion in 1/size.
			excess := ((y-math.Exp(2))*(y-math.Exp(2)) - y) / 2 * math.Exp(-logSize)
			near(t, "ℓ", evaluate(l, []float64{logSize}, -1, 2, 1).LogProb[row], poisson.LogProb[row]+excess, 1e-12)
			near(t, "∂ℓ", evaluate(l, []float64{logSize}, 0, 2, 1).LogProb[row], -excess, 1e-10)
		}
	}
}

func TestTweedieOfManyTerms(t *testing.T) {
	l := compile(t, Tweedie{Y: []float64{1}})
	for _, logDispersion := range []float64{-9, -14} {
		// The saddlepoint density, whose error is of the order of the dispersion.
		got := evaluate(l, []float64{logDispersion, 0.4}, -1, 0, 1).LogProb[0]
		near(t, "ℓ", got, -logDispersion/2-special.LogSqrt2Pi, math.Exp(logDispersion))
	}
	checkDerivatives(t, l, []float64{-9, 0.4}, 0.01)
}

func TestCustomFindsItsStep(t *testing.T) {
	y := []float64{0, 1e-4, 3e-3, 0.5}
	for _, s := range subjects() {
		if working := []float64{math.Log(1e-3), 1}; s.name == "custom" {
			got, want := evaluate(compile(t, s.family(y)), working, -1, 0, 4), evaluate(compile(t, StudentT{Y: y}), working, -1, 0, 4)
			for row := range y {
				for order, unit := range []float64{1, 1e-3, 1e-6, 1e-9} {
					near(t, "a derivative", got.at(row).orders()[order]*unit, want.at(row).orders()[order]*unit, 1e-5)
				}
			}
		}
	}
}

func TestCensoring(t *testing.T) {
	l, working := compile(t, Weibull{Y: []float64{2, 2}, Event: []float64{0, 1}}), []float64{0.5}
	checkDerivatives(t, l, working, -1)
	below, upTo := predictorOf(l, working).CDF(0, -1)
	near(t, "the censored row", evaluate(l, working, -1, -1, 1).LogProb[0], math.Log(1-below), 1e-14)
	near(t, "its upper bound", upTo, 1, 0)
}

func TestLogRising(t *testing.T) {
	for _, a := range []float64{1e-9, 0.4, 9.5, 300, 1e9, 2e17} {
		for _, k := range []float64{0, 1, 17, 500} {
			var want jet
			for j := range int(k) {
				s := a / (a + float64(j))
				want = plus(want, 1, jet{math.Log(a + float64(j)), s, s * (1 - s), s * (1 - s) * (1 - 2*s)})
			}
			for order, got := range logRising(a, k, math.Log(a), math.Log1p(k/a), true).orders() {
				near(t, fmt.Sprint("order ", order, " at ", a, k), got, want.orders()[order], 1e-11)
			}
		}
	}
}

func TestTweedieInterpolatesManyRows(t *testing.T) {
	y := floats.LogSpan(make([]float64, 6000), 0.1, 10)
	many := compile(t, Tweedie{Y: y})
	for _, working := range [][]float64{{0, -3}, {-2, -1}, {1, 0}, {-6, 0}, {0, 3}} {
		for k := -1; k < 2; k++ {
			got := evaluate(many, working, k, 0.2, 1).LogProb
			for row := 0; row < len(y); row += 97 {
				near(t, fmt.Sprint(working, k), got[row], evaluate(compile(t, Tweedie{Y: y[row : row+1]}), working, k, 0.2, 1).LogProb[0], 1e-10)
			}
		}
	}
}

func TestPointPattern(t *testing.T) {
	l := compile(t, PointPattern{Weight: []float64{0, 0, 0, 1.5, 4.5, math.NaN()}})
	checkDerivatives(t, l, nil, 0.3)
	near(t, "the log-likelihood", floats.Sum(evaluate(l, nil, -1, 0.3, 1).LogProb), 3*0.3-6*math.Exp(0.3), 1e-14)
	near(t, "the guess", l.Guess[0], math.Log(0.5), 1e-14)
}
