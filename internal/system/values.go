package system

import "slices"

// report gives the values of a block as sums over its nodes.
type report struct {
	design *Design
	// A link joins a value to a row of the data that holds all its nodes. For each value, links holds
	// such rows, each followed by the places of those nodes in the row.
	linkStart []int32
	links     []int32
}

// stackReports sets up the blocks whose values are not their nodes, and returns those.
func (s *System) stackReports() (made []*report) {
	s.reports = make([]*report, len(s.Blocks))
	for b := range s.Blocks {
		if values := s.Blocks[b].Values; values != nil {
			s.reports[b] = &report{design: sparseDesign(values, s.NodeStart[b], s.Nodes)}
			made = append(made, s.reports[b])
		}
	}
	return made
}

// span returns block b's share of a vector over the values.
func (s *System) span(b int, values []float64) []float64 {
	return values[s.ValueStart[b]:s.ValueStart[b+1]]
}

// Report sets out to the values at the nodes x.
func (s *System) Report(x, out []float64) {
	for b, r := range s.reports {
		if r == nil {
			copy(s.span(b, out), x[s.NodeStart[b]:])
		} else {
			r.design.Apply(0, x, s.span(b, out))
		}
	}
}

// ReportVariance sets out to the variances of the values, from Σ on the pattern of H.
func (s *System) ReportVariance(covariance, out []float64) {
	var scratch [Chunk]float64
	for b, r := range s.reports {
		own := s.span(b, out)
		if r == nil {
			for k, diagonal := range s.Shape.Pattern.ColumnStart[s.NodeStart[b]:][:len(own)] {
				own[k] = covariance[diagonal]
			}
			continue
		}
		for first := 0; first < len(own); first += Chunk {
			r.design.Variance(first, covariance, own[first:min(first+Chunk, len(own))], scratch[:])
		}
	}
}

// Coefficients returns the number of coefficients, which are the first values and the last nodes.
func (s *System) Coefficients() int {
	if s.Blocks[0].Coefficients {
		return s.Blocks[0].Size()
	}
	return 0
}

// ReportCoefficients sets out to the reported coefficients at the nodes x.
func (s *System) ReportCoefficients(x, out []float64) {
	if r := s.reports[0]; r != nil && len(out) > 0 {
		r.design.Apply(0, x, out)
		return
	}
	copy(out, x[s.Nodes-len(out):])
}

// Value calls add with each node of a value and its weight.
func (s *System) Value(value int, add func(node int, weight float64)) {
	b, k := s.locate(value)
	r := s.reports[b]
	if r == nil {
		add(s.NodeStart[b]+k, 1)
		return
	}
	for e := r.design.Start[k]; e < r.design.Start[k+1]; e++ {
		add(int(r.design.Node[e]), r.design.Value[e])
	}
}

// Label returns the name of a value.
func (s *System) Label(value int) string {
	b, k := s.locate(value)
	return s.Blocks[b].Label(k)
}

// locate returns the block of a value and its place there.
func (s *System) locate(value int) (block, place int) {
	after, _ := slices.BinarySearch(s.ValueStart, value+1)
	return after - 1, value - s.ValueStart[after-1]
}
