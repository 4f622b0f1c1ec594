package diagnostic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// KS returns the Kolmogorov-Smirnov distance, the largest gap between distribution functions, from
// the draws of all chains to a continuous distribution. It is NaN without draws, or if one is NaN.
func KS(chains [][]float64, cdf func(float64) float64) float64 {
	sorted, ok := pool(chains)
	if !ok {
		return math.NaN()
	}
	n := float64(len(sorted))
	var distance float64
	for i, v := range sorted {
		p := cdf(v)
		distance = max(distance, p-float64(i)/n, float64(i+1)/n-p)
	}
	return distance
}

// KSBetween is like [KS] for two sets of draws.
func KSBetween(a, b [][]float64) float64 {
	first, firstOK := pool(a)
	second, secondOK := pool(b)
	if !firstOK || !secondOK {
		return math.NaN()
	}
	return stat.KolmogorovSmirnov(first, nil, second, nil)
}

// pool returns all draws in order, and whether there are some and all are numbers.
func pool(chains [][]float64) ([]float64, bool) {
	all := slices.Concat(chains...)
	slices.Sort(all)
	return all, len(all) > 0 && !math.IsNaN(all[0])
}
