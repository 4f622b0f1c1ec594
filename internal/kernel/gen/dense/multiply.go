package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// multiply takes three panels at a time, which fill the registers with 24×8 sums under AVX-512,
// and four times over with 12×4 sums under AVX2.
func (s isa) multiply() {
	function("multiply"+s.name, "func(c *float64, cStep, cGrowth int, a *float64, aStep, aGrowth int, b *float64, panels, depth int, wide, overwrite bool)")
	c, a := newCursor("c"), newCursor("a")
	b, panels := argument("b"), argument("panels")
	// One index, rising to zero, runs through a and b, which therefore point at their ends.
	length := argument("depth")
	SHLQ(U8(6), length)
	ADDQ(length, a.at)
	ADDQ(length, b)

	Label("next")
	for group := 3; group >= 1; group-- {
		name := fmt.Sprintf("panels%d", group)
		CMPQ(panels, U8(group))
		JLT(LabelRef(name + "skip"))
		if group == 3 {
			Comment("Two and two are faster than three and one.")
			CMPQ(panels, U8(4))
			JEQ(LabelRef(name + "skip"))
		}
		SUBQ(U8(group), panels)
		s.multiplyGroup(name, s.take(c, group), s.take(a, group), b)
		Label(name + "skip")
	}
	finish()
}

// take returns the vectors of the first column of the next count panels.
func (s isa) take(c cursor, count int) []Mem {
	var vectors []Mem
	for range count {
		vectors = append(vectors, s.parts(Mem{Base: duplicate(c.at)})...)
		c.advance()
	}
	return vectors
}

func (s isa) multiplyGroup(name string, c, a []Mem, b Register) {
	height := 3
	if len(c)%3 != 0 {
		height = 2
	}
	columns := func(from, count int) {
		for row := 0; row < len(c); row += height {
			end := min(row+height, len(c))
			s.multiplyBlock(fmt.Sprintf("%srow%dcolumns%dto%d", name, row, from, from+count), c[row:end], a[row:end], b, from, count)
		}
	}
	testFlag("wide")
	JZ(LabelRef(name + "narrow"))
	if s == avx512 {
		columns(0, 8)
		JMP(LabelRef("next"))
	} else {
		columns(4, 4)
	}
	Label(name + "narrow")
	columns(0, 4)
	JMP(LabelRef("next"))
}

func testFlag(name string) {
	flag := Load(Param(name), GP8())
	TESTB(flag, flag)
}

// multiplyBlock keeps len(c) vectors by count columns of sums in registers over the whole depth.
func (s isa) multiplyBlock(name string, c, a []Mem, b Register, from, count int) {
	var (
		sums   []VecVirtual
		places []Mem
	)
	for j := from; j < from+count; j++ {
		for _, vector := range c {
			sums, places = append(sums, s.zero()), append(places, vector.Offset(j*columnBytes))
			if vector.Disp == 0 {
				PREFETCHT0(vector.Offset(j * columnBytes))
			}
		}
	}
	index := argument("depth")
	SHLQ(U8(6), index)
	NEGQ(index)
	Label(name)
	var left []VecVirtual
	for _, vector := range a {
		left = append(left, s.load(vector.Idx(index, 1)))
	}
	for j, column := range slices.Collect(slices.Chunk(sums, len(c))) {
		right := s.broadcast(Mem{Base: b, Index: index, Scale: 1, Disp: 8 * (from + j)})
		for i, sum := range column {
			VFNMADD231PD(right, left[i], sum)
		}
	}
	ADDQ(U8(columnBytes), index)
	JNZ(LabelRef(name))

	testFlag("overwrite")
	JNZ(LabelRef(name + "store"))
	for k, sum := range sums {
		VADDPD(places[k], sum, sum)
	}
	Label(name + "store")
	for k, sum := range sums {
		VMOVUPD(sum, places[k])
	}
}
