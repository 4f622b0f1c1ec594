package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
)

const (
	// log 2 in two parts, of which the first has few enough bits to be multiplied exactly by an exponent.
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High

	// Adding rounder to a small number rounds it to an integer, which then stands in the lowest bits.
	rounder = 0x1.8p52

	signBit      = bits(1 << 63)
	mantissaBits = immediate(52)

	equal    = immediate(0x00)
	less     = immediate(0x11)
	notBelow = immediate(0x15) // true for NaN
)

// reduce splits a into n·log 2 + r with |r| ≤ ½ log 2. It leaves r in a, n+bias in the low bits of b,
// and (eʳ - 1 - r)/r² in c.
func (g *group) reduce(least, bias number, degree int) {
	g.do(build.VMOVUPD, least, b)
	g.do(build.VMAXPD, a, b, a) // in this order NaN passes through
	g.do(build.VMOVUPD, number(710), b)
	g.do(build.VMINPD, a, b, a)
	g.do(build.VMOVUPD, rounder+bias, b)
	g.do(build.VFMADD231PD, number(math.Log2E), a, b)
	g.do(build.VSUBPD, rounder+bias, b, c)
	g.do(build.VFNMADD231PD, number(ln2High), c, a)
	g.do(build.VFNMADD231PD, number(ln2Low), c, a)
	g.polynomial(economise(expSeries, degree, -0.3466, 0.3466), a, c)
}

// exp replaces a by its exponential. 2ⁿ is applied in two halves, so that subnormal results and overflow come out right.
func (g *group) exp() {
	g.reduce(-746, 2*1023, 9)
	g.do(build.VFMADD213PD, number(1), a, c)
	g.do(build.VFMADD213PD, number(1), c, a)
	g.do(build.VPSRLQ, immediate(1), b, c)
	g.do(build.VPSUBQ, c, b, b)
	for _, half := range []register{b, c} {
		g.do(build.VPSLLQ, mantissaBits, half, half)
		g.do(build.VMULPD, half, a, a)
	}
}

// expm1 computes h·2(eʳ-1) + 2(h-½) with h = 2ⁿ⁻¹, halved throughout so that n may reach 1024.
func (g *group) expm1() {
	g.load(a)
	g.reduce(-40, 1022, 10)
	g.do(build.VMULPD, a, c, c)
	g.do(build.VFMADD213PD, a, a, c)
	g.do(build.VPSLLQ, mantissaBits, b, b)
	g.do(build.VSUBPD, number(0.5), b, a)
	g.do(build.VFMADD231PD, b, c, a)
	g.do(build.VADDPD, a, a, a)
	g.store(a, 0)
}

// logNearOne replaces f in a by log(1+f) = 2 atanh s = f - s(f - z·P(z)), with s = f/(2+f) and z = s² ≤ largest.
func (g *group) logNearOne(degree int, largest float64) {
	g.do(build.VADDPD, number(2), a, b)
	g.do(build.VDIVPD, b, a, b)
	g.do(build.VMULPD, b, b, c)
	g.polynomial(economise(atanhSeries, degree, 0, largest), c, d)
	g.do(build.VFNMADD213PD, a, c, d)
	g.do(build.VFNMADD231PD, b, d, a)
}

// log computes log u = n·log 2 + log m, with √½ ≤ m < √2. For log1p, u is 1+x and its rounding is made good.
func (g *group) log(plusOne bool) {
	argument := func(r register) {
		if g.load(r); plusOne {
			g.do(build.VADDPD, number(1), r, r)
		}
	}
	argument(a)
	if !plusOne { // scale subnormal numbers by 2⁵⁴, and keep the 54 in d
		g.do(build.VCMPPD, less, number(0x1p-1022), a, d)
		g.do(build.VMULPD, number(0x1p54), a, b)
		g.do(blend, d, b, a, a)
		g.do(and, number(54), d, d)
	}
	rootHalf := bits(math.Float64bits(math.Sqrt2 / 2))
	g.do(build.VPADDQ, bits(math.Float64bits(1))-rootHalf, a, a)
	g.do(build.VPSRLQ, mantissaBits, a, e)
	g.do(build.VPADDQ, number(rounder), e, e)
	g.do(build.VSUBPD, number(rounder+1023), e, e)
	if !plusOne {
		g.do(build.VSUBPD, d, e, e)
	}
	g.do(and, bits(1<<mantissaBits-1), a, a)
	g.do(build.VPADDQ, rootHalf, a, a)
	g.do(build.VSUBPD, number(1), a, a)
	g.logNearOne(6, 0.02944)
	g.do(build.VFMADD231PD, number(ln2Low), e, a)
	argument(b)
	if plusOne {
		g.load(c)
		g.do(build.VSUBPD, number(1), b, d)
		g.do(build.VSUBPD, d, c, c)
		g.do(build.VDIVPD, b, c, c)
		g.do(build.VADDPD, c, a, a)
	}
	g.do(build.VFMADD231PD, number(ln2High), e, a)

	g.do(build.VCMPPD, notBelow, number(math.Inf(1)), b, c)
	g.do(blend, c, b, a, a)
	g.do(build.VCMPPD, equal, number(0), b, c)
	g.do(blend, c, number(math.Inf(-1)), a, a)
	g.do(build.VCMPPD, less, number(0), b, c)
	g.do(build.VORPD, c, a, a) // all ones is a NaN
	g.store(a, 0)
}

// logistic computes log(1+t) for t = exp(-|x|), and on request 1/(1+t) and t/(1+t) in the order of x's sign.
func (g *group) logistic(probabilities bool) {
	g.load(a)
	g.do(build.VORPD, signBit, a, a)
	g.exp()
	if probabilities {
		g.do(build.VMOVUPD, number(1), b)
		g.do(build.VADDPD, a, b, c)
		g.do(build.VDIVPD, c, b, b)
		g.do(build.VMULPD, a, b, c)
		g.load(d)
		g.do(blend, d, c, b, d)
		g.store(d, 1)
		g.load(d)
		g.do(blend, d, b, c, d)
		g.store(d, 2)
	}
	g.logNearOne(9, 1.0/9)
	g.store(a, 0)
}
