package gmrf

import (
	"context"
	"errors"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
)

// Constrained is a field conditioned on linear constraints, besides any of its own. One that adds nothing is dropped.
type Constrained struct {
	Field Field
	// SumToZero makes the values sum to zero.
	SumToZero bool
	// Each row of Weights has a weight for each value, and makes their weighted sum zero.
	Weights [][]float64
}

// Compile implements Field.
func (f Constrained) Compile(ctx context.Context, data Data) (*Structure, error) {
	free, err := compile(ctx, f.Field, data)
	if err != nil {
		return nil, err
	}
	weights, err := cleanRows(f.Weights, free.Len(), "constraint")
	if err != nil {
		return nil, err
	}
	if f.SumToZero {
		weights = csr.Stack(weights, denseRow(ones(free.Len())))
	}
	if weights == nil {
		return free, nil
	}
	added := constraintsOnNodes(weights, free.Values)
	if added == nil {
		return free, nil
	}
	basis, err := nullBasis(free.Pattern, csr.Stack(free.Constraints, added))
	if err != nil {
		return nil, err
	}
	if csr.Width(basis) == free.Nodes()-csr.Rows(free.Constraints) {
		return free, nil
	}
	free.Flat = flatWithin(free.Flat, added)
	s, err := free.onBasis(ctx, basis)
	if err != nil {
		return nil, err
	}
	if err := s.withOwnLogDet(ctx, data); errors.Is(err, fault.ErrConvergence) {
		return nil, fault.Input("its constrained precision is singular to working precision: use fewer nodes")
	} else if err != nil {
		return nil, err
	}
	s.Name += ", constrained"
	s.describe = func() Description {
		return Description{Kind: "constrained", Parts: []Description{free.describe()}, Rows: denseRows(weights)}
	}
	return s, nil
}

// constraintsOnNodes turns constraints on the values into constraints on the nodes, and drops those that always hold.
func constraintsOnNodes(weights, values *sparse.CSR) *sparse.CSR {
	all := csr.Mul(weights, values)
	kept := csr.NewBuilder(csr.Rows(all), csr.Width(all), all.NNZ())
	for k := range csr.Rows(all) {
		_, given := csr.Row(weights, k)
		if _, row := csr.Row(all, k); floats.Norm(row, 2) > 1e-12*floats.Norm(given, 2) {
			kept.AddRow(all, k, 0, 1/floats.Norm(row, 2))
			kept.EndRow()
		}
	}
	return csr.Stack(kept.Matrix())
}

// flatWithin returns the combinations of the flat directions that meet constraints of unit length.
func flatWithin(flat, constraints *sparse.CSR) *sparse.CSR {
	if flat == nil {
		return nil
	}
	scales := make([]float64, csr.Rows(flat))
	for k := range scales {
		_, row := csr.Row(flat, k)
		scales[k] = 1 / floats.Norm(row, 2)
	}
	flat = csr.ScaleRows(scales, flat)
	var svd mat.SVD
	var rotation mat.Dense
	svd.Factorize(csr.Mul(flat, csr.Transpose(constraints)).ToDense(), mat.SVDFullU)
	svd.UTo(&rotation)
	singular := svd.Values(nil)
	var within [][]float64
	for c := range scales {
		if c >= len(singular) || singular[c] < 1e-10 {
			within = append(within, mat.Col(nil, c, &rotation))
		}
	}
	return csr.Stack(csr.Mul(csr.FromRows(within, len(scales)), flat))
}
