// Package special holds the scalar functions that priors, families and marginals share, in forms
// that keep their precision far into the tails.
package special

import "math"

// LogSqrt2Pi is log √(2π).
const LogSqrt2Pi = 0.918938533204672741780329736406

// Logistic returns 1/(1+exp(-x)).
func Logistic(x float64) float64 {
	if x < 0 {
		e := math.Exp(x)
		return e / (1 + e)
	}
	return 1 / (1 + math.Exp(-x))
}

// Logit is the inverse of Logistic.
func Logit(p float64) float64 { return math.Log(p / (1 - p)) }

// Softplus returns log(1+exp(x)).
func Softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

// LogCosh returns log cosh x.
func LogCosh(x float64) float64 {
	if x = math.Abs(x); x > 1 {
		return x + math.Log1p(math.Exp(-2*x)) - math.Ln2
	}
	s := math.Sinh(x / 2)
	return math.Log1p(2 * s * s)
}

// Bisect returns the point of [lo, hi] at which below turns from true to false, to within 2⁻⁶⁴ of the interval.
func Bisect(lo, hi float64, below func(x float64) bool) float64 {
	for range 64 {
		if mid := lo + (hi-lo)/2; below(mid) {
			lo = mid
		} else {
			hi = mid
		}
	}
	return lo + (hi-lo)/2
}
