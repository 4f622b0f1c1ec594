//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

var hasAVX512 = hasAVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ

// Instructions names the instruction set that the dense kernels use.
func Instructions() string {
	switch {
	case hasAVX512:
		return "AVX-512"
	case hasAVX2:
		return "AVX2"
	}
	return "portable"
}

func multiply(c, a Panels, b []float64, panels, depth int, wide, overwrite bool) {
	switch {
	case hasAVX512:
		multiplyAVX512(&c.Data[0], int(c.step), int(c.growth), &a.Data[0], int(a.step), int(a.growth), &b[0], panels, depth, wide, overwrite)
	case hasAVX2:
		multiplyAVX2(&c.Data[0], int(c.step), int(c.growth), &a.Data[0], int(a.step), int(a.growth), &b[0], panels, depth, wide, overwrite)
	default:
		multiplyGo(c, a, b, panels, depth, wide, overwrite)
	}
}

func solveForward(dst, src Panels, l *[Tile * Tile]float64, panels, columns int) {
	switch {
	case hasAVX512:
		solveForwardAVX512(&dst.Data[0], int(dst.step), int(dst.growth), &src.Data[0], int(src.step), int(src.growth), l, panels, columns)
	case hasAVX2:
		solveForwardAVX2(&dst.Data[0], int(dst.step), int(dst.growth), &src.Data[0], int(src.step), int(src.growth), l, panels, columns)
	default:
		solveForwardGo(dst, src, l, panels, columns)
	}
}

func solveBackward(x Panels, l *[Tile * Tile]float64, panels, columns int) {
	switch {
	case hasAVX512:
		solveBackwardAVX512(&x.Data[0], int(x.step), int(x.growth), l, panels, columns)
	case hasAVX2:
		solveBackwardAVX2(&x.Data[0], int(x.step), int(x.growth), l, panels, columns)
	default:
		solveBackwardGo(x, l, panels, columns)
	}
}

func factorTile(l, a *[Tile * Tile]float64, reciprocal []float64) {
	if hasAVX2 {
		factorTileAVX2(l, a, &reciprocal[0], len(reciprocal))
	} else {
		factorTileGo(l, a, reciprocal)
	}
}

func transpose(dst []float64, src Panels, panels int) {
	if hasAVX2 {
		transposeAVX2(&dst[0], &src.Data[0], int(src.step), int(src.growth), panels)
	} else {
		transposeGo(dst, src, panels)
	}
}

func subtractTimes(y []float64, a Panels, panels int, x []float64) {
	if hasAVX2 {
		subtractTimesAVX2(&y[0], &a.Data[0], int(a.step), int(a.growth), &x[0], panels, len(x))
	} else {
		subtractTimesGo(y, a, panels, x)
	}
}

func subtractTransposedTimes(x *[Tile]float64, a Panels, panels int, y []float64) {
	if hasAVX2 {
		subtractTransposedTimesAVX2(&x[0], &a.Data[0], int(a.step), int(a.growth), &y[0], panels)
	} else {
		subtractTransposedTimesGo(x, a, panels, y)
	}
}

// shortVector is the length below which a call into assembly costs more than it saves.
const shortVector = 8

func dot(x, y []float64) float64 {
	if !hasAVX2 || len(x) < shortVector {
		return dotGo(x, y)
	}
	whole := len(x) &^ 3
	sum := dotAVX2(&x[0], &y[0], whole)
	for i := whole; i < len(x); i++ {
		sum += x[i] * y[i]
	}
	return sum
}

func axpy(alpha float64, x, y []float64) {
	whole := 0
	if hasAVX2 && len(x) >= shortVector {
		whole = len(x) &^ 3
		axpyAVX2(alpha, &x[0], &y[0], whole)
	}
	axpyGo(alpha, x[whole:], y[whole:])
}
