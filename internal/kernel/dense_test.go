package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Each test computes entry by entry what a kernel and its twin should, at every edge size, and
// compares all of the memory, so that a stray write fails too.

func randomValues(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = 2*rng.Float64() - 1
	}
	return values
}

// randomPanels returns a rectangle or a trapezoid, with some values to spare.
func randomPanels(rng *rand.Rand, panels, columns int) Panels {
	p := Panels{step: int32(Tile * (columns + rng.IntN(2))), growth: int32(Tile * Tile * rng.IntN(2))}
	p.Data = randomValues(rng, p.offset(panels)+Tile)
	return p
}

func (p Panels) at(row, column int) *float64 { return &p.Data[p.Index(row, column)] }

func (p Panels) clone() Panels { return Panels{slices.Clone(p.Data), p.step, p.growth} }

func requireSame(t *testing.T, got, want []float64, sizes ...int) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) < 1e-12) {
			t.Fatalf("sizes %v: value %d is %v, want %v", sizes, i, got[i], want[i])
		}
	}
}

func TestSubtractProduct(t *testing.T) {
	onEachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for panels := 1; panels <= 8; panels++ {
			for columns := 1; columns <= 17; columns++ {
				for mode := range Overwrite | Lower + 1 {
					depth, rounded := 1+rng.IntN(9), (columns+3)&^3
					c, a, b := randomPanels(rng, panels, rounded), randomPanels(rng, panels, depth), randomPanels(rng, 3, depth)
					want := c.clone()
					for i := range Tile * panels {
						for j := range rounded {
							if mode&Lower != 0 && j/Tile > i/Tile {
								continue
							}
							if mode&Overwrite != 0 {
								*want.at(i, j) = 0
							}
							for k := range depth {
								*want.at(i, j) -= *a.at(i, k) * *b.at(j, k)
							}
						}
					}
					SubtractProduct(c, a, b, panels, columns, depth, mode)
					requireSame(t, c.Data, want.Data, panels, columns, depth, int(mode))
				}
			}
		}
	})
}

func TestProductsWithVectors(t *testing.T) {
	onEachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(2, 2))
		for panels := range 4 {
			for depth := range 10 {
				a, x, y := randomPanels(rng, panels, 10), randomValues(rng, 10), randomValues(rng, Tile*panels+1)
				wantX, wantY := slices.Clone(x), slices.Clone(y)
				for i := range Tile * panels {
					for k := range depth {
						wantY[i] -= *a.at(i, k) * x[k]
					}
					for k := range Tile {
						wantX[k] -= *a.at(i, k) * wantY[i]
					}
				}
				SubtractTimes(y, a, panels, x[:depth])
				requireSame(t, y, wantY, panels, depth)
				SubtractTransposedTimes((*[Tile]float64)(x), a, panels, y)
				requireSame(t, x, wantX, panels)
			}
		}
	})
}

func TestDotAndAxpy(t *testing.T) {
	onEachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 3))
		for n := range 70 {
			x, y := randomValues(rng, n), randomValues(rng, n+2)
			sum, want := 0.0, slices.Clone(y)
			for i, v := range x {
				sum += v * y[i]
				want[i] += 0.3 * v
			}
			requireSame(t, []float64{Dot(x, y)}, []float64{sum}, n)
			Axpy(0.3, x, y)
			requireSame(t, y, want, n)
		}
	})
}

func TestTriangles(t *testing.T) {
	onEachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(4, 4))
		for columns := 1; columns <= Tile; columns++ {
			// a = l·lᵀ in its lower triangle, and NaN in the upper.
			l, a := Rectangle(make([]float64, Tile*Tile), Tile), Rectangle(slices.Repeat([]float64{math.NaN()}, Tile*Tile), Tile)
			stored, wantReciprocal := l.clone(), make([]float64, Tile)
			for j := range columns {
				for i := j; i < Tile; i++ {
					*l.at(i, j) = rng.Float64() - 0.5
				}
				*l.at(j, j) += 2
				for i := j; i < Tile; i++ {
					*a.at(i, j), *stored.at(i, j) = 0, *l.at(i, j)
					for k := range j + 1 {
						*a.at(i, j) += *l.at(i, k) * *l.at(j, k)
					}
				}
				*stored.at(j, j), wantReciprocal[j] = 1 / *l.at(j, j), math.Pow(*l.at(j, j), -2)
			}
			got, reciprocal := (*[Tile * Tile]float64)(randomValues(rng, Tile*Tile)), make([]float64, Tile)
			FactorTile(got, a.Diagonal(0), reciprocal[:columns])
			requireSame(t, got[:], stored.Data, columns)
			requireSame(t, reciprocal, wantReciprocal, columns)
			for panels := 1; panels <= 3; panels++ {
				checkSolves(t, rng, l, got, panels, columns)
			}
		}
	})
}

// checkSolves multiplies a known x by lᵀ and by l, and solves for it again.
func checkSolves(t *testing.T, rng *rand.Rand, l Panels, stored *[Tile * Tile]float64, panels, columns int) {
	x := randomPanels(rng, panels, Tile)
	forward, backward, solved := randomPanels(rng, panels, Tile), x.clone(), x.clone()
	for i := range Tile * panels {
		for j := range columns {
			*forward.at(i, j), *backward.at(i, j), *solved.at(i, j) = 0, 0, math.NaN()
			for k := range columns {
				*forward.at(i, j) += *x.at(i, k) * *l.at(j, k)
				*backward.at(i, j) += *x.at(i, k) * *l.at(k, j)
			}
		}
	}
	SolveForward(solved, forward, stored, panels, columns)
	requireSame(t, solved.Data, x.Data, panels, columns)

	var vectorForward, vectorBackward, want [Tile]float64
	for j := range Tile {
		vectorForward[j], vectorBackward[j] = *forward.at(0, j), *backward.at(0, j)
		for i := range Tile * panels {
			if j >= columns {
				*x.at(i, j) = 0
			}
		}
		want[j] = *x.at(0, j)
	}
	SolveBackward(backward, stored, panels, columns)
	requireSame(t, backward.Data, x.Data, panels, columns)
	SolveVectorForward(&vectorForward, stored)
	requireSame(t, vectorForward[:], want[:], columns)
	SolveVectorBackward(&vectorBackward, stored)
	requireSame(t, vectorBackward[:], want[:], columns)
}

func TestMoves(t *testing.T) {
	const panels, size = 4, 4 * Tile
	onEachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 5))
		for trial := range 10 * size {
			var index []uint16
			for _, i := range rng.Perm(size)[:1+trial%size] {
				index = append(index, uint16(i))
			}
			slices.Sort(index)
			parent, child := Triangle(randomValues(rng, TriangleSize(panels))), Triangle(randomValues(rng, TriangleSize(PanelsFor(len(index)))))
			square, part := randomPanels(rng, panels, size), randomPanels(rng, panels, len(index))
			wantParent, wantPart := parent.clone(), part.clone()
			ExtendAdd(parent, child, index)
			Extract(part, square, index)
			for i, row := range index {
				for j, column := range index {
					*wantPart.at(i, j) = *square.at(int(row), int(column))
					if j <= i {
						*wantParent.at(int(row), int(column)) += *child.at(i, j)
					}
				}
			}
			for i := range size {
				for j := range size {
					if j > i && j/Tile == i/Tile {
						*wantParent.at(i, j) = *parent.at(i, j)
					}
					if i >= len(index) && i < Tile*PanelsFor(len(index)) && j < len(index) {
						*wantPart.at(i, j) = *part.at(i, j)
					}
				}
			}
			requireSame(t, parent.Data, wantParent.Data, len(index))
			requireSame(t, part.Data, wantPart.Data, len(index))
		}
		for count := range 4 {
			src, dst := randomPanels(rng, count, Tile), randomPanels(rng, 1, Tile*count)
			want := dst.clone()
			for i := range Tile * count {
				for j := range Tile {
					*want.at(j, i) = *src.at(i, j)
				}
			}
			Transpose(dst.Data, src, count)
			requireSame(t, dst.Data, want.Data, count)
		}
	})
}

func TestBoundsAreChecked(t *testing.T) {
	short, long := Rectangle(make([]float64, Tile*Tile-1), Tile), Rectangle(make([]float64, 4*Tile*Tile), Tile)
	tile, last := long.Diagonal(0), []uint16{0, 1, 2, 3, 4, 5, 6, 7}
	for i, call := range []func(){
		func() { SubtractProduct(short, long, long, 1, Tile, Tile, 0) },
		func() { SubtractProduct(long, short, long, 1, Tile, Tile, 0) },
		func() { SubtractProduct(long, long, short, 1, Tile, Tile, 0) },
		func() { SubtractTimes(long.Data, short, 1, long.Data[:Tile]) },
		func() { SubtractTransposedTimes(new([Tile]float64), short, 1, long.Data) },
		func() { SolveForward(short, long, tile, 1, Tile) },
		func() { SolveBackward(short, tile, 1, 1) },
		func() { FactorTile(tile, tile, nil) },
		func() { Transpose(short.Data, long, 1) },
		func() { ExtendAdd(short, long, last) },
		func() { Extract(short, long, last) },
		func() { Extract(long, long, []uint16{900, 1}) },
		func() { Dot(long.Data, short.Data) },
		func() { Axpy(1, long.Data, short.Data) },
	} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("call %d ran past its memory", i)
				}
			}()
			call()
		}()
	}
}
