package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A large factor comes from main memory in pieces too small for the processor to foresee, so the
// kernels that read it ask for the bytes this far on: ahead in a forward pass, back in a backward one.
const (
	lookAhead = 4096
	lookBack  = 16384
)

func subtractTimes() {
	function("subtractTimesAVX2", "func(y, a *float64, aStep, aGrowth int, x *float64, panels, depth int)")
	y, a := argument("y"), newCursor("a")
	repeat("panel", argument("panels"), func() {
		column, x := Mem{Base: duplicate(a.at)}, argument("x")
		sums := []VecVirtual{avx2.zero(), avx2.zero()}
		repeat("column", argument("depth"), func() {
			PREFETCHT0(column.Offset(lookAhead))
			weight := avx2.broadcast(Mem{Base: x})
			for half, part := range avx2.parts(column) {
				VFNMADD231PD(part, weight, sums[half])
			}
			ADDQ(U8(columnBytes), column.Base)
			ADDQ(U8(8), x)
		})
		for half, part := range avx2.parts(Mem{Base: y}) {
			VADDPD(part, sums[half], sums[half])
			VMOVUPD(sums[half], part)
		}
		ADDQ(U8(columnBytes), y)
		a.advance()
	})
	finish()
}

func subtractTransposedTimes() {
	function("subtractTransposedTimesAVX2", "func(x, a *float64, aStep, aGrowth int, y *float64, panels int)")
	x, a, y := argument("x"), newCursor("a"), argument("y")
	var sums [tile]VecVirtual
	for j := range sums {
		sums[j] = avx2.zero()
	}
	repeat("panel", argument("panels"), func() {
		for j := range tile {
			PREFETCHT1(a.panel().Offset(j*columnBytes - lookBack))
		}
		for _, part := range avx2.parts(Mem{Base: y}) {
			weights := avx2.load(part)
			for j, sum := range sums {
				VFNMADD231PD(a.panel().Offset(part.Disp+j*columnBytes), weights, sum)
			}
		}
		ADDQ(U8(columnBytes), y)
		a.advance()
	})
	for half, part := range avx2.parts(Mem{Base: x}) {
		s := sums[4*half:]
		VHADDPD(s[1], s[0], s[0])
		VHADDPD(s[3], s[2], s[2])
		VPERM2F128(U8(0x21), s[2], s[0], s[1])
		VBLENDPD(U8(0b1100), s[2], s[0], s[0])
		VADDPD(s[1], s[0], s[0])
		VADDPD(part, s[0], s[0])
		VMOVUPD(s[0], part)
	}
	finish()
}

// sweep runs over the arguments x and y, of a length n that is a multiple of 4. While 16 values
// remain it takes four vectors at a time, and tells body which of them it has.
func sweep(body func(which int, x, y Mem)) {
	x, y, n := Mem{Base: argument("x")}, Mem{Base: argument("y")}, argument("n")
	for _, loop := range []struct {
		name    string
		vectors int
	}{{"four", 4}, {"one", 1}} {
		Label(loop.name)
		CMPQ(n, U8(4*loop.vectors))
		JLT(LabelRef(loop.name + "done"))
		for which := range loop.vectors {
			body(which, x.Offset(32*which), y.Offset(32*which))
		}
		ADDQ(U32(32*loop.vectors), x.Base)
		ADDQ(U32(32*loop.vectors), y.Base)
		SUBQ(U8(4*loop.vectors), n)
		JMP(LabelRef(loop.name))
		Label(loop.name + "done")
	}
}

func dot() {
	function("dotAVX2", "func(x, y *float64, n int) float64")
	sums := []VecVirtual{avx2.zero(), avx2.zero(), avx2.zero(), avx2.zero()}
	sweep(func(which int, x, y Mem) { VFMADD231PD(y, avx2.load(x), sums[which]) })
	VADDPD(sums[1], sums[0], sums[0])
	VADDPD(sums[3], sums[2], sums[2])
	VADDPD(sums[2], sums[0], sums[0])
	sum := XMM()
	VEXTRACTF128(U8(1), sums[0], sum)
	VADDPD(sums[0].AsX(), sum, sum)
	VHADDPD(sum, sum, sum)
	VZEROUPPER()
	Store(sum, ReturnIndex(0))
	RET()
}

func axpy() {
	function("axpyAVX2", "func(alpha float64, x, y *float64, n int)")
	alpha := avx2.broadcast(Load(Param("alpha"), XMM()))
	sweep(func(_ int, x, y Mem) {
		sum := avx2.load(y)
		VFMADD231PD(x, alpha, sum)
		VMOVUPD(sum, y)
	})
	finish()
}
