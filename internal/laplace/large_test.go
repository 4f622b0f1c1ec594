package laplace_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

// Many rows are taken in parts, and sorted too if the term is large. Few are neither. Counts that are split into many rows
// give the same posterior as their sums, so the ways must agree.
func TestManyRowsAgreeWithTheirSums(t *testing.T) {
	checkAgainstSums(t, 600)
	checkAgainstSums(t, 18000)
}

func checkAgainstSums(t *testing.T, levels int) {
	const cells, copies, used = 3000, 12, 600
	rng := rand.New(rand.NewPCG(7, 8))
	ring := make([][]int, levels)
	for i := range ring {
		ring[i] = []int{(i + 1) % levels, (i + levels - 1) % levels}
	}
	graph := must(areal.NewGraph(ring, nil))
	many, few, covariates := make([]int, cells), make([]int, cells), make([][5]float64, cells)
	sums, split, cellOf := make([]float64, cells), make([]float64, cells*copies), rng.Perm(cells*copies)
	for c := range cells {
		many[c], few[c] = c%used*(levels/used), rng.IntN(7)
		for k := range covariates[c] {
			covariates[c][k] = rng.NormFloat64()
		}
	}
	for row := range split {
		cellOf[row] %= cells
		split[row] = float64(rng.IntN(2 + cellOf[row]%3))
		sums[cellOf[row]] += split[row]
	}
	model := func(y []float64, cell func(row int) int, exposure float64, field gmrf.Field, width int, reversed bool) lgm.Model {
		m := lgm.Model{Likelihood: likelihood.Poisson{Y: y}, Offset: slices.Repeat([]float64{math.Log(exposure)}, len(y)),
			Terms: []lgm.Term{{Name: "many", Field: field}, {Name: "few", Field: gmrf.IID{Scale: prior.Exponential(1)}}}}
		for k := range width {
			m.Fixed = append(m.Fixed, lgm.Covariate{Name: string(rune('a' + k)), Prior: prior.Normal(0, 1)})
		}
		for row := range y {
			m.Terms[0].Index, m.Terms[1].Index = append(m.Terms[0].Index, many[cell(row)]), append(m.Terms[1].Index, few[cell(row)])
			for k := range m.Fixed {
				m.Fixed[k].Values = append(m.Fixed[k].Values, covariates[cell(row)][k])
			}
		}
		if reversed {
			slices.Reverse(m.Terms)
		}
		return m
	}
	for k, field := range []gmrf.Field{gmrf.IID{Scale: prior.Exponential(1)}, gmrf.IID{Scale: prior.Exponential(1)}, gmrf.BYM2{Graph: graph, Scale: prior.Exponential(1)}} {
		results := func(m lgm.Model, threads int) [][]float64 {
			e := evaluator(t, m)
			e.SetThreads(threads)
			gradient := make([]float64, e.Dim())
			must(e.Laplace(t.Context(), slices.Repeat([]float64{-0.5}, e.Dim()), gradient))
			moments := e.Marginals()
			return [][]float64{gradient, moments.Mean, moments.StdDev, moments.Skewness}
		}
		width, reversed := []int{5, 0, 2}[k], k == 1
		long := model(split, func(row int) int { return cellOf[row] }, 1, field, width, reversed)
		got, want := results(long, 1), results(model(sums, func(row int) int { return row }, copies, field, width, reversed), 1)
		for i := range want {
			if !floats.EqualApprox(got[i], want[i], 1e-7) {
				t.Errorf("%d levels, model %d: result %d differs by %v", levels, k, i, floats.Distance(got[i], want[i], math.Inf(1)))
			}
		}
		if !reflect.DeepEqual(results(long, 3), got) {
			t.Errorf("%d levels, model %d: three threads give other bits than one", levels, k)
		}
	}
}

// A predictor keeps a precision for each of its components.
func TestPrecisionKeepsNoRoomForParts(t *testing.T) {
	const rows, width = 1 << 15, 6
	rng := rand.New(rand.NewPCG(1, 2))
	noise := func() []float64 {
		x := make([]float64, rows)
		for i := range x {
			x[i] = rng.NormFloat64()
		}
		return x
	}
	m := lgm.Model{Likelihood: likelihood.Gaussian{Y: noise()}}
	for k := range width {
		m.Fixed = append(m.Fixed, lgm.Covariate{Name: string(rune('a' + k)), Values: noise()})
	}
	e := evaluator(t, m)
	must(e.Laplace(t.Context(), []float64{0}, []float64{0}))
	if h := e.Approximation().Precision(); cap(h) > 2*len(h) {
		t.Errorf("%d entries hold room for %d", len(h), cap(h))
	}
}
