// Command dense generates the assembly of the dense-algebra kernels. Each routine does what its
// portable twin in package kernel does, and trusts its caller to have checked the bounds.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -out ../../dense_amd64.s -stubs ../../dense_stubs_amd64.go -pkg kernel

const (
	tile        = 8        // rows of a panel
	columnBytes = 8 * tile // one column of a panel
)

// isa is an instruction set.
type isa struct {
	name  string
	lanes int // float64 values in a vector
}

var (
	avx2   = isa{"AVX2", 4}
	avx512 = isa{"AVX512", 8}
)

func main() {
	ConstraintExpr("!purego")
	for _, set := range []isa{avx2, avx512} {
		set.multiply()
		set.solveForward()
		set.solveBackward()
		set.moves()
	}
	factorTile()
	transpose()
	subtractTimes()
	subtractTransposedTimes()
	dot()
	axpy()
	Generate()
}

func (s isa) vector() VecVirtual {
	if s == avx512 {
		return ZMM()
	}
	return YMM()
}

func (s isa) zero() VecVirtual {
	v := s.vector()
	VXORPD(v, v, v)
	return v
}

func (s isa) load(from Mem) VecVirtual {
	v := s.vector()
	VMOVUPD(from, v)
	return v
}

func (s isa) broadcast(from Op) VecVirtual {
	v := s.vector()
	VBROADCASTSD(from, v)
	return v
}

// parts returns the vectors that make up the column of a panel at column.
func (s isa) parts(column Mem) []Mem {
	var parts []Mem
	for row := 0; row < tile; row += s.lanes {
		parts = append(parts, column.Offset(8*row))
	}
	return parts
}

func function(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

func argument(name string) Register { return Load(Param(name), GP64()) }

func duplicate(r Register) Register {
	copied := GP64()
	MOVQ(r, copied)
	return copied
}

// cursor walks down the panels of a matrix, given as the arguments name, nameStep and nameGrowth.
type cursor struct {
	name     string
	at, step Register
}

func newCursor(name string) cursor { return cursor{name, argument(name), argument(name + "Step")} }

func (c cursor) panel() Mem { return Mem{Base: c.at} }

func (c cursor) advance() {
	LEAQ(Mem{Base: c.at, Index: c.step, Scale: 8}, c.at)
	ADDQ(argument(c.name+"Growth"), c.step)
}

// repeat runs body count times, which must be at least once, and uses count up.
func repeat(label string, count Register, body func()) {
	Label(label)
	body()
	DECQ(count)
	JNZ(LabelRef(label))
}
