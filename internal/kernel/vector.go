package kernel

// Dot returns Σ x[i]·y[i] over the length of x. y must be at least as long.
func Dot(x, y []float64) float64 {
	y = y[:len(x)]
	sum := 0.0
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// Axpy adds alpha·x to y, which must be at least as long as x.
func Axpy(alpha float64, x, y []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += alpha * v
	}
}
