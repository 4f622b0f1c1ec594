package marginal

import "math/rand/v2"

// Marginal is the distribution of one quantity. Its methods have the names that gonum's distuv gives them.
// A Marginal is never changed, so it is safe for concurrent use.
type Marginal interface {
	Prob(x float64) float64
	LogProb(x float64) float64
	CDF(x float64) float64
	// Quantile returns NaN unless p is between 0 and 1.
	Quantile(p float64) float64
	// Mean and StdDev return NaN for a moment that is not known to be finite.
	Mean() float64
	StdDev() float64
	Mode() float64
	// HDI returns the shortest interval that holds the given probability.
	HDI(mass float64) (lo, hi float64)
	Rand(src rand.Source) float64
}
