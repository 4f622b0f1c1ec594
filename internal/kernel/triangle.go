package kernel

import "math"

// FactorTile sets l to the Cholesky factor of the first len(reciprocal) columns of a, at most Tile,
// and reciprocal to the reciprocals of the pivots, 1/lⱼⱼ². The upper triangle of a is ignored.
//
// The diagonal of l is stored inverted, as the solves want it, and the rest of l is zero.
// If a is not positive definite, a reciprocal will not be positive and finite.
func FactorTile(l, a *[Tile * Tile]float64, reciprocal []float64) {
	requireColumns(len(reciprocal))
	factorTile(l, a, reciprocal)
}

func requireColumns(columns int) {
	if columns < 1 || columns > Tile {
		panic("kernel: a tile has from 1 to 8 columns")
	}
}

func factorTileGo(l, a *[Tile * Tile]float64, reciprocal []float64) {
	*l = [Tile * Tile]float64{}
	for j := range reciprocal {
		column := (*[Tile]float64)(l[Tile*j:])
		for i := j; i < Tile; i++ {
			sum := a[Tile*j+i]
			for k := range j {
				sum -= l[Tile*k+i] * l[Tile*k+j]
			}
			if i == j {
				reciprocal[j] = 1 / sum
				column[j] = math.Sqrt(reciprocal[j])
			} else {
				column[i] = sum * column[j]
			}
		}
	}
}

// SolveForward solves dst·lᵀ = src for so many panels and columns, with l from FactorTile.
// The two matrices may be the same.
func SolveForward(dst, src Panels, l *[Tile * Tile]float64, panels, columns int) {
	if panels <= 0 {
		return
	}
	requireColumns(columns)
	dst.require(panels, columns)
	src.require(panels, columns)
	solveForward(dst, src, l, panels, columns)
}

func solveForwardGo(dst, src Panels, l *[Tile * Tile]float64, panels, columns int) {
	for panel := range panels {
		x, b := dst.Data[dst.offset(panel):], src.Data[src.offset(panel):]
		for j := range columns {
			substitute((*[Tile]float64)(x[Tile*j:]), (*[Tile]float64)(b[Tile*j:]), x[:Tile*j], l[j:], Tile, l[Tile*j+j])
		}
	}
}

// SolveBackward replaces the first columns of x with x·l⁻¹, and the rest of its Tile columns with zero.
func SolveBackward(x Panels, l *[Tile * Tile]float64, panels, columns int) {
	if panels <= 0 {
		return
	}
	requireColumns(columns)
	x.require(panels, Tile)
	solveBackward(x, l, panels, columns)
}

func solveBackwardGo(x Panels, l *[Tile * Tile]float64, panels, columns int) {
	for panel := range panels {
		tile := x.Data[x.offset(panel):][:Tile*Tile]
		clear(tile[Tile*columns:])
		for j := columns - 1; j >= 0; j-- {
			column := (*[Tile]float64)(tile[Tile*j:])
			substitute(column, column, tile[Tile*(j+1):Tile*columns], l[Tile*j+j+1:], 1, l[Tile*j+j])
		}
	}
}

// substitute sets x = scale·(b - known·w), where the weights w lie stride apart.
func substitute(x, b *[Tile]float64, known, w []float64, stride int, scale float64) {
	s0, s1, s2, s3, s4, s5, s6, s7 := b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]
	for k := 0; len(known) >= Tile; k, known = k+stride, known[Tile:] {
		s0, s1, s2, s3 = s0-w[k]*known[0], s1-w[k]*known[1], s2-w[k]*known[2], s3-w[k]*known[3]
		s4, s5, s6, s7 = s4-w[k]*known[4], s5-w[k]*known[5], s6-w[k]*known[6], s7-w[k]*known[7]
	}
	*x = [Tile]float64{scale * s0, scale * s1, scale * s2, scale * s3, scale * s4, scale * s5, scale * s6, scale * s7}
}

// SolveVectorForward replaces x with l⁻¹x. Past the columns that l has, finite values become zero.
func SolveVectorForward(x *[Tile]float64, l *[Tile * Tile]float64) {
	x0 := x[0] * l[0]
	x1 := (x[1] - l[1]*x0) * l[9]
	x2 := (x[2] - l[2]*x0 - l[10]*x1) * l[18]
	x3 := (x[3] - l[3]*x0 - l[11]*x1 - l[19]*x2) * l[27]
	x4 := (x[4] - l[4]*x0 - l[12]*x1 - l[20]*x2 - l[28]*x3) * l[36]
	x5 := (x[5] - l[5]*x0 - l[13]*x1 - l[21]*x2 - l[29]*x3 - l[37]*x4) * l[45]
	x6 := (x[6] - l[6]*x0 - l[14]*x1 - l[22]*x2 - l[30]*x3 - l[38]*x4 - l[46]*x5) * l[54]
	x7 := (x[7] - l[7]*x0 - l[15]*x1 - l[23]*x2 - l[31]*x3 - l[39]*x4 - l[47]*x5 - l[55]*x6) * l[63]
	x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7] = x0, x1, x2, x3, x4, x5, x6, x7
}

// SolveVectorBackward replaces x with l⁻ᵀx. Past the columns that l has, finite values become zero.
func SolveVectorBackward(x *[Tile]float64, l *[Tile * Tile]float64) {
	x7 := x[7] * l[63]
	x6 := (x[6] - l[55]*x7) * l[54]
	x5 := (x[5] - l[47]*x7 - l[46]*x6) * l[45]
	x4 := (x[4] - l[39]*x7 - l[38]*x6 - l[37]*x5) * l[36]
	x3 := (x[3] - l[31]*x7 - l[30]*x6 - l[29]*x5 - l[28]*x4) * l[27]
	x2 := (x[2] - l[23]*x7 - l[22]*x6 - l[21]*x5 - l[20]*x4 - l[19]*x3) * l[18]
	x1 := (x[1] - l[15]*x7 - l[14]*x6 - l[13]*x5 - l[12]*x4 - l[11]*x3 - l[10]*x2) * l[9]
	x0 := (x[0] - l[7]*x7 - l[6]*x6 - l[5]*x5 - l[4]*x4 - l[3]*x3 - l[2]*x2 - l[1]*x1) * l[0]
	x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7] = x0, x1, x2, x3, x4, x5, x6, x7
}
