package cholesky

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/testmatrix"
)

// randomGraph draws from shapes that between them reach every path of the package.
func randomGraph(rng *rand.Rand, size int) *testmatrix.Graph {
	n := 1 + rng.IntN(size)
	side := 1 + int(math.Sqrt(float64(n)))
	var g *testmatrix.Graph
	switch rng.IntN(7) {
	case 0:
		g = testmatrix.Band(n, rng.IntN(1+rng.IntN(30)))
	case 1:
		g = testmatrix.Lattice(side, side, 1, 1+rng.IntN(3))
	case 2:
		g = testmatrix.Crossed(n, 1+rng.IntN(60), 1+rng.IntN(12), rng)
	case 3:
		g = testmatrix.Triangulation(n, rng).Squared()
	case 4:
		g = testmatrix.Band(n, n)
	case 5:
		g = testmatrix.Band(1+n/20, 30).InTime(1 + rng.IntN(20))
	default:
		g = testmatrix.Random(n, rng.IntN(8*n), rng)
	}
	if n < size/2 && rng.IntN(3) == 0 {
		g = g.WithLeaves()
	}
	return g.WithDenseRows([]int{0, 0, 1, 3, 10, 40}[rng.IntN(6)]).Shuffled(rng)
}

func TestAgainstDenseAlgebra(t *testing.T) {
	trials := 200
	if testing.Short() {
		trials = 15
	}
	for seed := range uint64(trials) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 1))
			m := randomGraph(rng, []int{12, 80, 330}[seed%3]).Matrix(rng)
			f := factorOf(t, m, 1)
			checkAgainstDense(t, m, f)
			checkSolves(t, m, f, rng)
		})
	}
}

func checkAgainstDense(t *testing.T, m testmatrix.Matrix, f *Factor) {
	dense := mat.NewSymDense(m.Size(), nil)
	eachEntry(m, func(k, i, j int) { dense.SetSym(i, j, m.Values[k]) })
	var (
		reference mat.Cholesky
		inverse   mat.SymDense
	)
	reference.Factorize(dense)
	must(t, reference.InverseTo(&inverse))
	requireNear(t, "log-determinant", []float64{f.LogDet()}, []float64{reference.LogDet()})
	want := make([]float64, len(m.Values))
	eachEntry(m, func(k, i, j int) { want[k] = inverse.At(i, j) })
	requireNear(t, "selected inverse", inverseOf(t, f), want)
}

func checkSolves(t *testing.T, m testmatrix.Matrix, f *Factor, rng *rand.Rand) {
	n, count := m.Size(), 1+rng.IntN(30)
	want := noise(rng, n*count)
	var many []float64
	for x := range slices.Chunk(want, n) {
		many = append(many, times(m, x)...)
	}
	one, halves := slices.Clone(many[:n]), slices.Clone(many[:n])
	f.Solve(one)
	requireNear(t, "Solve", one, want[:n])
	f.SolveMany(many, count)
	requireNear(t, "SolveMany", many, want)
	f.ColorTransposed(halves)
	f.Color(halves)
	requireNear(t, "Color after ColorTransposed", halves, want[:n])

	// CᵀAC = I makes Cz a draw from N(0, A⁻¹).
	z := noise(rng, n)
	draw := slices.Clone(z)
	f.Color(draw)
	requireNear(t, "zᵀCᵀACz", []float64{floats.Dot(draw, times(m, draw))}, []float64{floats.Dot(z, z)})

	for range 3 {
		rows, a := make([]int32, rng.IntN(5)), make([]float64, n)
		values := noise(rng, len(rows))
		for k := range rows {
			rows[k] = rng.Int32N(int32(n))
			a[rows[k]] += values[k]
		}
		solved := slices.Clone(a)
		f.Solve(solved)
		requireNear(t, "QuadraticForm", []float64{f.QuadraticForm(rows, values)}, []float64{floats.Dot(a, solved)})
	}
}

// largeMatrices are too large for dense algebra, and large enough for dissection and threads.
func largeMatrices() map[string]testmatrix.Matrix {
	rng := rand.New(rand.NewPCG(2, 2))
	if testing.Short() {
		return map[string]testmatrix.Matrix{"box": testmatrix.Lattice(10, 10, 10, 2).Matrix(rng)}
	}
	return map[string]testmatrix.Matrix{
		"lattice": testmatrix.Lattice(90, 70, 1, 2).WithDenseRows(1).Matrix(rng),
		"bym":     testmatrix.Lattice(80, 80, 1, 1).WithLeaves().WithDenseRows(2).Matrix(rng),
		"mesh":    testmatrix.Triangulation(4000, rng).Squared().Matrix(rng),
		"box":     testmatrix.Lattice(14, 14, 14, 2).Matrix(rng),
		"crossed": testmatrix.Crossed(3000, 200, 20, rng).WithDenseRows(4).Matrix(rng),
		"chain":   testmatrix.Band(40000, 1).WithLeaves().WithDenseRows(1).Matrix(rng),
		"dense":   testmatrix.Band(640, 640).Matrix(rng),
		"wide":    testmatrix.New(2000).WithDenseRows(60).Matrix(rng),
	}
}

func TestLargeMatrices(t *testing.T) {
	for name, m := range largeMatrices() {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(3, 3))
			f := factorOf(t, m, 1)
			checkSolves(t, m, f, rng)

			// Each row of A times the same column of its inverse is 1, and needs only the selected entries.
			inverse, products := inverseOf(t, f), make([]float64, m.Size())
			eachEntry(m, func(k, i, j int) {
				products[j] += m.Values[k] * inverse[k]
				if i != j {
					products[i] += m.Values[k] * inverse[k]
				}
			})
			requireNear(t, "diagonal of AΣ", products, slices.Repeat([]float64{1}, m.Size()))

			right := noise(rng, m.Size())
			solve := func(f *Factor) []float64 {
				x := slices.Clone(right)
				f.Solve(x)
				return x
			}
			other := factorOf(t, m, 2)
			for _, threads := range []int{2, 3, 8} {
				other.SetThreads(threads)
				must(t, other.FactorizeValues(t.Context(), m.Values))
				if !slices.Equal(other.sparse, f.sparse) || !slices.EqualFunc(other.storage, f.storage, slices.Equal) || !slices.Equal(inverseOf(t, other), inverse) ||
					!slices.Equal(solve(other), solve(f)) || other.LogDet() != f.LogDet() {
					t.Errorf("%d threads give other bits than one", threads)
				}
			}
		})
	}
}

func TestSiblingsAreBundled(t *testing.T) {
	m := testmatrix.New(2000).WithDenseRows(100).Matrix(rand.New(rand.NewPCG(9, 9)))
	s := factorOf(t, m, 1).symbolic
	if count := len(s.tree.fronts) + s.columns.count(); count > 100 {
		t.Errorf("2000 columns with the same rows make %d updates", count)
	}
}

func TestSolversWorkAtOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	m := testmatrix.Lattice(20, 20, 1, 2).WithLeaves().Matrix(rng)
	f := factorOf(t, m, 1)
	want := noise(rng, m.Size())
	results := make([][]float64, 4)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			results[i] = times(m, want)
			f.Solver().Solve(results[i])
		})
	}
	group.Wait()
	for _, got := range results {
		requireNear(t, "Solve", got, want)
	}
}

// bothPaths returns a simplicial matrix, and one with fronts and leaves.
func bothPaths(t *testing.T) []testmatrix.Matrix {
	rng := rand.New(rand.NewPCG(5, 5))
	both := []testmatrix.Matrix{testmatrix.Band(30, 1).WithDenseRows(1).Matrix(rng), testmatrix.Lattice(9, 9, 1, 3).WithLeaves().Matrix(rng)}
	if len(factorOf(t, both[0], 1).storage) > 0 || len(factorOf(t, both[1], 1).storage) == 0 || len(factorOf(t, both[1], 1).lower) == 0 {
		t.Fatal("the matrices no longer reach both paths")
	}
	return both
}

func TestNothingAllocates(t *testing.T) {
	for _, m := range bothPaths(t) {
		f, ctx, n := factorOf(t, m, 1), t.Context(), m.Size()
		x, inverse, a := make([]float64, 9*n), make([]float64, len(m.Values)), toCSC(m)
		allocations := testing.AllocsPerRun(3, func() {
			must(t, f.Factorize(a))
			must(t, f.FactorizeValues(ctx, m.Values))
			must(t, f.SelectedInverse(ctx, inverse))
			f.LogDet()
			f.Solve(x[:n])
			f.Color(x[:n])
			f.ColorTransposed(x[:n])
			f.SolveMany(x, 9)
			f.QuadraticForm(m.Row[:2], x[:2])
		})
		if allocations != 0 {
			t.Errorf("size %d: %v allocations", n, allocations)
		}
	}
}

func TestScale(t *testing.T) {
	for _, m := range bothPaths(t) {
		f := factorOf(t, m, 1)
		logDet, inverse := f.LogDet(), inverseOf(t, f)
		for _, scale := range []float64{1e-280, 1e280} {
			must(t, f.FactorizeValues(t.Context(), floats.ScaleTo(make([]float64, len(m.Values)), scale, m.Values)))
			requireNear(t, "log-determinant", []float64{f.LogDet()}, []float64{logDet + float64(m.Size())*math.Log(scale)})
			scaled := inverseOf(t, f)
			floats.Scale(scale, scaled)
			requireNear(t, "selected inverse", scaled, inverse)
		}
	}
}

func TestEmptyMatrix(t *testing.T) {
	f := factorOf(t, testmatrix.Matrix{ColumnStart: []int{0}}, 0)
	f.Solve(nil)
	f.SolveMany(nil, 5)
	if f.LogDet() != 0 || len(inverseOf(t, f)) != 0 {
		t.Errorf("log-determinant %v", f.LogDet())
	}
}

// The runtime changes GOMAXPROCS by itself when a container's limit changes.
func TestGOMAXPROCSMayFall(t *testing.T) {
	m := testmatrix.Lattice(90, 70, 1, 2).Matrix(rand.New(rand.NewPCG(2, 2)))
	want := factorOf(t, m, 1)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	for range 10 {
		runtime.GOMAXPROCS(8)
		f := want.symbolic.NewFactor()
		f.SetThreads(0)
		runtime.GOMAXPROCS(3)
		must(t, f.FactorizeValues(t.Context(), m.Values))
		requireNear(t, "selected inverse", inverseOf(t, f), inverseOf(t, want))
	}
}
