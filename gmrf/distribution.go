package gmrf

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
)

// Distribution is a field at given hyperparameters. Its vectors are of nodes. It serves one goroutine.
type Distribution struct {
	structure *Structure
	precision *sparse.CSR
	logDet    float64

	// Draws are made on a basis of the constraints' subspace, with the flat directions pinned.
	basis    *sparse.CSR
	pins     []int
	factor   *cholesky.Factor
	flatGram *cholesky.Factor
}

// At returns the field's distribution at hyperparameters on their natural scales, in the order of Hypers.
func (s *Structure) At(ctx context.Context, hypers ...float64) (_ *Distribution, err error) {
	defer fault.Recover(&err)
	if len(hypers) != len(s.Hypers) {
		return nil, fault.Input("gmrf: the field has %d hyperparameters, and was given %d", len(s.Hypers), len(hypers))
	}
	working := make([]float64, len(hypers))
	for k, h := range s.Hypers {
		if working[k] = h.Domain.Working(hypers[k]); unusable(working[k]) {
			return nil, fault.Input("gmrf: %s cannot be %v", h.Name, hypers[k])
		}
	}
	values, logDet, err := s.fill(ctx, working)
	if err != nil {
		return nil, err
	}
	d := &Distribution{structure: s, precision: mirror(s.Pattern).matrix(values), logDet: logDet}
	if s.Flat != nil {
		if d.flatGram, err = factorizeGram(ctx, s.Flat); err != nil {
			return nil, err
		}
	}
	if s, d.basis, err = s.unconstrained(ctx); err != nil {
		return nil, err
	}
	analysis, err := pin(ctx, s, allowance{})
	if err != nil {
		return nil, err
	}
	if values, _, err = s.fill(ctx, working); err != nil {
		return nil, err
	}
	analysis.cut(values, 1)
	d.pins, d.factor = analysis.pins, analysis.symbolic.NewFactor()
	if err := d.factor.FactorizeValues(ctx, values); err != nil {
		return nil, outOfReach(err)
	}
	return d, nil
}

func (s *Structure) fill(ctx context.Context, working []float64) (values []float64, logDet float64, err error) {
	values, precision := make([]float64, len(s.Pattern.Row)), s.NewPrecision()
	SetContext(ctx, precision)
	logDet, err = precision.Fill(working, values)
	return values, logDet, err
}

// Precision returns the precision matrix, with both triangles stored.
func (d *Distribution) Precision() *sparse.CSC {
	raw := d.precision.RawMatrix()
	return sparse.NewCSC(raw.I, raw.J, slices.Clone(raw.Indptr), slices.Clone(raw.Ind), slices.Clone(raw.Data))
}

// LogProb returns the log density of the nodes x on the subspace that the constraints leave. It is -Inf if x is off that
// subspace by more than rounding, and NaN if x has the wrong length.
func (d *Distribution) LogProb(x []float64) float64 {
	s := d.structure
	if len(x) != s.Nodes() {
		return math.NaN()
	}
	length := floats.Norm(x, 2)
	for k := range csr.Rows(s.Constraints) {
		nodes, weights := csr.Row(s.Constraints, k)
		sum := 0.0
		for l, j := range nodes {
			sum += weights[l] * x[j]
		}
		if math.Abs(sum) > 1e-8*length*floats.Norm(weights, 2) {
			return math.Inf(-1)
		}
	}
	return (d.logDet - floats.Dot(x, csr.Apply(d.precision, x)) - float64(s.rank())*math.Log(2*math.Pi)) / 2
}

// Rand draws the nodes. They meet the constraints, and have no part along the flat directions.
// A nil source means that of math/rand/v2.
func (d *Distribution) Rand(source rand.Source) []float64 {
	normal := rand.NormFloat64
	if source != nil {
		normal = rand.New(source).NormFloat64
	}
	s := d.structure
	z := make([]float64, s.Nodes()-csr.Rows(s.Constraints))
	for j := range z {
		z[j] = normal()
	}
	d.factor.Color(z)
	for _, j := range d.pins {
		z[j] = 0
	}
	x := csr.Apply(d.basis, z)
	if s.Flat != nil {
		along := csr.Apply(s.Flat, x)
		d.flatGram.Solve(along)
		floats.Sub(x, csr.Apply(csr.Transpose(s.Flat), along))
	}
	return x
}

// Values returns the field's values, given its nodes, or nil if x has the wrong length.
func (d *Distribution) Values(x []float64) []float64 {
	if len(x) != d.structure.Nodes() {
		return nil
	}
	return csr.Apply(d.structure.Values, x)
}
