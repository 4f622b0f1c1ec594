package system

import (
	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/parallel"
)

// denseBlock returns the block whose columns are stored densely, or -1. Dummy columns of a large factor are not.
func (s *System) denseBlock() int {
	order := s.nodeOrder()
	b := order[len(order)-1]
	block := &s.Blocks[b]
	if block.Coefficients && len(block.Multipliers) == 0 && (block.Size() <= 20 || 4*block.Design.NNZ() >= block.Size()*s.Rows()) {
		return b
	}
	return -1
}

func (s *System) stackDesign(team *parallel.Team) {
	rows, dense := s.Rows(), s.denseBlock()
	d := &Design{Rows: rows, nodes: s.Nodes, Start: make([]int32, rows+1)}
	order := s.nodeOrder()
	if dense >= 0 {
		order = order[:len(order)-1]
		d.Width = s.Blocks[dense].Size()
		d.dense = make([]float64, rows*d.Width)
		raw := s.Blocks[dense].Design.RawMatrix()
		parallel.Split(team, rows, parallel.VectorGrain, d.dense, func(columns []float64, first, last int) {
			for i := first; i < last; i++ {
				for e := raw.Indptr[i]; e < raw.Indptr[i+1]; e++ {
					columns[raw.Ind[e]*rows+i] = raw.Data[e]
				}
			}
		})
	}
	for _, b := range order {
		for i, start := range s.Blocks[b].Design.RawMatrix().Indptr {
			d.Start[i] += int32(start)
		}
	}
	d.Node, d.Value = make([]int32, d.Start[rows]), make([]float64, d.Start[rows])
	next := append([]int32(nil), d.Start...)
	for _, b := range order {
		block := &s.Blocks[b]
		raw := block.Design.RawMatrix()
		for k, m := range block.Multipliers {
			scaled := multiplier{hyper: s.Hypers.Start[b] + len(block.Hypers) + k, domain: m.Hyper.Domain}
			for _, i := range m.Rows {
				for e := range raw.Indptr[i+1] - raw.Indptr[i] {
					scaled.entries = append(scaled.entries, entry{row: int32(i), place: next[i] + int32(e)})
				}
			}
			s.multipliers = append(s.multipliers, scaled)
		}
		for i := range rows {
			for e := raw.Indptr[i]; e < raw.Indptr[i+1]; e++ {
				d.Node[next[i]], d.Value[next[i]] = int32(s.NodeStart[b]+raw.Ind[e]), raw.Data[e]
				next[i]++
			}
		}
	}
	s.Design = d
}

// sparseDesign renumbers the columns of a block's matrix as nodes of the system.
func sparseDesign(matrix *sparse.CSR, firstNode, nodes int) *Design {
	raw := matrix.RawMatrix()
	d := &Design{Rows: raw.I, nodes: nodes, Start: make([]int32, raw.I+1), Node: make([]int32, len(raw.Ind)), Value: raw.Data}
	for i, start := range raw.Indptr {
		d.Start[i] = int32(start)
	}
	for e, j := range raw.Ind {
		d.Node[e] = int32(firstNode + j)
	}
	return d
}

// priorLayout is the block-diagonal pattern of Q.
type priorLayout struct {
	pattern cholesky.Pattern
	place   []int32 // of each entry in H
}

func (s *System) stackPrior() {
	entries := 0
	for b := range s.Blocks {
		entries += len(s.Blocks[b].Pattern.Row)
	}
	p := cholesky.Pattern{ColumnStart: make([]int, 1, s.Nodes+1), Row: make([]int32, 0, entries)}
	for _, b := range s.nodeOrder() {
		block, first := &s.Blocks[b], s.NodeStart[b]
		for j := range block.Size() {
			p.ColumnStart = append(p.ColumnStart, len(p.Row)+block.Pattern.ColumnStart[j+1])
		}
		for _, i := range block.Pattern.Row {
			p.Row = append(p.Row, int32(first)+i)
		}
		for j, mean := range block.Mean {
			if mean != 0 {
				if s.Mean == nil {
					s.Mean = make([]float64, s.Nodes)
				}
				s.Mean[first+j] = mean
			}
		}
	}
	s.prior = priorLayout{pattern: p, place: make([]int32, entries)}
}

func rowCount(matrix *sparse.CSR) int {
	if matrix == nil {
		return 0
	}
	return matrix.RawMatrix().I
}
