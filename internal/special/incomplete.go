package special

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// GammaCDF returns P(X ≤ x) and P(X > x) for a gamma variable of unit rate, each precisely when it is small.
func GammaCDF(shape, x float64) (lower, upper float64) {
	switch {
	case math.IsNaN(shape + x):
		return math.NaN(), math.NaN()
	case x <= 0:
		return 0, 1
	case math.IsInf(x, 1):
		return 1, 0
	case shape > 1e5:
		return edgeworth((x-shape)/math.Sqrt(shape), 2/math.Sqrt(shape), 6/shape)
	case x < shape:
		lower = min(1, mathext.GammaIncReg(shape, x))
		return lower, 1 - lower
	}
	upper = min(1, mathext.GammaIncRegComp(shape, x))
	return 1 - upper, upper
}

// BetaCDF returns P(X ≤ x) and P(X > x) for a beta variable, at the x whose logit is given. It serves shapes of
// any size, where the continued fraction alone would stop short.
func BetaCDF(a, b, logit float64) (lower, upper float64) {
	if math.IsNaN(a + b + logit) {
		return math.NaN(), math.NaN()
	}
	if a > b {
		upper, lower = BetaCDF(b, a, -logit)
		return lower, upper
	}
	x, n := Logistic(logit), a+b
	const tinyShape, underflow = 1e-7, -600
	switch {
	case a < tinyShape && b > 1e-3: // log P(X ≤ x) is proportional to a
		_, upper = BetaCDF(tinyShape, b, logit)
		logLower := a / tinyShape * math.Log1p(-upper)
		return math.Exp(logLower), -math.Expm1(logLower)
	case logit < underflow: // P(X ≤ x) is proportional to xᵃ
		lower, _ = BetaCDF(a, b, underflow)
		lower *= math.Exp(a * (logit - underflow))
		return lower, 1 - lower
	case a > 1e5:
		skewness := 2 * (b - a) / (n + 2) * math.Sqrt((n+1)/a/b)
		return edgeworth((x*n-a)*math.Sqrt((n+1)/a/b), skewness, (1.5*skewness*skewness*(n+2)-6)/(n+3))
	case b > 1e5*max(a, 1):
		return GammaCDF(a, (b+(a-1)/2)*Softplus(logit))
	case x < (a+1)/(n+2):
		lower = min(1, mathext.RegIncBeta(a, b, x))
		return lower, 1 - lower
	}
	upper = min(1, mathext.RegIncBeta(b, a, Logistic(-logit)))
	return 1 - upper, upper
}

// edgeworth returns both tails at the standard score z of a nearly normal variable.
func edgeworth(z, skewness, kurtosis float64) (lower, upper float64) {
	z = Clamp(z, 40)
	zz := z * z
	series := skewness/6*(zz-1) + kurtosis/24*z*(zz-3) + skewness*skewness/72*z*(zz*(zz-10)+15)
	shift := series * math.Exp(-zz/2-LogSqrt2Pi)
	return max(0, NormalCDF(z)-shift), max(0, NormalCDF(-z)+shift)
}
