package ccd

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// strata is the posterior of the log standard deviations of a balanced analysis of variance, under exponential priors.
// Stratum s has a sum of squares with df[s] degrees of freedom, and the variance Σₖ loading[s][k]·sdₖ².
// Variances near zero give it long tails, and fewer strata than variances a curved ridge.
type strata struct {
	df, squares []float64
	loading     [][]float64
}

func (m strata) logDensity(x, gradient []float64) (sum float64) {
	for k, logSD := range x {
		sum += logSD - math.Exp(logSD)
		gradient[k] = 1 - math.Exp(logSD)
	}
	for s, loading := range m.loading {
		variance := 0.0
		for k, logSD := range x {
			variance += loading[k] * math.Exp(2*logSD)
		}
		sum -= (m.df[s]*math.Log(variance) + m.squares[s]/variance) / 2
		for k, logSD := range x {
			gradient[k] += (m.squares[s]/variance - m.df[s]) * loading[k] * math.Exp(2*logSD) / variance
		}
	}
	return sum
}

func (m strata) density() Density {
	return Density{Eval: func(_ int, p *Point) error {
		p.LogProb = m.logDensity(p.X, p.Grad)
		return nil
	}}
}

// nested draws a design of d nested levels, of which the first is the noise.
func nested(d int, rng *rand.Rand) (m strata) {
	df, size, variance := []float64{30, 200, 3000}[rng.IntN(3)], 1.0, 0.0
	loading := make([]float64, d)
	for k := range d {
		sd := []float64{0.02, 0.2, 0.5, 1.5}[max(rng.IntN(4), 1-k)]
		loading[k], variance = size, variance+size*sd*sd
		m.df, m.loading = append(m.df, df), append(m.loading, slices.Clone(loading))
		m.squares = append(m.squares, variance*distuv.ChiSquared{K: df, Src: rng}.Rand())
		step := float64(2 + rng.IntN(3))
		df, size = max(df/step, 2), size*step
	}
	return m
}
