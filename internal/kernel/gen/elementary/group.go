package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// group emits each instruction for several vectors in turn, which hides the latency of a polynomial.
type group struct {
	vectors, stride int // stride is the number of registers that each vector has
	scalar          bool
	input, table    operand.Mem
	outputs         []operand.Mem
}

// argument is an operand that may differ from one vector to the next.
type argument interface {
	operand(g *group, vector int) operand.Op
}

type (
	register  int     // one of a vector's registers
	number    float64 // a constant in every lane
	bits      uint64  // a bit pattern in every lane
	immediate uint8
)

const (
	a register = iota
	b
	c
	d
	e
)

func (r register) operand(g *group, vector int) operand.Op {
	return reg.Vector.Lookup(reg.Index(vector*g.stride+int(r)), reg.S256)
}

func (n number) operand(g *group, vector int) operand.Op {
	return bits(math.Float64bits(float64(n))).operand(g, vector)
}

func (i immediate) operand(*group, int) operand.Op { return operand.U8(i) }

var (
	constants = build.GLOBL("elementaryConstants", build.RODATA|build.NOPTR)
	offsets   = map[bits]int{}
)

func (v bits) operand(g *group, _ int) operand.Op {
	if _, ok := offsets[v]; !ok {
		offsets[v] = 32 * len(offsets)
		for lane := range 4 {
			build.DATA(offsets[v]+8*lane, operand.U64(v))
		}
	}
	return g.table.Offset(offsets[v])
}

// do emits an instruction. The operands are in Go's order, with the destination last.
func (g *group) do(instruction func(...operand.Op), arguments ...argument) {
	for vector := range g.vectors {
		var operands []operand.Op
		for _, argument := range arguments {
			operands = append(operands, argument.operand(g, vector))
		}
		instruction(operands...)
	}
}

func (g *group) load(r register) {
	if g.scalar {
		build.VBROADCASTSD(g.input, r.operand(g, 0))
		return
	}
	for vector := range g.vectors {
		build.VMOVUPD(g.input.Offset(32*vector), r.operand(g, vector))
	}
}

func (g *group) store(r register, output int) {
	if g.scalar {
		build.VMOVSD(reg.Vector.Lookup(reg.Index(r), reg.S128), g.outputs[output])
		return
	}
	for vector := range g.vectors {
		build.VMOVUPD(r.operand(g, vector), g.outputs[output].Offset(32*vector))
	}
}

// polynomial sets dst to Σ coefficients[k]·xᵏ.
func (g *group) polynomial(coefficients []float64, x, dst register) {
	last := len(coefficients) - 1
	g.do(build.VMOVUPD, number(coefficients[last]), dst)
	for k := last - 1; k >= 0; k-- {
		g.do(build.VFMADD213PD, number(coefficients[k]), x, dst)
	}
}

// blend takes the first source where the mask's sign is set, and the second elsewhere.
func blend(o ...operand.Op) { build.VBLENDVPD(o[0], o[1], o[2], o[3]) }
func and(o ...operand.Op)   { build.VPAND(o[0], o[1], o[2]) }
