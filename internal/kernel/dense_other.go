//go:build !amd64 || purego

package kernel

// Instructions names the instruction set that the dense kernels use.
func Instructions() string { return "portable" }

func multiply(c, a Panels, b []float64, panels, depth int, wide, overwrite bool) {
	multiplyGo(c, a, b, panels, depth, wide, overwrite)
}

func solveForward(dst, src Panels, l *[Tile * Tile]float64, panels, columns int) {
	solveForwardGo(dst, src, l, panels, columns)
}

func solveBackward(x Panels, l *[Tile * Tile]float64, panels, columns int) {
	solveBackwardGo(x, l, panels, columns)
}

func subtractTimes(y []float64, a Panels, panels int, x []float64) {
	subtractTimesGo(y, a, panels, x)
}

func subtractTransposedTimes(x *[Tile]float64, a Panels, panels int, y []float64) {
	subtractTransposedTimesGo(x, a, panels, y)
}

func factorTile(l, a *[Tile * Tile]float64, reciprocal []float64) { factorTileGo(l, a, reciprocal) }
func transpose(dst []float64, src Panels, panels int)             { transposeGo(dst, src, panels) }
func extendAdd(parent, child Panels, index []uint16)              { extendAddGo(parent, child, index) }
func extract(child, parent Panels, index []uint16)                { extractGo(child, parent, index) }
func dot(x, y []float64) float64                                  { return dotGo(x, y) }
func axpy(alpha float64, x, y []float64)                          { axpyGo(alpha, x, y) }
