package check

import (
	"math"
	"slices"
)

// Uniformity returns the Kolmogorov-Smirnov distance of the values that are not NaN from the uniform distribution, and the chance
// that independent uniform values are further. Both are NaN if there are no values.
func Uniformity(values []float64) (distance, pValue float64) {
	values = present(values)
	if values == nil {
		return math.NaN(), math.NaN()
	}
	slices.Sort(values)
	n := float64(len(values))
	for i, u := range values {
		distance = max(distance, u-float64(i)/n, float64(i+1)/n-u)
	}
	// Kolmogorov's series, with Stephens's allowance for a finite sample.
	x := distance * (math.Sqrt(n) + 0.12 + 0.11/math.Sqrt(n))
	if x < 0.2 {
		return distance, 1
	}
	for k, sign := 1.0, 2.0; k <= 30; k, sign = k+1, -sign {
		pValue += sign * math.Exp(-2*k*k*x*x)
	}
	return distance, min(pValue, 1)
}
