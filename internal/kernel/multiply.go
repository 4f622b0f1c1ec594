package kernel

// Mode modifies SubtractProduct.
type Mode uint8

const (
	Overwrite Mode = 1 << iota // take c to be zero at the start
	Lower                      // leave out the tiles of c above its diagonal
)

// SubtractProduct computes c -= a·bᵀ, where c has so many panels and columns, and a and b have
// depth columns. The columns of c are rounded up to a multiple of four. If any size is zero,
// nothing is written.
func SubtractProduct(c, a, b Panels, panels, columns, depth int, mode Mode) {
	if panels <= 0 || columns <= 0 || depth <= 0 {
		return
	}
	c.require(panels, (columns+3)&^3)
	a.require(panels, depth)
	b.require(PanelsFor(columns), depth)
	for j, first := 0, 0; Tile*j < columns && first < panels; j++ {
		multiply(c.From(first, Tile*j), a.From(first, 0), b.Data[b.offset(j):], panels-first, depth, columns-Tile*j > 4, mode&Overwrite != 0)
		if mode&Lower != 0 {
			first++
		}
	}
}

// multiplyGo subtracts a·bᵀ, with b one panel, from four columns of c, or from eight if wide.
// Its block of 4×2 sums fits the registers of every 64-bit processor.
func multiplyGo(c, a Panels, b []float64, panels, depth int, wide, overwrite bool) {
	columns := 4
	if wide {
		columns = Tile
	}
	for panel := range panels {
		out, left := c.Data[c.offset(panel):][:Tile*columns], a.Data[a.offset(panel):][:Tile*depth]
		if overwrite {
			clear(out)
		}
		for j := 0; j < columns; j += 2 {
			for i := 0; i < Tile; i += 4 {
				multiplyBlock((*[Tile + 4]float64)(out[Tile*j+i:]), left[i:len(left)-4+i], b[j:])
			}
		}
	}
}

func multiplyBlock(c *[Tile + 4]float64, a, b []float64) {
	var s00, s10, s20, s30, s01, s11, s21, s31 float64
	b = b[:len(a)-2]
	for k := 0; k < len(a)-3; k += Tile {
		left, right := (*[4]float64)(a[k:k+4]), (*[2]float64)(b[k:k+2])
		s00 += left[0] * right[0]
		s01 += left[0] * right[1]
		s10 += left[1] * right[0]
		s11 += left[1] * right[1]
		s20 += left[2] * right[0]
		s21 += left[2] * right[1]
		s30 += left[3] * right[0]
		s31 += left[3] * right[1]
	}
	c[0], c[1], c[2], c[3] = c[0]-s00, c[1]-s10, c[2]-s20, c[3]-s30
	c[8], c[9], c[10], c[11] = c[8]-s01, c[9]-s11, c[10]-s21, c[11]-s31
}

// SubtractTimes computes y -= a·x, where a has so many panels and len(x) columns.
func SubtractTimes(y []float64, a Panels, panels int, x []float64) {
	if panels <= 0 || len(x) == 0 {
		return
	}
	a.require(panels, len(x))
	subtractTimes(y[:Tile*panels], a, panels, x)
}

func subtractTimesGo(y []float64, a Panels, panels int, x []float64) {
	for panel := range panels {
		for i := 0; i < Tile; i += 4 {
			rows, out := a.Data[a.offset(panel)+i:], (*[4]float64)(y[Tile*panel+i:])
			var s0, s1, s2, s3 float64
			for k, weight := range x {
				column := (*[4]float64)(rows[Tile*k:])
				s0, s1, s2, s3 = s0+weight*column[0], s1+weight*column[1], s2+weight*column[2], s3+weight*column[3]
			}
			out[0], out[1], out[2], out[3] = out[0]-s0, out[1]-s1, out[2]-s2, out[3]-s3
		}
	}
}

// SubtractTransposedTimes computes x -= aᵀ·y, where a has so many panels and Tile columns.
func SubtractTransposedTimes(x *[Tile]float64, a Panels, panels int, y []float64) {
	if panels <= 0 {
		return
	}
	a.require(panels, Tile)
	subtractTransposedTimes(x, a, panels, y[:Tile*panels])
}

func subtractTransposedTimesGo(x *[Tile]float64, a Panels, panels int, y []float64) {
	for panel := range panels {
		tile, w := a.Data[a.offset(panel):], (*[Tile]float64)(y[Tile*panel:])
		for j := range x {
			c := (*[Tile]float64)(tile[Tile*j:])
			x[j] -= (c[0]*w[0] + c[1]*w[1] + c[2]*w[2] + c[3]*w[3]) + (c[4]*w[4] + c[5]*w[5] + c[6]*w[6] + c[7]*w[7])
		}
	}
}
