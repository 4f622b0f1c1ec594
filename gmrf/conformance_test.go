package gmrf_test

import (
	"bytes"
	"encoding/gob"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/prior"
)

type specimen struct {
	field gmrf.Field
	at    gmrf.Locations
}

func specimens() map[string]specimen {
	uneven := values(0.3, 1, 1.41, 3.14, 4, 6.66, 7.77, 11.1)
	slopes := gmrf.Locations{Labels: []string{"b", "a", "b"}, Covariates: []gmrf.Covariate{
		{Name: "one"}, {Name: "x", Values: []float64{1, 2, 4}}, {Name: "y", Values: []float64{0, 1, 1}}, {Name: "z", Values: []float64{3, -1, 2}},
	}}
	path := fromFunction(5, func(i, j int) float64 { return map[int]float64{0: 2, 1: -1, 4: -1}[(i-j+5)%5] })
	trend := []float64{-3, -2, -1, 1e-17, 1, 2, 3}
	scattered := gmrf.Locations{Points: []mesh.Point{{X: 0.1, Y: 0.2}, {X: 0.9, Y: 0.4}, {X: 0.5, Y: 1}}}
	return map[string]specimen{
		"iid":                 {field: gmrf.IID{N: 4}},
		"slopes":              {gmrf.Slopes{}, slopes},
		"one slope":           {gmrf.Slopes{}, gmrf.Locations{Values: []float64{1, 2, 2}, Covariates: slopes.Covariates[1:2]}},
		"ar1":                 {gmrf.AR1{}, values(1, 2, 3, 7)},
		"ar1 of one time":     {field: gmrf.AR1{N: 1}},
		"ar1 marginal":        {field: gmrf.AR1{N: 2, MarginalScale: prior.HalfNormal(1)}},
		"ar3":                 {field: gmrf.AR{Order: 3, N: 9}},
		"ar4 short, marginal": {field: gmrf.AR{Order: 4, N: 5, MarginalScale: prior.HalfNormal(1)}},
		"ou":                  {gmrf.OU{}, uneven},
		"rw1":                 {field: gmrf.RW1{N: 6}},
		"rw1 uneven":          {gmrf.RW1{}, uneven},
		"rw1 cyclic":          {field: gmrf.RW1{N: 7, Cyclic: true}},
		"rw2":                 {field: gmrf.RW2{N: 3}},
		"rw2 uneven":          {gmrf.RW2{}, uneven},
		"rw2 knots":           {gmrf.RW2{Knots: 12}, uneven},
		"rw2 cyclic":          {gmrf.RW2{Period: 5, Knots: 9}, uneven},
		"rw2 cycle of three":  {field: gmrf.RW2{N: 3, Cyclic: true}},
		"seasonal":            {field: gmrf.Seasonal{N: 11, Period: 4}},
		"besag":               {field: gmrf.Besag{Graph: brokenMap()}},
		"besag of many parts": {field: gmrf.Besag{Graph: latticeMap(3, 1, 22)}},
		"bym2":                {gmrf.BYM2{Graph: brokenMap()}, values(6, 1)},
		"bym2 of many parts":  {field: gmrf.BYM2{Graph: latticeMap(2, 1, 21)}},
		"leroux":              {field: gmrf.Leroux{Graph: brokenMap()}},
		"matern":              {gmrf.Matern{Mesh: squareMesh(4)}, scattered},
		"matern on a line":    {gmrf.Matern{Knots: 5}, uneven},
		"generic":             {field: gmrf.Generic{Matrix: toCSC(plus(path, identity(5)))}},
		"generic singular":    {field: gmrf.Generic{Matrix: toCSC(path), Null: [][]float64{{2, 2, 2, 2, 2}}}},
		"iid sums to zero":    {field: gmrf.Constrained{Field: gmrf.IID{N: 70}, SumToZero: true}},
		"ar1 without trend":   {field: gmrf.Constrained{Field: gmrf.AR1{N: 7}, Weights: [][]float64{trend}}},
		"rw2 without trend":   {field: gmrf.Constrained{Field: gmrf.RW2{N: 7}, SumToZero: true, Weights: [][]float64{trend}}},
		"seasonal, anchored":  {field: gmrf.Constrained{Field: gmrf.Seasonal{N: 7, Period: 4}, Weights: [][]float64{trend}}},
		"bym2 sums to zero":   {field: gmrf.Constrained{Field: gmrf.BYM2{Graph: brokenMap()}, SumToZero: true}},
		"replicated rw1":      {field: gmrf.Product{Inner: gmrf.RW1{N: 3}, Outer: gmrf.IID{N: 21}}},
		"replicated rw2":      {field: gmrf.Product{Inner: gmrf.RW2{N: 35}, Outer: gmrf.IID{N: 2}}},
		"type II":             {field: gmrf.Product{Inner: gmrf.IID{N: 3}, Outer: gmrf.RW1{N: 4}}},
		"type IV":             {field: gmrf.Product{Inner: gmrf.Besag{Graph: brokenMap()}, Outer: gmrf.RW1{N: 4}}},
		"rw2 by seasonal":     {field: gmrf.Product{Inner: gmrf.RW2{N: 4}, Outer: gmrf.Seasonal{N: 5, Period: 3}}},
		"matern by ar1":       {field: gmrf.Product{Inner: gmrf.Matern{Mesh: squareMesh(3)}, Outer: gmrf.AR1{N: 3}}},
		"three factors":       {field: gmrf.Product{Inner: gmrf.BYM2{Graph: brokenMap()}, Outer: gmrf.Product{Inner: gmrf.AR1{N: 2}, Outer: gmrf.IID{N: 2}}}},
		"a user's own":        {field: ring{N: 6}},
	}
}

func TestConformance(t *testing.T) {
	for name, c := range specimens() {
		t.Run(name, func(t *testing.T) {
			s, rng := compile(t, c.field, c.at), seeded()
			working := make([]float64, len(s.Hypers))
			for k := range working {
				working[k] = 1.6*rng.Float64() - 0.8
			}
			checkAlgebra(t, s, working)
			checkGradient(t, s, working, rng)
			checkDraws(t, s, working, rng)
			checkRebuilt(t, s, c, working)
			if stable := must(s.Stabilized(t.Context())); stable != s {
				checkAlgebra(t, stable, working)
				checkGradient(t, stable, working, rng)
				requireNear(t, "the stabilized covariance", covariance(stable, working...), covariance(s, working...), 1e-9)
			}
		})
	}
}

func checkAlgebra(t *testing.T, s *gmrf.Structure, working []float64) {
	q, logDet := fill(s, working)
	_, want, nullity := onSubspace(q, s.Constraints)
	if math.Abs(logDet-want) > 1e-8 || nullity != csr.Rows(s.Flat) {
		t.Errorf("logDet = %v with %d flat directions, want %v with %d", logDet, csr.Rows(s.Flat), want, nullity)
	}
	if s.Flat != nil {
		flat := s.Flat.ToDense()
		if _, _, dependent := onSubspace(product(flat, flat.T()), nil); dependent > 0 || mat.Norm(product(flat, q), 1) > 1e-10*mat.Norm(q, 1)*mat.Norm(flat, 1) {
			t.Error("the flat directions are dependent, or have a precision")
		}
		if s.Constraints != nil && mat.Norm(product(s.Constraints.ToDense(), flat.T()), 1) > 1e-10 {
			t.Error("the flat directions break the constraints")
		}
	}
	if s.Constraints != nil {
		_, _, null := onSubspace(q, nil)
		if _, _, left := onSubspace(q, csr.Select(s.Pins, s.Nodes())); left > 0 || len(s.Pins) != null || csr.Rows(s.Constraints) > 20 {
			t.Errorf("%d constraints; %d pins leave %d of %d null directions", csr.Rows(s.Constraints), len(s.Pins), left, null)
		}
	}
	labels := make([]string, s.Len())
	for v := range labels {
		labels[v] = s.Label(v)
	}
	if slices.Sort(labels); len(slices.Compact(labels)) != s.Len() {
		t.Error("two values share a label")
	}
}

func checkGradient(t *testing.T, s *gmrf.Structure, working []float64, rng *rand.Rand) {
	precision, entries, adjoint := s.NewPrecision(), make([]float64, len(s.Pattern.Row)), make([]float64, len(s.Pattern.Row))
	for e := range adjoint {
		adjoint[e] = rng.NormFloat64()
	}
	objective := func(w []float64) float64 { return must(precision.Fill(w, entries))/2 + floats.Dot(adjoint, entries) }
	want, got := fd.Gradient(nil, objective, working, &fd.Settings{Formula: fd.Central}), make([]float64, len(working))
	if allocations := testing.AllocsPerRun(2, func() {
		objective(working)
		precision.Pullback(working, adjoint, got)
	}); allocations > 0 {
		t.Errorf("an evaluation allocates %v times", allocations)
	}
	if floats.Distance(got, want, 2) > 1e-7*(1+floats.Norm(want, 2)) {
		t.Errorf("gradient = %v, want %v", got, want)
	}
}

// checkDraws compares the draws' variances, and their mean log density, with those that dense algebra gives.
func checkDraws(t *testing.T, s *gmrf.Structure, working []float64, rng *rand.Rand) {
	const draws = 2000
	natural := make([]float64, len(working))
	for k, h := range s.Hypers {
		natural[k] = h.Domain.Natural(working[k])
	}
	d := must(s.At(t.Context(), natural...))
	q, _ := fill(s, working)
	requireNear(t, "Precision", d.Precision().ToDense(), q, 1e-12)
	want, logDet, nullity := onSubspace(q, s.Constraints)
	variances, logProb := make([]float64, s.Nodes()), 0.0
	for range draws {
		x := d.Rand(rng)
		logProb += d.LogProb(x) / draws
		for i, value := range x {
			variances[i] += value * value / draws
		}
	}
	for i, variance := range variances {
		if math.Abs(variance-want.At(i, i)) > 5*math.Sqrt(2.0/draws)*want.At(i, i)+1e-12 {
			t.Errorf("node %d has the variance %v, want %v", i, variance, want.At(i, i))
		}
	}
	rank := float64(s.Nodes() - csr.Rows(s.Constraints) - nullity)
	if entropy := (rank*(1+math.Log(2*math.Pi)) - logDet) / 2; !(math.Abs(logProb+entropy) < 5*math.Sqrt(rank/2/draws)) {
		t.Errorf("the mean log density is %v, want %v", logProb, -entropy)
	}
}

func checkRebuilt(t *testing.T, s *gmrf.Structure, c specimen, working []float64) {
	var saved bytes.Buffer
	var description gmrf.Description
	if err := gob.NewEncoder(&saved).Encode(s.Describe()); err != nil || gob.NewDecoder(&saved).Decode(&description) != nil {
		t.Fatal("the description is not plain data:", err)
	}
	rebuilt := must(description.Rebuild(t.Context(), 0, c.field))
	got, _ := fill(rebuilt, working)
	want, _ := fill(s, working)
	requireNear(t, "the rebuilt precision", got, want, 0)
	if last := s.Len() - 1; rebuilt.Label(last) != s.Label(last) || !slices.EqualFunc(rebuilt.Hypers, s.Hypers, func(a, b prior.Hyper) bool { return a.Name == b.Name }) {
		t.Error("the rebuilt field has other names")
	}
	if c.at.Len() > 0 {
		_, design, _ := gmrf.Compile(t.Context(), c.field, gmrf.Data{Locations: c.at})
		requireNear(t, "the rebuilt design", must(rebuilt.Place(t.Context(), c.at)).Design, csr.Mul(design, s.Values), 0)
	}
}
