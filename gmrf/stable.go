package gmrf

import (
	"context"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
)

// Stabilized returns the same field, with the same values, on nodes that suit a fit. It returns s if they do already.
//
// A fit adds the data's precision to the field's. As sd goes to 0, or a second-order walk grows long, rounding in the
// field's large entries swamps the data in the smoothest directions, unless those are nodes of their own.
func (s *Structure) Stabilized(ctx context.Context) (_ *Structure, err error) {
	defer fault.Recover(&err)
	if s, err = s.coarsened(ctx); err != nil {
		return nil, err
	}
	return s.isolateFlat(ctx)
}

func (s *Structure) coarsened(ctx context.Context) (*Structure, error) {
	if s.withCoarseLevel == nil {
		return s, nil
	}
	return s.withCoarseLevel(ctx, s)
}

// isolateFlat replaces one node for each flat direction by that direction's coefficient, whose precision is exactly zero.
func (s *Structure) isolateFlat(ctx context.Context) (*Structure, error) {
	n, count := s.Nodes(), csr.Rows(s.Flat)
	if count == 0 || s.Flat.NNZ() == count || s.Flat.NNZ() > 8*n || count*n > MaxNodes { // done already, or too dense to pay
		return s, nil
	}
	candidates := s.Pins
	if s.Constraints == nil {
		candidates = csr.Count(n)
	}
	chosen, logPivots, err := pivots(csr.Mul(s.Flat, csr.Transpose(csr.Select(candidates, n))))
	if err != nil {
		return nil, err
	}
	for k := range chosen {
		chosen[k] = candidates[chosen[k]]
	}
	transform, place := replaceNodes(chosen, s.Flat)
	isolated, terms := s.onNodes(transform), &linearMap{start: make([]int, 1, len(s.Pattern.Row)+1)}
	kept := n - count
	pattern := cholesky.Pattern{ColumnStart: make([]int, 1, n+1), Row: make([]int32, 0, len(s.Pattern.Row))}
	for j := range n {
		for _, i := range s.Pattern.Row[s.Pattern.ColumnStart[j]:s.Pattern.ColumnStart[j+1]] {
			if place[i] < kept && place[j] < kept {
				terms.add(len(pattern.Row), 1)
				pattern.Row = append(pattern.Row, int32(place[i]))
			}
			terms.endInput()
		}
		if place[j] < kept {
			pattern.ColumnStart = append(pattern.ColumnStart, len(pattern.Row))
		}
	}
	for j := kept; j < n; j++ {
		pattern.Row = append(pattern.Row, int32(j))
		pattern.ColumnStart = append(pattern.ColumnStart, len(pattern.Row))
	}
	isolated.Pattern, isolated.NewPrecision = pattern, terms.after(s.NewPrecision)
	isolated.Flat, isolated.Pins = csr.Select(csr.Count(n)[kept:], n), nil
	if s.Constraints != nil {
		isolated.Constraints = csr.Mul(s.Constraints, transform)
		for _, pin := range s.Pins {
			isolated.Pins = append(isolated.Pins, place[pin])
		}
	}
	if terms.shift, err = s.volumeChange(ctx, isolated, logPivots); err != nil || !s.homogeneous {
		return isolated, err
	}
	return isolated, isolated.freeze(ctx)
}

// replaceNodes returns the basis in which the rows of directions stand in for the given nodes and come last,
// and the new place of each node.
func replaceNodes(nodes []int, directions *sparse.CSR) (basis *sparse.CSR, place []int) {
	n := csr.Width(directions)
	place = make([]int, n)
	for k, j := range nodes {
		place[j] = -1 - k
	}
	kept := make([]int, 0, n)
	for j, mark := range place {
		if mark < 0 {
			place[j] = n - len(nodes) - 1 - mark
		} else {
			place[j], kept = len(kept), append(kept, j)
		}
	}
	return csr.Transpose(csr.Stack(csr.Select(kept, n), directions)), place
}

// volumeChange returns what the log-determinant gains from s to the same field on the nodes z, where x = Tz,
// given log|T|. The constraints and the flat directions each take their share of the volume.
func (s *Structure) volumeChange(ctx context.Context, to *Structure, logDet float64) (float64, error) {
	change := 2 * logDet
	for k, m := range []*sparse.CSR{s.Constraints, to.Flat, to.Constraints, s.Flat} {
		if m == nil {
			continue
		}
		gram, err := factorizeGram(ctx, m)
		if err != nil {
			return 0, err
		}
		change += float64(1-k/2*2) * gram.LogDet()
	}
	return change, nil
}

// freeze evaluates a homogeneous precision once, and only scales it from then on.
func (s *Structure) freeze(ctx context.Context) error {
	matrix, logDet, err := s.fill(ctx, []float64{0})
	fixed := &scaled{matrix, s.rank(), logDet}
	s.NewPrecision = func() Precision { return fixed }
	return err
}
