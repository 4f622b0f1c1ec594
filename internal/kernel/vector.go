package kernel

import "math"

// Dot returns Σ x[i]·y[i] over the length of x. y must be at least as long.
func Dot(x, y []float64) float64 { return dot(x, y[:len(x)]) }

func dotGo(x, y []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

// Axpy adds alpha·x to y, which must be at least as long as x.
func Axpy(alpha float64, x, y []float64) { axpy(alpha, x, y[:len(x)]) }

func axpyGo(alpha float64, x, y []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += alpha * v
	}
}

// Sum returns Σ x[i], added in an order that depends on the length alone. That of gonum's floats.Sum, which its stat.Mean
// and stat.Variance use, depends on the slice's address too, so their last bit can differ from run to run.
func Sum(x []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) >= 4; x = x[4:] {
		s0, s1, s2, s3 = s0+x[0], s1+x[1], s2+x[2], s3+x[3]
	}
	for _, v := range x {
		s0 += v
	}
	return (s0 + s1) + (s2 + s3)
}

// Mean returns the mean, by Sum.
func Mean(x []float64) float64 { return Sum(x) / float64(len(x)) }

// MeanVariance returns the mean and the unbiased variance, by Sum.
func MeanVariance(x []float64) (mean, variance float64) {
	mean = Mean(x)
	for _, v := range x {
		variance += (v - mean) * (v - mean)
	}
	return mean, variance / float64(len(x)-1)
}

// Variance returns the second result of MeanVariance.
func Variance(x []float64) float64 {
	_, variance := MeanVariance(x)
	return variance
}

// MeanStdDev is like MeanVariance, with the root of the variance.
func MeanStdDev(x []float64) (mean, sd float64) {
	mean, variance := MeanVariance(x)
	return mean, math.Sqrt(variance)
}
