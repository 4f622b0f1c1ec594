package cholesky

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/ordering"
	"github.com/latentgo/latent/internal/testmatrix"
)

func TestBytesForetellsTheMemory(t *testing.T) {
	for name, m := range largeMatrices() {
		f := factorOf(t, m, 2)
		inverseOf(t, f)
		f.Solve(make([]float64, m.Size()))
		values := len(f.sparse) + len(f.inverse) + len(f.workspace) + len(f.solver.work) + len(f.solver.local)
		for _, segment := range f.storage {
			values += len(segment)
		}
		for i := range f.workers {
			values += len(f.workers[i].scratch)
		}
		if ratio := float64(f.symbolic.Bytes()) / float64(8*values); ratio < 1 || ratio > 1.3 {
			t.Errorf("%s: Bytes is %.2f times what the factor holds", name, ratio)
		}
	}
}

func TestHugeFrontIsRefused(t *testing.T) {
	e := ordering.Complete(maxFront + 1)
	if err := new(Symbolic).planFronts(t.Context(), e, chooseGroups(e, 0)); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

// A precision matrix is close to singular when a deviation is close to zero. The residual must
// stay at the level of rounding all the same.
func TestNearlySingular(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for _, g := range []*testmatrix.Graph{testmatrix.Band(300, 2).WithDenseRows(2), testmatrix.Lattice(20, 20, 1, 2)} {
		m := g.Matrix(rng)
		for j, excess := range times(m, slices.Repeat([]float64{1}, m.Size())) {
			m.Values[m.ColumnStart[j]] -= excess - 1e-11
		}
		f, b := factorOf(t, m, 1), noise(rng, m.Size())
		x := slices.Clone(b)
		f.Solve(x)
		inf := math.Inf(1)
		if residual := floats.Distance(times(m, x), b, inf) / (floats.Norm(x, inf) * floats.Norm(m.Values, inf)); !(residual < 1e-14) {
			t.Errorf("size %d: relative residual %g", m.Size(), residual)
		}
		inverse := inverseOf(t, f)
		for j := range m.Size() {
			requireNear(t, "variance", []float64{inverse[m.ColumnStart[j]]}, []float64{f.QuadraticForm([]int32{int32(j)}, []float64{1})})
		}
	}
}

func TestLogProduct(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	for _, n := range []int{0, 1, 999, 1000, 1001, 5000} {
		logs, x := noise(rng, n), make([]float64, n)
		floats.Scale(100, logs)
		for i := range x {
			x[i] = math.Exp(logs[i])
		}
		almostTwo := math.Nextafter(2, 0)
		requireNear(t, "log of a product", []float64{logProduct(x), logProduct(slices.Repeat([]float64{almostTwo}, n))}, []float64{floats.Sum(logs), float64(n) * math.Ln2})
	}
}
