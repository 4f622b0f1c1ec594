package gmrf

import (
	"context"
	"math"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
)

// unconstrained returns the same field in coordinates z that need no constraints, and the basis B of its nodes x = Bz.
// If there are no constraints it returns s and nil.
func (s *Structure) unconstrained(ctx context.Context) (*Structure, *sparse.CSR, error) {
	if s.Constraints == nil {
		return s, nil, nil
	}
	basis, err := nullBasis(s.Pattern, s.Constraints)
	if err != nil {
		return nil, nil, err
	}
	reduced, err := s.onBasis(ctx, basis)
	return reduced, basis, err
}

// onBasis returns the field of z, where x = Bz, with no Constraints. The flat directions must lie in the basis's span.
// The log-determinant is right if it was that of the same span: it gains log|BᵀB|, and for flat directions F = BZ
// also log|ZᵀZ| - log|FᵀF|.
func (s *Structure) onBasis(ctx context.Context, basis *sparse.CSR) (*Structure, error) {
	if csr.Width(basis) == 0 {
		return nil, fault.Input("its constraints leave no value free")
	}
	pattern, terms, err := congruence(s.Pattern, basis)
	if err != nil {
		return nil, err
	}
	gram, err := factorizeGram(ctx, csr.Transpose(basis))
	if err != nil {
		return nil, err
	}
	terms.shift = gram.LogDet()
	reduced := s.onNodes(basis)
	reduced.Pattern, reduced.NewPrecision = pattern, terms.after(s.NewPrecision)
	reduced.Constraints, reduced.Pins = nil, nil
	if s.Flat != nil {
		projected := csr.Mul(s.Flat, basis)
		rows := make([][]float64, csr.Rows(s.Flat))
		for k := range rows {
			rows[k] = csr.Dense(projected, k)
			gram.Solve(rows[k])
		}
		reduced.Flat = csr.FromRows(rows, csr.Width(basis))
		for sign, flat := range []*sparse.CSR{reduced.Flat, s.Flat} {
			factor, err := factorizeGram(ctx, flat)
			if err != nil {
				return nil, err
			}
			terms.shift += float64(1-2*sign) * factor.LogDet()
		}
	}
	return reduced, nil
}

// onNodes returns a copy of s whose values and extensions are written in z, where x = basis·z.
func (s *Structure) onNodes(basis *sparse.CSR) *Structure {
	moved := *s
	moved.Values, moved.withCoarseLevel = csr.Mul(s.Values, basis), nil
	if extend := s.extend; extend != nil {
		moved.extend = func(at Locations) (*extension, error) {
			e, err := extend(at)
			if e != nil {
				e.fitted = csr.Mul(e.fitted, basis)
			}
			return e, err
		}
	}
	return &moved
}

// factorizeGram factorises mmᵀ.
func factorizeGram(ctx context.Context, m *sparse.CSR) (*cholesky.Factor, error) {
	gram := csr.MulUpper(m, csr.Transpose(m))
	pattern := unionPattern(gram)
	return allowance{}.factorizeOnce(ctx, pattern, valuesOn(pattern, gram))
}

// congruence returns the pattern of BᵀQB, and the map to its values from those of Q.
func congruence(p cholesky.Pattern, basis *sparse.CSR) (cholesky.Pattern, *linearMap, error) {
	start, size := basis.RawMatrix().Indptr, 0.0
	for j := range csr.Rows(basis) {
		for _, i := range p.Row[p.ColumnStart[j]:p.ColumnStart[j+1]] {
			size += float64(start[i+1]-start[i]) * float64(start[j+1]-start[j])
		}
	}
	if err := checkEntries(size, "use fewer constraints"); err != nil {
		return cholesky.Pattern{}, nil, err
	}
	pattern := unionPattern(sandwichPattern(mirror(p), basis))
	terms := &linearMap{start: make([]int, 1, len(p.Row)+1), entry: make([]int32, 0, int(size)), weight: make([]float64, 0, int(size))}
	for j := range csr.Rows(basis) {
		right, rightWeights := csr.Row(basis, j)
		for _, i := range p.Row[p.ColumnStart[j]:p.ColumnStart[j+1]] {
			left, leftWeights := csr.Row(basis, int(i))
			for k, a := range left {
				for l, b := range right {
					weight := leftWeights[k] * rightWeights[l]
					if int(i) == j && a < b {
						break
					} else if int(i) != j && a == b {
						weight *= 2
					}
					terms.add(entryOf(pattern, a, b), weight)
				}
			}
			terms.endInput()
		}
	}
	return pattern, terms, nil
}

// sandwichPattern returns an upper triangle with an entry wherever BᵀQB can have one.
func sandwichPattern(q mirrored, basis *sparse.CSR) *sparse.CSR {
	return csr.MulUpper(csr.Mul(csr.Transpose(csr.Ones(basis)), q.matrix(nil)), csr.Ones(basis))
}

// pivots returns a node for each row of flat, such that the rows are independent on those nodes,
// and the logarithm of the size of their determinant there.
func pivots(flat *sparse.CSR) (nodes []int, logDet float64, err error) {
	if flat == nil {
		return nil, 0, nil
	}
	if err := checkEntries(float64(csr.Rows(flat))*float64(csr.Width(flat)), "the field has too many flat directions"); err != nil {
		return nil, 0, err
	}
	var done [][]float64
	for k := range csr.Rows(flat) {
		row := csr.Dense(flat, k)
		size := math.Abs(row[largest(row)])
		for l, earlier := range done {
			if ratio := row[nodes[l]] / earlier[nodes[l]]; ratio != 0 {
				for j, value := range earlier {
					row[j] -= ratio * value
				}
			}
		}
		pivot := largest(row)
		if math.Abs(row[pivot]) <= 1e-10*size {
			return nil, 0, fault.Input("its null direction %d is zero, or depends on those before it", k+1)
		}
		nodes, done, logDet = append(nodes, pivot), append(done, row), logDet+math.Log(math.Abs(row[pivot]))
	}
	return nodes, logDet, nil
}

// largest returns the index of the value of the greatest size.
func largest(values []float64) (index int) {
	for j, value := range values {
		if math.Abs(value) > math.Abs(values[index]) {
			index = j
		}
	}
	return index
}
