package diagnostic

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/internal/kernel"
)

// MeanESS returns the effective sample size for the mean, from split chains without ranking.
func MeanESS(chains [][]float64) float64 {
	var a Analyzer
	if !a.draws.load(chains) {
		return math.NaN()
	}
	return a.meanESS()
}

func (a *Analyzer) meanESS() float64 {
	a.series.resize(a.draws.halves, a.draws.length)
	copy(a.series.values, a.draws.values)
	a.series.centre()
	return a.series.ess()
}

// MeanMCSE returns the Monte Carlo standard error of the mean of all draws.
func MeanMCSE(chains [][]float64) float64 {
	var a Analyzer
	if !a.draws.load(chains) {
		return math.NaN()
	}
	return math.Sqrt(kernel.Variance(a.draws.values) / a.meanESS())
}

// StdDevMCSE returns the Monte Carlo standard error of the standard deviation of all draws, by the
// delta method from that of the variance.
func StdDevMCSE(chains [][]float64) float64 {
	var a Analyzer
	if !a.draws.load(chains) {
		return math.NaN()
	}
	squares := a.draws.values
	mean := kernel.Mean(squares)
	for i, v := range squares {
		squares[i] = (v - mean) * (v - mean)
	}
	variance, spread := stat.PopMeanVariance(squares, nil)
	return math.Sqrt(spread / a.meanESS() / (4 * variance))
}

// QuantileMCSE returns the Monte Carlo standard error of the quantile at p, for 0 < p < 1: half the
// distance between the draws one standard error below and above it in probability.
func QuantileMCSE(chains [][]float64, p float64) float64 {
	var a Analyzer
	if !(0 < p && p < 1) || !a.draws.load(chains) {
		return math.NaN()
	}
	sorted := a.ranker.sort(a.draws.values)
	a.series.resize(a.draws.halves, a.draws.length)
	ess := a.essBelow(quantile(sorted, p))
	if math.IsNaN(ess) {
		return math.NaN()
	}
	rank := func(level float64) float64 {
		return float64(len(sorted)) * mathext.InvRegIncBeta(ess*p+1, ess*(1-p)+1, level)
	}
	const oneSigma = 0.8413447
	low := max(int(rank(1-oneSigma)), 1)
	high := min(int(math.Ceil(rank(oneSigma))), len(sorted))
	return (sorted[high-1].value - sorted[low-1].value) / 2
}
