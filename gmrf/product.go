package gmrf

import (
	"context"
	"fmt"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/prior"
)

// Product is the separable field with the precision Q_Outer ⊗ Q_Inner: a copy of Inner for each value of Outer,
// with the copies related as Outer's values are. An IID Outer gives independent replicates.
//
// Outer has a standard deviation of 1 (for an autoregression, the marginal one), and its other hyperparameters are
// reported as group_rho and so on. Each field's constraints hold along every line of the other, so IID or RW1 in time
// with IID or Besag in space gives the four interactions of Knorr-Held (2000). The flat directions of a field, such as
// the trend of RW2, stay flat along every line too. Values are labelled "inner,outer", and the inner varies fastest.
type Product struct {
	Inner, Outer Field
}

// Compile implements Field.
func (f Product) Compile(ctx context.Context, data Data) (*Structure, error) {
	split := func(at Locations) (inner, outer Locations, err error) {
		if at.Outer != nil {
			outer = *at.Outer
		} else if at.Len() > 0 {
			err = fault.Input("it needs the locations of its group or replicate too")
		}
		at.Outer = nil
		return at, outer, err
	}
	innerData, outerData := data, Data{Observed: data.Observed, Threads: data.Threads, MemoryLimit: data.MemoryLimit, outer: true}
	var err error
	if innerData.Locations, outerData.Locations, err = split(data.Locations); err != nil {
		return nil, err
	}
	inner, err := compile(ctx, f.Inner, innerData)
	if err != nil {
		return nil, err
	}
	outer, err := compile(ctx, f.Outer, outerData)
	if err != nil {
		return nil, inGroup(err)
	}
	if err := data.checkMemory(float64(len(inner.Pattern.Row))*float64(len(outer.Pattern.Row)), "use fewer groups or replicates, or a smaller field"); err != nil {
		return nil, err
	}
	s, err := separable(ctx, inner, outer, split, data.Locations)
	if err != nil {
		return nil, err
	}
	n := inner.Len()
	s.takesCovariates = inner.takesCovariates
	s.Name = inner.Name + " × " + outer.Name
	s.Label = func(v int) string { return inner.Label(v%n) + "," + outer.Label(v/n) }
	s.describe = func() Description {
		return Description{Kind: "product", Parts: []Description{inner.describe(), outer.describe()}}
	}
	return s, nil
}

func inGroup(err error) error { return fmt.Errorf("its group: %w", err) }

// maxConstraints is the most that a field usually leaves to an engine, whose cost grows with their square.
const maxConstraints = 20

// splitter gives the locations in the two factors of a product.
type splitter func(Locations) (inner, outer Locations, err error)

// product holds the factors of a separable field, of which at most one has constraints left.
type product struct {
	inner, outer *Structure
	split        splitter
	hypers       int  // of the inner field
	held         bool // the outer field's first hyperparameter is its scale
}

func separable(ctx context.Context, inner, outer *Structure, split splitter, at Locations) (*Structure, error) {
	if err := checkNodes(float64(inner.Nodes())*float64(outer.Nodes()), "use fewer groups or replicates, or a smaller field"); err != nil {
		return nil, err
	}
	p := product{inner: inner, outer: outer, split: split, hypers: len(inner.Hypers)}
	p.held = len(outer.Hypers) > 0 && outer.Hypers[0].Domain == prior.Scale
	var design *sparse.CSR
	var err error
	if at.Len() > 0 {
		if design, err = p.design(ctx, at, (*Structure).designFor); err != nil {
			return nil, err
		}
	}
	if err := p.limitConstraints(ctx); err != nil {
		return nil, err
	}
	s, err := kroneckerProduct(p.inner, p.outer, p.hypers, p.held)
	if err != nil {
		return nil, err
	}
	s.Hypers, s.Derived = slices.Clone(inner.Hypers), nil
	for k, h := range outer.Hypers {
		if k > 0 || !p.held {
			h.Name = "group_" + h.Name
			s.Hypers = append(s.Hypers, h)
		}
	}
	for _, d := range inner.Derived {
		s.Derived = append(s.Derived, Derived{d.Name, func(w []float64) float64 { return d.Value(w[:p.hypers]) }, d.Positive})
	}
	s.Notes = func(working []float64) []string {
		return append(inner.Notes(working[:p.hypers]), outer.Notes(outerHypers(nil, working, p.hypers, p.held))...)
	}
	s.design, s.Locate, s.extend = design, p.locate, p.extend
	s.Constraints, s.Pins = p.constraints()
	s.Flat, err = p.flat()
	return s, err
}

// limitConstraints moves the factors to bases that need no constraints. A basis widens the factor's stencil, so the
// larger factor keeps its constraints if the product then has few enough.
func (p *product) limitConstraints(ctx context.Context) (err error) {
	canKeep := func(s, other *Structure) bool {
		most := maxConstraints
		if isWide(s.Pattern) && len(other.Pattern.Row) > other.Nodes() {
			// A map in time fills in as a solid does, and there a basis costs eight times the operations.
			most = max(most, min(s.Len()/10, 5*maxConstraints))
		}
		return s.Constraints != nil && s.Flat == nil && other.Flat == nil && csr.Rows(s.Constraints)*other.rank() <= most
	}
	keepInner, keepOuter := canKeep(p.inner, p.outer), canKeep(p.outer, p.inner)
	if keepInner && keepOuter {
		keepInner = p.inner.Nodes() >= p.outer.Nodes()
		keepOuter = !keepInner
	}
	if p.inner, err = p.inner.asFactor(ctx, keepInner); err != nil {
		return err
	}
	p.outer, err = p.outer.asFactor(ctx, keepOuter)
	return err
}

func (s *Structure) asFactor(ctx context.Context, keepConstraints bool) (*Structure, error) {
	s, err := s.coarsened(ctx)
	if err != nil || keepConstraints {
		return s, err
	}
	if s, _, err = s.unconstrained(ctx); err != nil {
		return nil, err
	}
	return s.isolateFlat(ctx)
}

func (p product) constraints() (constraints *sparse.CSR, pins []int) {
	n, m := p.inner.Nodes(), p.outer.Nodes()
	var innerPins, outerPins []int
	switch {
	case p.inner.Constraints != nil:
		constraints, innerPins, outerPins = csr.Kron(csr.Identity(m), p.inner.Constraints), p.inner.Pins, csr.Count(m)
	case p.outer.Constraints != nil:
		constraints, innerPins, outerPins = csr.Kron(p.outer.Constraints, csr.Identity(n)), csr.Count(n), p.outer.Pins
	}
	for _, k := range outerPins {
		for _, j := range innerPins {
			pins = append(pins, k*n+j)
		}
	}
	return constraints, pins
}

// flat spans each factor's flat directions along every line of the other, and leaves out those that would come twice.
func (p product) flat() (*sparse.CSR, error) {
	n, m := p.inner.Nodes(), p.outer.Nodes()
	if err := checkEntries(float64(n)*float64(m)*float64(density(p.inner.Flat)+density(p.outer.Flat)), ""); err != nil {
		return nil, err
	}
	var along, across *sparse.CSR
	lines := csr.Count(n)
	if p.inner.Flat != nil {
		along = csr.Kron(csr.Identity(m), p.inner.Flat)
	}
	if p.outer.Flat != nil {
		pins, _, err := pivots(p.inner.Flat)
		if err != nil {
			return nil, err
		}
		lines = slices.DeleteFunc(lines, func(j int) bool { return slices.Contains(pins, j) })
		across = csr.Kron(p.outer.Flat, csr.Select(lines, n))
	}
	return csr.Stack(along, across), nil
}

// density returns the mean number of entries in a column, rounded down.
func density(m *sparse.CSR) int {
	if m == nil {
		return 0
	}
	return m.NNZ() / csr.Width(m)
}

func (p product) locate(ctx context.Context, at Locations) (*sparse.CSR, error) {
	return p.design(ctx, at, func(s *Structure, ctx context.Context, at Locations) (*sparse.CSR, error) { return s.Locate(ctx, at) })
}

func (p product) design(ctx context.Context, at Locations, locate func(*Structure, context.Context, Locations) (*sparse.CSR, error)) (*sparse.CSR, error) {
	innerAt, outerAt, err := p.split(at)
	if err != nil {
		return nil, err
	}
	inner, err := locate(p.inner, ctx, innerAt)
	if err != nil {
		return nil, err
	}
	outer, err := locate(p.outer, ctx, outerAt)
	if err != nil {
		return nil, inGroup(err)
	}
	return csr.RowKron(outer, inner), nil
}
