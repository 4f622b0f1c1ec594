package cholesky

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestAgainstDense(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	const n = 40
	p, a := Pattern{ColumnStart: []int{0}}, mat.NewSymDense(n, nil)
	var values []float64
	for j := range n {
		for i := j; i < n; i++ {
			if i == j {
				a.SetSym(i, j, 10)
			} else if rng.IntN(8) == 0 {
				a.SetSym(i, j, rng.Float64())
			} else {
				continue
			}
			p.Row, values = append(p.Row, int32(i)), append(values, a.At(i, j))
		}
		p.ColumnStart = append(p.ColumnStart, len(p.Row))
	}
	s, err := AnalyzePattern(t.Context(), p, Options{})
	if err != nil {
		t.Fatal(err)
	}
	f := s.NewFactor()
	if err := f.FactorizeValues(t.Context(), values); err != nil {
		t.Fatal(err)
	}
	if err := f.SelectedInverse(t.Context(), values); err != nil {
		t.Fatal(err)
	}
	var inverse mat.Dense
	inverse.Inverse(a)
	if want, _ := mat.LogDet(a); math.Abs(want-f.LogDet()) > 1e-10 {
		t.Error(want, f.LogDet())
	}
	for j := range n {
		x := make([]float64, n)
		x[j] = 1
		f.Solve(x)
		for k, i := range p.column(j) {
			if want := inverse.At(int(i), j); math.Abs(want-x[i])+math.Abs(want-values[p.ColumnStart[j]+k]) > 1e-12 {
				t.Error(i, j)
			}
		}
	}
}
