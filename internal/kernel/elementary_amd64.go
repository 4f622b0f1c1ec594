//go:build !purego

package kernel

func exp(dst, x []float64) {
	if hasAVX2 {
		expAVX2(dst, x)
	} else {
		expPortable(dst, x)
	}
}

func expm1(dst, x []float64) {
	if hasAVX2 {
		expm1AVX2(dst, x)
	} else {
		expm1Portable(dst, x)
	}
}

func log(dst, x []float64) {
	if hasAVX2 {
		logAVX2(dst, x)
	} else {
		logPortable(dst, x)
	}
}

func log1p(dst, x []float64) {
	if hasAVX2 {
		log1pAVX2(dst, x)
	} else {
		log1pPortable(dst, x)
	}
}

func logisticTail(tail, x []float64) {
	if hasAVX2 {
		logisticTailAVX2(tail, x)
	} else {
		logisticTailPortable(tail, x)
	}
}

func logistic(tail, p, q, x []float64) {
	if hasAVX2 {
		logisticAVX2(tail, p, q, x)
	} else {
		logisticPortable(tail, p, q, x)
	}
}

func polynomials(dst *[4]float64, coefficients *[10][4]float64, u float64) {
	if hasAVX2 {
		polynomialsAVX2(dst, coefficients, u)
	} else {
		polynomialsPortable(dst, coefficients, u)
	}
}
