package gmrf

import (
	"context"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/prior"
)

// Field is a Gaussian prior of latent values, as a user writes it.
type Field interface {
	// Compile lays out the field's nodes for the data and fills in its defaults. It keeps none of the data's slices.
	// A fit may compile its terms concurrently, even where they share a Field.
	Compile(ctx context.Context, data Data) (*Structure, error)
}

// Data is what a field may learn from the data. The zero value suits a field that knows its own size.
type Data struct {
	Locations
	// Unit is the size of a large latent value, with which default priors scale. Zero means 1.
	Unit float64
	// Observed tells which locations have a response; nil is all. Default priors look at no others.
	Observed []bool
	// Threads limits the goroutines of a factorisation that the field needs for itself. Zero means 1.
	Threads int
	// MemoryLimit, if not zero, refuses a field that would need more bytes than that to be fitted, or for a factor
	// of its own, before that is allocated.
	MemoryLimit int64

	outer bool  // the field is the Outer of a Product, and has no scale of its own
	axis  *Axis // the nodes, where they are settled already
}

// Structure is a compiled Field. It is never changed, so it is safe for concurrent use.
// Pattern and NewPrecision are all that a field must set.
//
// A field's nodes are the coordinates in which its precision is written. Its values are what rows of the
// data see, and what a fit reports. For most fields they are the same.
type Structure struct {
	// Name describes the field in a summary.
	Name string
	// Hypers come in the order in which a Precision takes them. If the first is a prior.Scale,
	// it must scale the whole field.
	Hypers  []prior.Hyper
	Derived []Derived

	Pattern      cholesky.Pattern
	NewPrecision func() Precision

	// Constraints has independent rows c, each of which demands c·x = 0 of the nodes x; nil is none.
	Constraints *sparse.CSR
	// Pins, in a field with constraints, are nodes whose removal makes the precision positive definite:
	// one for each null direction.
	Pins []int
	// Flat has independent rows that span the directions that meet the constraints and have no precision; nil is none.
	Flat *sparse.CSR

	// Values maps the nodes to the values; nil is the identity.
	Values *sparse.CSR
	// Label names a value; nil names it by its index.
	Label func(value int) string
	// Locate returns a row for each location, which gives the field there from its values.
	// If it is nil, the locations must be an Index of values.
	Locate func(ctx context.Context, at Locations) (*sparse.CSR, error)
	// Notes returns remarks on the field and on fitted hyperparameters, on their working scales. It may be nil.
	Notes func(working []float64) []string

	design          *sparse.CSR // what Locate gives for the data, where Compile found that on its way
	homogeneous     bool        // the precision is a fixed matrix over sd²
	takesCovariates bool
	describe        func() Description
	// withCoarseLevel, if it is not nil, is the first step of Stabilized.
	withCoarseLevel func(context.Context, *Structure) (*Structure, error)
	// extend returns the field enlarged to cover the locations, or nil if it covers them already or cannot grow.
	extend func(at Locations) (*extension, error)
}

// Nodes returns the number of nodes.
func (s *Structure) Nodes() int { return len(s.Pattern.ColumnStart) - 1 }

// Len returns the number of values.
func (s *Structure) Len() int {
	if s.Values != nil {
		return csr.Rows(s.Values)
	}
	return s.Nodes()
}

// rank returns the number of directions that meet the constraints and have a precision.
func (s *Structure) rank() int { return s.Nodes() - csr.Rows(s.Constraints) - csr.Rows(s.Flat) }

// values is Values with the identity spelled out.
func (s *Structure) values() *sparse.CSR {
	if s.Values == nil {
		return csr.Identity(s.Nodes())
	}
	return s.Values
}
