package main

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"
)

// The effects of coaching in eight schools, and their standard errors, rounded to whole numbers. From Rubin (1981),
// Estimation in parallel randomized experiments, Journal of Educational Statistics 6, 377-401.
var (
	schoolEffects = []float64{28, 8, -3, 7, -1, 1, 18, 12}
	schoolErrors  = []float64{15, 10, 16, 11, 9, 11, 10, 18}
)

// tauDensity is the posterior of τ up to a constant, with μ and the θⱼ integrated out: yⱼ ~ N(μ, σⱼ² + τ²).
func tauDensity(tau float64) float64 {
	precision, weighted, logDensity := 1.0/25, 0.0, -tau*tau/50
	for j, y := range schoolEffects {
		weight := 1 / (schoolErrors[j]*schoolErrors[j] + tau*tau)
		precision, weighted = precision+weight, weighted+weight*y
		logDensity += (math.Log(weight) - weight*y*y) / 2
	}
	return math.Exp(logDensity + (weighted*weighted/precision-math.Log(precision))/2)
}

// exactLogTau returns the distribution function of log τ, by the midpoint rule.
func exactLogTau() func(float64) float64 {
	taus := floats.Span(make([]float64, 4001), 0, 40)
	below := make([]float64, len(taus))
	for i := 1; i < len(taus); i++ {
		below[i] = below[i-1] + tauDensity((taus[i-1]+taus[i])/2)
	}
	floats.Scale(1/below[len(below)-1], below)
	var cdf interp.PiecewiseLinear
	cdf.Fit(taus, below) // it has no error to return
	return func(logTau float64) float64 { return cdf.Predict(math.Exp(logTau)) }
}
