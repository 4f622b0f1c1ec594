package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func entry(base Register, row, column int) Mem {
	return Mem{Base: base, Disp: column*columnBytes + 8*row}
}

func (s isa) solveForward() {
	function("solveForward"+s.name, "func(dst *float64, dstStep, dstGrowth int, src *float64, srcStep, srcGrowth int, l *[64]float64, panels, columns int)")
	dst, src := newCursor("dst"), newCursor("src")
	l, columns := argument("l"), argument("columns")
	repeat("panel", argument("panels"), func() {
		for part, from := range s.parts(src.panel()) {
			done := fmt.Sprintf("done%d", part)
			var x [tile]VecVirtual
			for j := range tile {
				x[j] = s.load(from.Offset(j * columnBytes))
				for k := range j {
					VFNMADD231PD(s.broadcast(entry(l, j, k)), x[k], x[j])
				}
				VMULPD(s.broadcast(entry(l, j, j)), x[j], x[j])
				VMOVUPD(x[j], dst.panel().Offset(from.Disp+j*columnBytes))
				if part == 0 {
					PREFETCHT1(dst.panel().Offset(j*columnBytes + lookBack))
				}
				CMPQ(columns, U8(j+1))
				JEQ(LabelRef(done))
			}
			Label(done)
		}
		dst.advance()
		src.advance()
	})
	finish()
}

func (s isa) solveBackward() {
	function("solveBackward"+s.name, "func(x *float64, xStep, xGrowth int, l *[64]float64, panels, columns int)")
	at := newCursor("x")
	l, columns, zero := argument("l"), argument("columns"), s.zero()
	repeat("panel", argument("panels"), func() {
		for part, from := range s.parts(at.panel()) {
			var x [tile]VecVirtual
			for j := range tile {
				x[j] = s.load(from.Offset(j * columnBytes))
			}
			for j := tile - 1; j >= 0; j-- {
				solve, next := fmt.Sprintf("part%dsolve%d", part, j), fmt.Sprintf("part%dnext%d", part, j)
				CMPQ(columns, U8(j))
				JGT(LabelRef(solve))
				VMOVUPD(zero, from.Offset(j*columnBytes))
				JMP(LabelRef(next))
				Label(solve)
				VMULPD(s.broadcast(entry(l, j, j)), x[j], x[j])
				VMOVUPD(x[j], from.Offset(j*columnBytes))
				for k := j - 1; k >= 0; k-- {
					VFNMADD231PD(s.broadcast(entry(l, j, k)), x[j], x[k])
				}
				Label(next)
			}
		}
		at.advance()
	})
	finish()
}

// factorTile works as LDLᵀ, so that only a division, and no square root, lies between one pivot
// and the next. The twelve vectors that cover the triangle stay in registers.
func factorTile() {
	one := ConstData("denseOne", F64(1))
	function("factorTileAVX2", "func(l, a *[64]float64, reciprocal *float64, columns int)")
	l, a, reciprocal, columns := argument("l"), argument("a"), argument("reciprocal"), argument("columns")
	var x [tile][2]VecVirtual
	zero := avx2.zero()
	for j := range tile {
		for half := range 2 {
			VMOVUPD(zero, entry(l, 4*half, j))
			if half >= j/4 {
				x[j][half] = avx2.load(entry(a, 4*half, j))
			}
		}
	}
	spread := func(row, column int) VecVirtual {
		v := YMM()
		VPERMPD(U8(row%4*0x55), x[column][row/4], v)
		return v
	}
	for j := range tile {
		inverse := avx2.broadcast(one)
		VDIVPD(spread(j, j), inverse, inverse)
		VMOVSD(inverse.AsX(), Mem{Base: reciprocal, Disp: 8 * j})
		for k := j + 1; k < tile; k++ {
			multiplier := spread(k, j)
			VMULPD(inverse, multiplier, multiplier)
			for half := k / 4; half < 2; half++ {
				VFNMADD231PD(multiplier, x[j][half], x[k][half])
			}
		}
		root := inverse
		VSQRTPD(inverse, root)
		for half := j / 4; half < 2; half++ {
			VMULPD(root, x[j][half], x[j][half])
			if half == j/4 {
				VBLENDPD(U8(1<<(j%4)), root, x[j][half], x[j][half])
				VBLENDPD(U8(1<<(j%4)-1), avx2.zero(), x[j][half], x[j][half])
			}
			VMOVUPD(x[j][half], entry(l, 4*half, j))
		}
		CMPQ(columns, U8(j+1))
		JEQ(LabelRef("done"))
	}
	Label("done")
	finish()
}
