package kernel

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
