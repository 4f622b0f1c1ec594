package system

import (
	"slices"

	"github.com/latentgo/latent/internal/parallel"
)

// PowerSums holds Σᵢ k₂ᵢcᵢ² and Σᵢ k₃ᵢcᵢ³ for each of several quantities, where cᵢ is the quantity's covariance
// with the predictor of row i.
type PowerSums struct {
	Second, Third []float64
}

// Powers is the room in which the power sums of a system's values are taken.
type Powers struct {
	system *System
	nodes  PowerSums // of the sparse nodes, and then of the dense block's values
	column []float64 // of Σ
	chunk  [Chunk]float64

	// The call at hand.
	design                      *Design
	covariance, entries, k2, k3 []float64
}

// NewPowers returns a Powers, which serves one goroutine.
func (s *System) NewPowers() *Powers {
	return &Powers{system: s, column: make([]float64, s.Nodes), nodes: PowerSums{make([]float64, s.Nodes), make([]float64, s.Nodes)}}
}

// Sum sets out to the power sums of the values, each taken over the rows that hold it. Covariance is Σ on the pattern of H, and
// entries is from the design's EntryCovariance.
func (p *Powers) Sum(team *parallel.Team, d *Design, covariance, entries, k2, k3 []float64, out PowerSums) {
	p.design, p.covariance, p.entries, p.k2, p.k3 = d, covariance, entries, k2, k3
	parallel.Both(team.Worth(d.Rows), p, (*Powers).sumSparse, (*Powers).sumDense)
	p.report(out)
}

func (p *Powers) sumSparse() {
	var room [2][Chunk]float64
	d := p.design.arranged()
	second, third := p.nodes.Second[:d.nodes-d.Width], p.nodes.Third[:d.nodes-d.Width]
	clear(second)
	clear(third)
	for first := 0; first < d.Rows; first += Chunk {
		last := min(first+Chunk, d.Rows)
		k3 := d.inOrder(p.k3, first, last, room[1][:])
		for i, k2 := range d.inOrder(p.k2, first, last, room[0][:]) {
			for e := d.Start[first+i]; e < d.Start[first+i+1]; e++ {
				c, node := p.entries[e], d.Node[e]
				second[node] += k2 * c * c
				third[node] += k3[i] * c * c * c
			}
		}
	}
}

func (p *Powers) sumDense() {
	d, room := p.design, p.chunk[:]
	for k := range d.Width {
		clear(p.column)
		p.system.Value(k, func(node int, weight float64) { d.AddCovariance(node, weight, p.covariance, p.column) })
		var second, third float64
		for first := 0; first < d.Rows; first += Chunk {
			chunk, k2, k3 := room[:min(Chunk, d.Rows-first)], p.k2[first:], p.k3[first:]
			d.Apply(first, p.column, chunk)
			for i, c := range chunk {
				second += k2[i] * c * c
				third += k3[i] * c * c * c
			}
		}
		p.nodes.Second[d.nodes-d.Width+k], p.nodes.Third[d.nodes-d.Width+k] = second, third
	}
}

func (p *Powers) report(out PowerSums) {
	s := p.system
	for b, r := range s.reports {
		second, third := s.span(b, out.Second), s.span(b, out.Third)
		if r == nil || r.linkStart == nil {
			copy(second, p.nodes.Second[s.NodeStart[b]:])
			copy(third, p.nodes.Third[s.NodeStart[b]:])
			continue
		}
		for k := range second {
			weights := r.design.Value[r.design.Start[k]:r.design.Start[k+1]]
			second[k], third[k] = 0, 0
			for link := r.links[r.linkStart[k]:r.linkStart[k+1]]; len(link) > 0; link = link[1+len(weights):] {
				c := 0.0
				for e, weight := range weights {
					c += weight * p.entries[link[1+e]]
				}
				second[k] += p.k2[link[0]] * c * c
				third[k] += p.k3[link[0]] * c * c * c
			}
		}
	}
}

func (s *System) linkReports() {
	var data byNode
	for b, r := range s.reports {
		if r == nil || s.Likelihood.Quadratic || b == s.denseBlock() {
			continue
		}
		if data.start == nil {
			data = s.Design.arranged().transpose()
		}
		r.linkStart = make([]int32, 1, r.design.Rows+1)
		for k := range r.design.Rows {
			if nodes := r.design.Node[r.design.Start[k]:r.design.Start[k+1]]; len(nodes) > 0 {
				rarest := slices.MinFunc(nodes, func(a, b int32) int { return len(data.of(int(a))) - len(data.of(int(b))) })
				for _, e := range data.of(int(rarest)) {
					r.links = s.Design.arranged().appendLink(r.links, e.row, nodes)
				}
			}
			r.linkStart = append(r.linkStart, int32(len(r.links)))
		}
	}
}

// appendLink appends a row and the places of the nodes in it, if it has them all.
func (d *Design) appendLink(links []int32, row int32, nodes []int32) []int32 {
	own, longer := d.Node[d.Start[row]:d.Start[row+1]], append(links, d.row(row))
	for _, node := range nodes {
		at, found := slices.BinarySearch(own, node)
		if !found {
			return links
		}
		longer = append(longer, d.Start[row]+int32(at))
	}
	return longer
}
