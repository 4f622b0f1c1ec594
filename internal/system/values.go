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

func (s *System) linkReports() {
	var data byNode
	for b, r := range s.reports {
		if r == nil || s.Likelihood.Quadratic || b == s.denseBlock() {
			continue
		}
		if data.start == nil {
			data = s.Design.transpose()
		}
		r.linkStart = make([]int32, 1, r.design.Rows+1)
		for k := range r.design.Rows {
			if nodes := r.design.Node[r.design.Start[k]:r.design.Start[k+1]]; len(nodes) > 0 {
				rarest := slices.MinFunc(nodes, func(a, b int32) int { return len(data.of(int(a))) - len(data.of(int(b))) })
				for _, e := range data.of(int(rarest)) {
					r.links = s.Design.appendLink(r.links, e.row, nodes)
				}
			}
			r.linkStart = append(r.linkStart, int32(len(r.links)))
		}
	}
}

// appendLink appends a row and the places of the nodes in it, if it has them all.
func (d *Design) appendLink(links []int32, row int32, nodes []int32) []int32 {
	own, longer := d.Node[d.Start[row]:d.Start[row+1]], append(links, row)
	for _, node := range nodes {
		at, found := slices.BinarySearch(own, node)
		if !found {
			return links
		}
		longer = append(longer, d.Start[row]+int32(at))
	}
	return longer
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

// PowerSums holds Σᵢ k₂ᵢcᵢ² and Σᵢ k₃ᵢcᵢ³ for each of several quantities, where cᵢ is the quantity's covariance
// with the predictor of row i.
type PowerSums struct {
	Second, Third []float64
}

// ReportPowerSums sets out to the power sums of the values, each taken over the rows that hold it. Nodes has those
// of the sparse nodes and then of the dense block's values, and entryCovariance is from Design.EntryCovariance.
func (s *System) ReportPowerSums(nodes PowerSums, entryCovariance, k2, k3 []float64, out PowerSums) {
	for b, r := range s.reports {
		second, third := s.span(b, out.Second), s.span(b, out.Third)
		if r == nil || r.linkStart == nil {
			copy(second, nodes.Second[s.NodeStart[b]:])
			copy(third, nodes.Third[s.NodeStart[b]:])
			continue
		}
		for k := range second {
			weights := r.design.Value[r.design.Start[k]:r.design.Start[k+1]]
			second[k], third[k] = 0, 0
			for link := r.links[r.linkStart[k]:r.linkStart[k+1]]; len(link) > 0; link = link[1+len(weights):] {
				c := 0.0
				for e, weight := range weights {
					c += weight * entryCovariance[link[1+e]]
				}
				second[k] += k2[link[0]] * c * c
				third[k] += k3[link[0]] * c * c * c
			}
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
