package kernel

import "math"

// The elementary functions work on len(x) elements. Their outputs must be at least as long, and dst or tail
// may be x itself. They are accurate to a few units in the last place over the whole range, and an element's
// result does not depend on its neighbours or its position.

// Exp sets dst[i] to exp(x[i]).
func Exp(dst, x []float64) { exp(dst[:len(x)], x) }

// Expm1 sets dst[i] to exp(x[i]) - 1.
func Expm1(dst, x []float64) { expm1(dst[:len(x)], x) }

// Log sets dst[i] to log(x[i]).
func Log(dst, x []float64) { log(dst[:len(x)], x) }

// Log1p sets dst[i] to log(1 + x[i]).
func Log1p(dst, x []float64) { log1p(dst[:len(x)], x) }

// LogisticTail sets tail[i] to log(1 + exp(-|x[i]|)). The logarithm of the logistic function is min(x, 0) - tail.
func LogisticTail(tail, x []float64) { logisticTail(tail[:len(x)], x) }

// Logistic is LogisticTail that also sets p[i] to 1/(1+exp(-x[i])) and q[i] to 1-p[i], both precisely.
func Logistic(tail, p, q, x []float64) { logistic(tail[:len(x)], p[:len(x)], q[:len(x)], x) }

// Polynomials sets dst[j] to Σ coefficients[k][j]·uᵏ.
func Polynomials(dst *[4]float64, coefficients *[10][4]float64, u float64) {
	polynomials(dst, coefficients, u)
}

func polynomialsPortable(dst *[4]float64, coefficients *[10][4]float64, u float64) {
	var a, b, c, d float64
	for k := len(coefficients) - 1; k >= 0; k-- {
		term := &coefficients[k]
		a, b, c, d = a*u+term[0], b*u+term[1], c*u+term[2], d*u+term[3]
	}
	dst[0], dst[1], dst[2], dst[3] = a, b, c, d
}

func expPortable(dst, x []float64) {
	for i, v := range x {
		if v > 709 { // math.Exp overflows early on amd64
			dst[i] = math.E * math.Exp(v-1)
		} else {
			dst[i] = math.Exp(v)
		}
	}
}

func expm1Portable(dst, x []float64) {
	for i, v := range x {
		if v > 709 {
			expPortable(dst[i:], x[i:i+1])
		} else {
			dst[i] = math.Expm1(v)
		}
	}
}

func logPortable(dst, x []float64) {
	for i, v := range x {
		if v < 0x1p-1022 { // math.Log misreads subnormal numbers on amd64
			dst[i] = math.Log(v*0x1p54) - 54*math.Ln2
		} else {
			dst[i] = math.Log(v)
		}
	}
}

func log1pPortable(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Log1p(v)
	}
}

func logisticTailPortable(tail, x []float64) {
	for i, v := range x {
		tail[i] = math.Log1p(math.Exp(-math.Abs(v)))
	}
}

func logisticPortable(tail, p, q, x []float64) {
	for i, v := range x {
		t := math.Exp(-math.Abs(v))
		p[i], q[i] = 1/(1+t), t/(1+t)
		if v < 0 {
			p[i], q[i] = q[i], p[i]
		}
		tail[i] = math.Log1p(t)
	}
}
