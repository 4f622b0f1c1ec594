package cholesky

import "math"

// logProduct returns Σ log x[i] of positive, normal numbers with one logarithm: it multiplies the
// mantissas and adds the exponents.
func logProduct(x []float64) float64 {
	const (
		fraction = 1<<52 - 1
		bias     = 1023
		one      = bias << 52
		run      = 1000 // a product of so many mantissas, each below 2, cannot overflow
	)
	product, exponent := 1.0, -bias*int64(len(x))
	for len(x) > 0 {
		part := x[:min(run, len(x))]
		x = x[len(part):]
		for _, v := range part {
			bits := math.Float64bits(v)
			exponent += int64(bits >> 52)
			product *= math.Float64frombits(bits&fraction | one)
		}
		mantissa, carry := math.Frexp(product)
		product, exponent = 2*mantissa, exponent+int64(carry-1)
	}
	return math.Log(product) + math.Ln2*float64(exponent)
}
