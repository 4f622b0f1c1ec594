package gmrf

import (
	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
)

// extension is a field enlarged beyond its fitted nodes x. The larger field's nodes are fitted·x + added·w, and its
// precision gives the law of the new coordinates w given x. The larger field has a Locate that serves the locations for
// which it was made. Its constraints and log-determinant mean nothing.
type extension struct {
	larger        *Structure
	fitted, added *sparse.CSR
}

// newExtension takes the place in the larger field of each fitted node.
func newExtension(larger *Structure, fitted []int) *extension {
	n := larger.Nodes()
	taken := make([]bool, n)
	for _, i := range fitted {
		taken[i] = true
	}
	var added []int
	for i := range n {
		if !taken[i] {
			added = append(added, i)
		}
	}
	return &extension{larger, csr.Transpose(csr.Select(fitted, n)), csr.Transpose(csr.Select(added, n))}
}

// extend enlarges either factor or both. The new coordinates are the lines through one factor's new nodes,
// each of which meets the other factor's constraints.
func (p product) extend(at Locations) (*extension, error) {
	innerAt, outerAt, err := p.split(at)
	if err != nil {
		return nil, err
	}
	inner, err := p.inner.extend(innerAt)
	if err != nil {
		return nil, err
	}
	outer, err := p.outer.extend(outerAt)
	if err != nil {
		return nil, inGroup(err)
	}
	if inner == nil && outer == nil {
		return nil, nil
	}
	if inner != nil && p.outer.Flat != nil || outer != nil && p.inner.Flat != nil {
		return nil, fault.Input("a new group or replicate cannot be predicted, since its trend or seasonal pattern has a flat prior")
	}
	inner, innerFree, err := p.inner.completeExtension(inner)
	if err != nil {
		return nil, err
	}
	outer, outerFree, err := p.outer.completeExtension(outer)
	if err != nil {
		return nil, err
	}
	larger, err := kroneckerProduct(inner.larger, outer.larger, p.hypers, p.held)
	if err != nil {
		return nil, err
	}
	larger.Locate = product{inner: inner.larger, outer: outer.larger, split: p.split}.locate
	added := csr.Beside(csr.Kron(outer.added, csr.Beside(innerFree, inner.added)), csr.Kron(outerFree, inner.added))
	return &extension{larger, csr.Kron(outer.fitted, inner.fitted), added}, nil
}

// completeExtension returns e, or for nil the extension by nothing, and a basis of the fitted nodes that meets the constraints.
func (s *Structure) completeExtension(e *extension) (_ *extension, free *sparse.CSR, err error) {
	if e == nil {
		e = &extension{s, csr.Identity(s.Nodes()), csr.Empty(s.Nodes(), 0)}
	}
	if s.Constraints != nil {
		free, err = nullBasis(s.Pattern, s.Constraints)
	}
	return e, csr.Mul(e.fitted, free), err
}
