package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// moves generates the loops that carry a run of rows between a front and its parent. The columns
// are consecutive in the child, and listed for the parent. Lanes holds a signed byte for each
// element of the permutation instruction: negative to take the element that its low bits name.
func (s isa) moves() {
	s.move("extend", func(child, parent Mem, permuted func(Mem) Op) {
		v := permuted(child)
		VADDPD(parent, v, v)
		VMOVUPD(v, parent)
	})
	s.move("extract", func(child, parent Mem, permuted func(Mem) Op) {
		VMOVUPD(permuted(parent), child)
	})
	s.move("extractMore", func(child, parent Mem, permuted func(Mem) Op) {
		v := permuted(parent)
		VORPD(child, v, v)
		VMOVUPD(v, child)
	})
}

func (s isa) move(name string, body func(child, parent Mem, permuted func(Mem) Op)) {
	function(name+s.name, "func(child, parent *float64, columns *uint16, count int, lanes uint64)")
	child, parent, columns := argument("child"), argument("parent"), argument("columns")
	packed, indices := XMM(), s.vector()
	VMOVQ(argument("lanes"), packed)
	var permuted func(Mem) Op
	if s == avx512 {
		mask := K()
		VPMOVSXBQ(packed, indices)
		VPMOVQ2M(indices, mask)
		permuted = func(from Mem) Op {
			v := ZMM()
			VPERMPD_Z(from, indices, mask, v)
			return v
		}
	} else {
		mask := YMM()
		VPMOVSXBD(packed, indices)
		VPSRAD(U8(31), indices, mask)
		permuted = func(from Mem) Op {
			v := YMM()
			VPERMPS(from, indices, v)
			VANDPD(mask, v, v)
			return v
		}
	}
	repeat("column", argument("count"), func() {
		offset := GP64()
		MOVWQZX(Mem{Base: columns}, offset)
		SHLQ(U8(6), offset)
		body(Mem{Base: child}, Mem{Base: parent, Index: offset, Scale: 1}, permuted)
		ADDQ(U8(2), columns)
		ADDQ(U8(columnBytes), child)
	})
	finish()
}

func transpose() {
	function("transposeAVX2", "func(dst, src *float64, srcStep, srcGrowth, panels int)")
	dst, src := argument("dst"), newCursor("src")
	repeat("panel", argument("panels"), func() {
		for row := 0; row < tile; row += 2 {
			PREFETCHT1(entry(src.at, 0, row).Offset(-lookBack))
			PREFETCHT1(entry(src.at, 0, row+1).Offset(-lookBack))
			for column := 0; column < tile; column += 4 {
				even, odd, result := YMM(), YMM(), YMM()
				VBROADCASTF128(entry(src.at, row, column), even)
				VBROADCASTF128(entry(src.at, row, column+1), odd)
				VINSERTF128(U8(1), entry(src.at, row, column+2), even, even)
				VINSERTF128(U8(1), entry(src.at, row, column+3), odd, odd)
				VUNPCKLPD(odd, even, result)
				VMOVUPD(result, entry(dst, column, row))
				VUNPCKHPD(odd, even, result)
				VMOVUPD(result, entry(dst, column, row+1))
			}
		}
		ADDQ(U32(tile*columnBytes), dst)
		src.advance()
	})
	finish()
}
