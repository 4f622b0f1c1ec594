package gmrf

import (
	"context"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
)

// Placement gives a compiled field at new locations, as Design·x + Beyond.Design·w. There x are the field's nodes,
// and w those that the locations add: unseen groups and replicates, and times or values past the ends.
type Placement struct {
	Design *sparse.CSR
	// Beyond is nil if the field covers all the locations.
	Beyond *Beyond
}

// Beyond holds the nodes that new locations add to a field. They keep its scaling, and take no part in its constraints
// (though a new replicate meets its own). It is safe for concurrent use.
type Beyond struct {
	// Design has a row for each location, which is empty if the fitted nodes settle it.
	Design *sparse.CSR

	extension
	rows     *sparse.CSR // the transpose of added: a row for each new node
	full     mirrored
	pattern  cholesky.Pattern // of the new nodes' precision, with every pair that shares a row of Design
	symbolic *cholesky.Symbolic
}

// Place locates new rows in a structure that Compile or Rebuild returned.
func (s *Structure) Place(ctx context.Context, at Locations) (_ *Placement, err error) {
	defer fault.Recover(&err)
	if err := at.check(); err != nil {
		return nil, err
	}
	if at.Len() == 0 {
		return nil, fault.Input("it has no locations")
	}
	e, err := s.extend(at)
	if err != nil {
		return nil, err
	}
	if e != nil {
		s = e.larger
	}
	design, err := s.Locate(ctx, at)
	if err != nil {
		return nil, err
	}
	if design = csr.Mul(design, s.Values); e == nil {
		return &Placement{Design: design}, nil
	}
	b := &Beyond{Design: csr.Mul(design, e.added), extension: *e, rows: csr.Transpose(e.added), full: mirror(s.Pattern)}
	b.pattern = unionPattern(sandwichPattern(b.full, e.added), csr.MulUpper(csr.Transpose(csr.Ones(b.Design)), csr.Ones(b.Design)))
	if b.symbolic, err = (allowance{}).analyze(ctx, b.pattern, 0); err != nil {
		return nil, err
	}
	return &Placement{Design: csr.Mul(design, e.fitted), Beyond: b}, nil
}

// Nodes returns the number of new nodes.
func (b *Beyond) Nodes() int { return csr.Rows(b.rows) }

// Conditional is the law of the new nodes w given the fitted ones x: N(-P⁻¹·Coupling·x, P⁻¹). It serves one goroutine.
type Conditional struct {
	// Coupling has a row for each new node and a column for each fitted one. It has no entries for unseen groups.
	Coupling *sparse.CSR
	// Factor is that of P.
	Factor *cholesky.Factor

	pattern cholesky.Pattern
}

// Given returns the law of the new nodes at the field's hyperparameters, on their working scales.
func (b *Beyond) Given(ctx context.Context, working []float64) (_ *Conditional, err error) {
	defer fault.Recover(&err)
	values, _, err := b.larger.fill(ctx, working)
	if err != nil {
		return nil, err
	}
	rows := csr.NewBuilder(b.Nodes(), b.larger.Nodes(), len(b.pattern.Row))
	for k := range b.Nodes() {
		nodes, weights := csr.Row(b.rows, k)
		for l, j := range nodes {
			for place := b.full.start[j]; place < b.full.start[j+1]; place++ {
				rows.Add(int(b.full.row[place]), weights[l]*values[b.full.entry[place]])
			}
		}
		rows.EndRow()
	}
	c := &Conditional{Coupling: csr.Mul(rows.Matrix(), b.fitted), Factor: b.symbolic.NewFactor(), pattern: b.pattern}
	if err := c.Factor.FactorizeValues(ctx, valuesOn(b.pattern, csr.MulUpper(rows.Matrix(), b.added))); err != nil {
		return nil, outOfReach(err)
	}
	return c, nil
}

// Mean returns the mean of the new nodes. Factor.Color turns white noise into their deviation from it.
func (c *Conditional) Mean(fitted []float64) []float64 {
	mean := csr.Apply(c.Coupling, fitted)
	for k := range mean {
		mean[k] = -mean[k]
	}
	c.Factor.Solve(mean)
	return mean
}

// Variances returns the variance of each row of design·w. The rows must be multiples of rows of the Beyond's Design.
func (c *Conditional) Variances(ctx context.Context, design *sparse.CSR) ([]float64, error) {
	covariance := make([]float64, len(c.pattern.Row))
	if err := c.Factor.SelectedInverse(ctx, covariance); err != nil {
		return nil, err
	}
	variances := make([]float64, csr.Rows(design))
	for row := range variances {
		nodes, weights := csr.Row(design, row)
		for k, i := range nodes {
			for l, j := range nodes {
				variances[row] += weights[k] * weights[l] * covariance[entryOf(c.pattern, i, j)]
			}
		}
	}
	return variances, nil
}
