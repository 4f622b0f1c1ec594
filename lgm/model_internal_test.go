package lgm

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

var (
	sixResponses = []float64{101, 103, 99, 104, 108, 106}
	sixYears     = []float64{2018, 2019, 2020, 2021, 2022, 2024}
	sixDoses     = []float64{0, 1, 3, 0, 2, 5}
)

func mustCompile(t *testing.T, m Model) *compiled {
	t.Helper()
	c, err := m.compile(t.Context(), engine.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func densePrecision(t *testing.T, b system.Block) (*mat.SymDense, float64) {
	t.Helper()
	n, values := len(b.Pattern.ColumnStart)-1, make([]float64, len(b.Pattern.Row))
	logDet, err := b.NewPrecision().Fill(nil, values)
	if err != nil {
		t.Fatal(err)
	}
	q := mat.NewSymDense(n, nil)
	for j := range n {
		for e := b.Pattern.ColumnStart[j]; e < b.Pattern.ColumnStart[j+1]; e++ {
			q.SetSym(int(b.Pattern.Row[e]), j, values[e])
		}
	}
	return q, logDet
}

// predictorPrior returns the prior mean and covariance of the linear predictor.
func predictorPrior(t *testing.T, y []float64, fixed ...Covariate) ([]float64, *mat.Dense) {
	t.Helper()
	b := mustCompile(t, Model{Likelihood: likelihood.Gaussian{Y: y}, Fixed: fixed}).blocks[0]
	q, _ := densePrecision(t, b)
	var factor mat.Cholesky
	var half, covariance mat.Dense
	if !factor.Factorize(q) {
		t.Fatal("the prior is singular")
	}
	_ = factor.SolveTo(&half, b.Design.ToDense().T()) // unequal scales alone make it report a poor condition
	covariance.Mul(b.Design.ToDense(), &half)
	return csr.Apply(b.Design, b.Mean), &covariance
}

func affine(x []float64, scale, shift float64) []float64 {
	y := slices.Clone(x)
	floats.Scale(scale, y)
	floats.AddConst(shift, y)
	return y
}

func TestDefaultCoefficientPriorsFollowUnits(t *testing.T) {
	cells := []Covariate{{Name: "a", Values: []float64{1, 0, 0, 1, 0, 0}}, {Name: "b", Values: []float64{0, 1, 1, 0, 1, 1}}}
	for _, level := range [][]Covariate{{Intercept()}, cells} {
		with := func(years, doses []float64) []Covariate {
			return append(slices.Clone(level), Covariate{Name: "year", Values: years}, Covariate{Name: "dose", Values: doses})
		}
		mean, covariance := predictorPrior(t, sixResponses, with(affine(sixYears, 1, -2020), sixDoses)...)
		otherMean, other := predictorPrior(t, affine(sixResponses, 1000, 7), with(sixYears, affine(sixDoses, 1e9, 4e9))...)
		other.Scale(1e-6, other)
		if !floats.EqualApprox(affine(mean, 1000, 7), otherMean, 1e-10) || !mat.EqualApprox(covariance, other, 1e-8) {
			t.Errorf("the prior of the predictor changed with the units:\n%v\n%v", mat.Formatted(covariance), mat.Formatted(other))
		}
	}
}

func TestCoefficientLogDetAndFlatDirections(t *testing.T) {
	choices := []prior.Prior{nil, prior.Flat(), prior.Normal(2, 3)}
	for k := range 27 {
		fixed := []Covariate{Intercept(), {Name: "year", Values: affine(sixYears, 1, -1950)}, {Name: "dose", Values: sixDoses}}
		fixed[0].Prior, fixed[1].Prior, fixed[2].Prior = choices[k%3], choices[k/3%3], choices[k/9]
		b := mustCompile(t, Model{Likelihood: likelihood.Gaussian{Y: sixResponses}, Fixed: fixed}).blocks[0]
		q, logDet := densePrecision(t, b)
		var eigen mat.EigenSym
		eigen.Factorize(q, false)
		want := 0.0
		for _, value := range eigen.Values(nil)[csr.Rows(b.Flat):] {
			want += math.Log(value)
		}
		if math.Abs(logDet-want) > 1e-7 {
			t.Errorf("case %d: logDet = %v, want %v", k, logDet, want)
		}
		for i := range csr.Rows(b.Flat) {
			if f := mat.NewVecDense(3, csr.Dense(b.Flat, i)); math.Abs(mat.Inner(f, q, f)) > 1e-9 {
				t.Errorf("case %d: direction %d is not flat", k, i)
			}
		}
		for j, c := range fixed {
			if c.Prior == choices[2] && math.Abs(csr.Apply(b.Values, b.Mean)[j]-2) > 1e-9 {
				t.Errorf("case %d: the prior mean of %s is not 2", k, c.Name)
			}
		}
	}
}

func TestRebuiltCodingPlacesTheFittedRows(t *testing.T) {
	m := Model{
		Likelihood: likelihood.Gaussian{Y: sixResponses},
		Fixed:      []Covariate{Intercept(), {Name: "year", Values: sixYears}, {Name: "dose", Values: sixDoses[:3], Rows: RowRange(3, 3)}},
		Terms: []Term{
			{Name: "f", Field: gmrf.RW1{}, Values: sixYears, By: sixDoses, Replicate: []string{"a", "b", "a", "b", "a", "b"}},
			{Name: "g", Field: gmrf.IID{}, Labels: []string{"x", "y", "z"}, Rows: []int{5, 0, 2}, SumToZero: true, Multipliers: []Multiplier{{Rows: []int{5}}}},
		},
	}
	c := mustCompile(t, m)
	var description codingDescription
	if text, err := json.Marshal(c.coding.describe()); err != nil || json.Unmarshal(text, &description) != nil {
		t.Fatal("the description is not plain data", err)
	}
	rebuilt, blocks, err := description.rebuild(t.Context(), 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	for k, block := range c.blocks {
		p, err := rebuilt.place(t.Context(), k, 6, m.Fixed, m.Terms)
		if err != nil {
			t.Fatal(err)
		}
		if !mat.EqualApprox(p.design, block.Design, 1e-12) || p.beyond != nil || blocks[k].Label(1) != block.Label(1) || c.notes(k, []float64{0}) != nil {
			t.Errorf("%s is not as it was fitted", c.describeBlock(k))
		}
	}
}

// A curvature or a difference in trend must be about as free on raw years as on centred ones.
func TestPowersAndInteractionsOfAYear(t *testing.T) {
	treated := []float64{1, 0, 0, 1, 0, 1}
	spread := func(years []float64) float64 {
		squares, products := make([]float64, 6), make([]float64, 6)
		_, covariance := predictorPrior(t, sixResponses, Intercept(), Covariate{Name: "year", Values: years}, Covariate{Name: "treated", Values: treated},
			Covariate{Name: "square", Values: floats.MulTo(squares, years, years)}, Covariate{Name: "product", Values: floats.MulTo(products, years, treated)})
		var svd mat.SVD
		svd.Factorize(covariance, mat.SVDNone)
		return svd.Values(nil)[4] / svd.Values(nil)[0]
	}
	if raw, centred := spread(sixYears), spread(affine(sixYears, 1, -2020)); raw < centred || raw > 1 {
		t.Errorf("the tightest direction has %v of the widest's variance, and %v on centred years", raw, centred)
	}
}
