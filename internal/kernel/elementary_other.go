//go:build !amd64 || purego

package kernel

func exp(dst, x []float64)             { expPortable(dst, x) }
func expm1(dst, x []float64)           { expm1Portable(dst, x) }
func log(dst, x []float64)             { logPortable(dst, x) }
func log1p(dst, x []float64)           { log1pPortable(dst, x) }
func logisticTail(tail, x []float64)   { logisticTailPortable(tail, x) }
func logistic(tail, p, q, x []float64) { logisticPortable(tail, p, q, x) }

func polynomials(dst *[4]float64, coefficients *[10][4]float64, u float64) {
	polynomialsPortable(dst, coefficients, u)
}
