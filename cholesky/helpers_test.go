package cholesky

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/testmatrix"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func factorOf(t testing.TB, m testmatrix.Matrix, threads int) *Factor {
	t.Helper()
	s, err := AnalyzePattern(t.Context(), Pattern{m.ColumnStart, m.Row}, Options{Threads: threads})
	must(t, err)
	f := s.NewFactor()
	must(t, f.FactorizeValues(t.Context(), m.Values))
	return f
}

func inverseOf(t testing.TB, f *Factor) []float64 {
	t.Helper()
	inverse := make([]float64, len(f.symbolic.pattern.Row))
	must(t, f.SelectedInverse(t.Context(), inverse))
	return inverse
}

func noise(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

func eachEntry(m testmatrix.Matrix, visit func(k, i, j int)) {
	for j := range m.Size() {
		for k := m.ColumnStart[j]; k < m.ColumnStart[j+1]; k++ {
			visit(k, int(m.Row[k]), j)
		}
	}
}

func times(m testmatrix.Matrix, x []float64) []float64 {
	y := make([]float64, len(x))
	eachEntry(m, func(k, i, j int) {
		y[i] += m.Values[k] * x[j]
		if i != j {
			y[j] += m.Values[k] * x[i]
		}
	})
	return y
}

func requireNear(t *testing.T, what string, got, want []float64) {
	t.Helper()
	tolerance := 1e-10 * (1 + floats.Norm(want, math.Inf(1)))
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance) {
			t.Fatalf("%s: value %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}
