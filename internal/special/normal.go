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

// LogNormalCDF returns log Φ(z) and its derivatives.
func LogNormalCDF(z float64) Jet {
	if z < -10 {
		// The derivative is t + 1/(t + 2/(t + 3/(t + …))) with t = -z. Its tails give the others without cancelling.
		t := -z
		var first, second, third float64
		for k := 18.0; k >= 1; k-- {
			first, second, third = k/(t+first), first, second
		}
		ratio := t + first
		return Jet{-z*z/2 - LogSqrt2Pi - math.Log(ratio), ratio, -ratio * first, ratio * first * first * second * (third - second)}
	}
	p := NormalCDF(z)
	ratio := math.Exp(-z*z/2-LogSqrt2Pi) / p
	excess := z + ratio
	return Jet{math.Log(p), ratio, -ratio * excess, ratio * (excess*(excess+ratio) - 1)}
}
