package special

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// NormalCDF returns Φ(z), precisely in the lower tail.
func NormalCDF(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

// NormalQuantile returns Φ⁻¹(p), or NaN unless p is between 0 and 1.
func NormalQuantile(p float64) float64 {
	if !(p >= 0 && p <= 1) {
		return math.NaN()
	}
	return mathext.NormalQuantile(p)
}
