package gmrf

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/prior"
)

// Generic has the precision Matrix/sd², for a user's own matrix. It takes an Index, or with Labels any locations that
// spell them. Its hyperparameter is sd.
type Generic struct {
	// Matrix is symmetric and positive semidefinite, and stores both triangles.
	Matrix *sparse.CSC
	// Null has a basis of the null space of a singular Matrix. Those directions have a flat prior,
	// unless constraints remove them.
	Null [][]float64
	// Labels name the rows of Matrix. Nil numbers them from 0.
	Labels []string
	// Scale is the prior of sd. Nil means the default of IID, times the root of the geometric mean of Matrix's diagonal.
	Scale prior.Prior
}

// Compile implements Field.
func (f Generic) Compile(ctx context.Context, data Data) (*Structure, error) {
	matrix, err := cleanSymmetric(f.Matrix)
	if err != nil {
		return nil, fault.Input("its Matrix: %w", err)
	}
	n := csr.Rows(matrix)
	if err := checkNodes(float64(n), ""); err != nil {
		return nil, err
	}
	names := numberedLevels(n)
	if len(f.Labels) > 0 {
		if names, _, err = newLevels(n, f.Labels, Locations{}); err != nil {
			return nil, err
		}
	}
	var diagonal []float64
	for i := range n {
		if value := matrix.At(i, i); value > 0 {
			diagonal = append(diagonal, value)
		}
	}
	data.Unit = data.unit() * math.Exp(sumOfLogs(diagonal)/float64(2*max(len(diagonal), 1)))
	sd, err := data.scale(f.Scale)
	if err != nil {
		return nil, err
	}
	s := scaledMatrix(matrix, n, 0)
	if s.Flat, err = nullSpace(matrix, f.Null); err != nil {
		return nil, err
	}
	s.Name, s.Hypers, s.Label, s.Locate = fmt.Sprintf("a given precision of %d nodes", n), []prior.Hyper{sd}, names.label, names.locate
	if err := s.withOwnLogDet(ctx, data); errors.Is(err, fault.ErrConvergence) {
		return nil, fault.Input("its Matrix is not positive definite: if it is singular, list all of its null directions in Null")
	} else if err != nil {
		return nil, err
	}
	flat := s.Flat
	s.describe = func() Description {
		return Description{Kind: "generic", Labels: names.list(), Matrix: describeMatrix(matrix), Rows: denseRows(flat)}
	}
	return s, nil
}

func nullSpace(matrix *sparse.CSR, null [][]float64) (*sparse.CSR, error) {
	rows, err := cleanRows(null, csr.Rows(matrix), "null direction")
	if rows == nil {
		return nil, err
	}
	for k, direction := range null {
		size := math.Abs(direction[largest(direction)])
		for i, product := range csr.Apply(matrix, direction) {
			if math.Abs(product) > 1e-8*size*matrix.At(i, i) {
				return nil, fault.Input("its Matrix times null direction %d is %g in row %d, not zero", k+1, product, i+1)
			}
		}
	}
	return rows, nil
}

// cleanRows checks dense rows from a user. It returns nil if there are none.
func cleanRows(rows [][]float64, width int, noun string) (*sparse.CSR, error) {
	for k, row := range rows {
		if len(row) != width {
			return nil, fault.Input("%s %d has %d entries, and the field has %d values", noun, k+1, len(row), width)
		}
		if j := slices.IndexFunc(row, unusable); j >= 0 {
			return nil, fault.Input("%s %d is %v at place %d", noun, k+1, row[j], j+1)
		}
		if row[largest(row)] == 0 {
			return nil, fault.Input("%s %d is all zeros", noun, k+1)
		}
	}
	return csr.Stack(csr.FromRows(rows, width)), nil
}

func denseRows(m *sparse.CSR) (rows [][]float64) {
	for i := range csr.Rows(m) {
		rows = append(rows, csr.Dense(m, i))
	}
	return rows
}
