package gmrf

import (
	"context"
	"math"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
)

// longestPlainWalk is the length of a second-order walk up to which rounding moves its smoothest eigenvalue,
// n⁴ times below its largest, by less than a part in 10⁴.
const longestPlainWalk = 2000

// coarsenWalk splits an even second-order walk into a cubic spline with some √n knots, and the rest, which is zero at
// those knots. The two are all but independent, and neither has much more than the root of the walk's condition number.
// The precision is formed from second differences, since the walk's own would lose the spline's digits.
func coarsenWalk(ctx context.Context, s *Structure, cyclic bool, scale float64) (*Structure, error) {
	n := s.Nodes()
	knots, splines := splineBasis(n, cyclic)
	transform, _ := replaceNodes(knots, csr.Transpose(splines))
	differences := csr.NewBuilder(n, n, 3*n)
	for i := 0; i < n-2 || cyclic && i < n; i++ {
		for k, weight := range [...]float64{1, -2, 1} {
			differences.Add((i+k)%n, weight*math.Sqrt(scale))
		}
		differences.EndRow()
	}
	coefficients := csr.Count(n)[n-len(knots):]
	root := csr.Mul(differences.Matrix(), transform)
	coarse := s.onNodes(transform)
	coarse.Constraints, coarse.Pins = csr.Mul(s.Constraints, transform), slices.Clone(s.Pins)
	for k, pin := range s.Pins {
		coarse.Pins[k] = coefficients[pin*len(knots)/n]
	}
	if !cyclic {
		line := centered(slices.Repeat([]float64{float64(n-1) / float64(len(knots)-1)}, len(knots)-1))
		coarse.Flat = csr.Mul(denseRow(line), csr.Select(coefficients, n))
	}
	collocation, err := factorizeGram(ctx, csr.Mul(csr.Select(knots, n), splines))
	if err != nil {
		return nil, err
	}
	change, err := s.volumeChange(ctx, coarse, collocation.LogDet()/2)
	if err != nil {
		return nil, err
	}
	_, logDet, err := s.fill(ctx, []float64{0})
	precision := scaledMatrix(csr.MulUpper(csr.Transpose(root), root), s.rank(), logDet+change)
	coarse.Pattern, coarse.NewPrecision = precision.Pattern, precision.NewPrecision
	return coarse, err
}

// splineBasis returns the nodes nearest to even knots, and the values at all n nodes of the cubic B-splines around them.
// At the ends of a line the splines are natural, so they span the straight lines.
func splineBasis(n int, cyclic bool) (knots []int, splines *sparse.CSR) {
	// With fewer knots, a spline would touch so many nodes that an ordering would take it for a dense row.
	count := int(2.5 * math.Sqrt(float64(n)))
	spacing := float64(n-1) / float64(count-1)
	if cyclic {
		spacing = float64(n) / float64(count)
	}
	for k := range count {
		knots = append(knots, int(math.Round(float64(k)*spacing)))
	}
	b := csr.NewBuilder(n, count, 4*n)
	for i := range n {
		cell := int(float64(i) / spacing)
		if !cyclic {
			cell = min(cell, count-2)
		}
		t := float64(i)/spacing - float64(cell)
		u := 1 - t
		for offset, weight := range [...]float64{u * u * u / 6, 2.0/3 - t*t*(1-t/2), 2.0/3 - u*u*(1-u/2), t * t * t / 6} {
			k := cell - 1 + offset
			if end := min(max(k, 0), count-1); !cyclic && k != end {
				b.Add(end, 2*weight)
				b.Add(2*end-k, -weight)
			} else {
				b.Add((k+count)%count, weight)
			}
		}
		b.EndRow()
	}
	return knots, b.Matrix()
}
