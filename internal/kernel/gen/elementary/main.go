// Command elementary generates the AVX2 versions of the kernel's elementary functions.
package main

import (
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -out ../../elementary_amd64.s -stubs ../../elementary_stubs_amd64.go -pkg kernel

func main() {
	build.ConstraintExpr("!purego")
	function("expAVX2", 4, func(g *group) {
		g.load(a)
		g.exp()
		g.store(a, 0)
	}, "dst")
	function("expm1AVX2", 4, (*group).expm1, "dst")
	function("logAVX2", 3, func(g *group) { g.log(false) }, "dst")
	function("log1pAVX2", 3, func(g *group) { g.log(true) }, "dst")
	function("logisticTailAVX2", 4, func(g *group) { g.logistic(false) }, "tail")
	function("logisticAVX2", 4, func(g *group) { g.logistic(true) }, "tail", "p", "q")
	polynomials()
	build.Generate()
}

// polynomials emits Horner's rule in u², on the even and the odd coefficients at once.
func polynomials() {
	const terms = 10
	build.TEXT("polynomialsAVX2", build.NOSPLIT, "func(dst *[4]float64, coefficients *[10][4]float64, u float64)")
	build.Pragma("noescape")
	coefficients := operand.Mem{Base: build.Load(build.Param("coefficients"), build.GP64())}
	u, square, sums := build.YMM(), build.YMM(), []reg.VecVirtual{build.YMM(), build.YMM()}
	argument, _ := build.Param("u").Resolve()
	build.VBROADCASTSD(argument.Addr, u)
	build.VMULPD(u, u, square)
	for k := terms - 1; k >= 0; k-- {
		if k >= terms-2 {
			build.VMOVUPD(coefficients.Offset(32*k), sums[k%2])
		} else {
			build.VFMADD213PD(coefficients.Offset(32*k), square, sums[k%2])
		}
	}
	build.VFMADD231PD(u, sums[1], sums[0])
	build.VMOVUPD(sums[0], operand.Mem{Base: build.Load(build.Param("dst"), build.GP64())})
	build.VZEROUPPER()
	build.RET()
}

// function emits three loops around one body: over several vectors at once, over one vector, and over one
// element. An element's result therefore does not depend on its position.
func function(name string, vectors int, body func(*group), outputs ...string) {
	build.TEXT(name, build.NOSPLIT, "func("+strings.Join(outputs, ", ")+", x []float64)")
	build.Pragma("noescape")
	at, left := build.GP64(), build.Load(build.Param("x").Len(), build.GP64())
	address := func(param string) operand.Mem {
		return operand.Mem{Base: build.Load(build.Param(param).Base(), build.GP64()), Index: at, Scale: 8}
	}
	g := group{input: address("x"), table: operand.Mem{Base: build.GP64()}, stride: 16 / vectors}
	for _, output := range outputs {
		g.outputs = append(g.outputs, address(output))
	}
	build.LEAQ(constants, g.table.Base.(reg.GPVirtual))
	build.XORQ(at, at)
	for _, loop := range []struct {
		name     string
		elements int
	}{{"wide", 4 * vectors}, {"vector", 4}, {"scalar", 1}} {
		g.vectors, g.scalar = max(1, loop.elements/4), loop.elements == 1
		step := operand.U8(loop.elements)
		build.Label(loop.name)
		build.CMPQ(left, step)
		build.JL(operand.LabelRef(loop.name + "Done"))
		body(&g)
		build.ADDQ(step, at)
		build.SUBQ(step, left)
		build.JMP(operand.LabelRef(loop.name))
		build.Label(loop.name + "Done")
	}
	build.VZEROUPPER()
	build.RET()
}
