package system

import (
	"slices"

	"github.com/james-bowman/sparse"
)

// Places finds pairs of nodes in Σ. A pair that is not on the pattern of H gets a place after the pattern's end, which
// Complete fills in.
type Places struct {
	shape      *Shape
	firstDense int
	missing    [][2]int32
	index      map[[2]int32]int32
}

// NewPlaces takes the number of nodes with which every column of the pattern ends.
func (s *Shape) NewPlaces(width int) *Places {
	return &Places{shape: s, firstDense: len(s.Pattern.ColumnStart) - 1 - width}
}

// Of returns the place of a pair.
func (p *Places) Of(i, j int) int32 {
	i, j = min(i, j), max(i, j)
	start, row := p.shape.Pattern.ColumnStart, p.shape.Pattern.Row
	if i == j {
		return int32(start[i])
	}
	if j >= p.firstDense {
		return int32(start[i+1] - (len(start) - 1 - j))
	}
	if at, found := slices.BinarySearch(row[start[i]:start[i+1]], int32(j)); found {
		return int32(start[i] + at)
	}
	pair := [2]int32{int32(i), int32(j)}
	place, found := p.index[pair]
	if !found {
		if p.index == nil {
			p.index = map[[2]int32]int32{}
		}
		place = int32(len(row) + len(p.missing))
		p.index[pair], p.missing = place, append(p.missing, pair)
	}
	return place
}

// Missing returns how many pairs are not on the pattern.
func (p *Places) Missing() int { return len(p.missing) }

// Columns groups the missing pairs by the node whose column of Σ is to give them. Of a pair's nodes it takes the one that
// is in more pairs, so that a factor with few levels costs few solves however many it is crossed with.
func (p *Places) Columns() Columns {
	count := map[int32]int{}
	for _, pair := range p.missing {
		count[pair[0]]++
		count[pair[1]]++
	}
	columns := Columns{}
	for k, pair := range p.missing {
		if count[pair[1]] >= count[pair[0]] {
			pair[0], pair[1] = pair[1], pair[0]
		}
		columns[pair[0]] = append(columns[pair[0]], entry{row: pair[1], place: int32(k)})
	}
	return columns
}

// Columns lists the entries that are wanted from some columns of Σ.
type Columns map[int32][]entry

// Complete returns Σ on the pattern followed by its missing pairs. It asks stop between solves.
func (g *Gaussian) Complete(covariance []float64, columns Columns, stop func() error) ([]float64, error) {
	missing := 0
	for _, entries := range columns {
		missing += len(entries)
	}
	all, column := make([]float64, len(covariance)+missing), make([]float64, g.nodes)
	beyond := all[copy(all, covariance):]
	for node, entries := range columns {
		if err := stop(); err != nil {
			return nil, err
		}
		clear(column)
		column[node] = 1
		g.Solve(column)
		for _, e := range entries {
			beyond[e.place] = column[e.row]
		}
	}
	return all, nil
}

// NewDesign returns the Design of rows that had no part in the pattern.
func (p *Places) NewDesign(rows *sparse.CSR) *Design {
	raw := rows.RawMatrix()
	d := &Design{Rows: raw.I, nodes: raw.J, Width: raw.J - p.firstDense, Start: make([]int32, raw.I+1), columnStart: p.shape.Pattern.ColumnStart}
	d.dense = make([]float64, d.Rows*d.Width)
	size := max(len(raw.Ind)-len(d.dense), 0)
	d.Node, d.Value = make([]int32, 0, size), make([]float64, 0, size)
	for i := range d.Rows {
		for e := raw.Indptr[i]; e < raw.Indptr[i+1]; e++ {
			if node := raw.Ind[e]; node < p.firstDense {
				d.Node, d.Value = append(d.Node, int32(node)), append(d.Value, raw.Data[e])
			} else {
				d.dense[(node-p.firstDense)*d.Rows+i] = raw.Data[e]
			}
		}
		d.Start[i+1] = int32(len(d.Node))
	}
	d.allocatePairs()
	pair := d.pair[:0]
	for i := range d.Rows {
		for nodes := d.Node[d.Start[i]:d.Start[i+1]]; len(nodes) > 0; nodes = nodes[1:] {
			for _, other := range nodes {
				pair = append(pair, p.Of(int(nodes[0]), int(other)))
			}
		}
	}
	return d
}

// Entries calls visit with each node of a row that has a weight, in ascending order.
func (d *Design) Entries(row int, visit func(node int, weight float64)) {
	for e := d.Start[row]; e < d.Start[row+1]; e++ {
		visit(int(d.Node[e]), d.Value[e])
	}
	for k := range d.Width {
		if weight := d.dense[k*d.Rows+row]; weight != 0 {
			visit(d.nodes-d.Width+k, weight)
		}
	}
}
