package system

import (
	"context"
	"math"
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
func (p *Places) Columns() (columns Columns) {
	count, index := map[int32]int{}, map[int32]int{}
	for _, pair := range p.missing {
		count[pair[0]]++
		count[pair[1]]++
	}
	for k, pair := range p.missing {
		if count[pair[1]] >= count[pair[0]] {
			pair[0], pair[1] = pair[1], pair[0]
		}
		at, found := index[pair[0]]
		if !found {
			at, index[pair[0]], columns = len(columns), len(columns), append(columns, column{node: pair[0]})
		}
		columns[at].entries = append(columns[at].entries, entry{row: pair[1], place: int32(k)})
	}
	return columns
}

// Columns lists the entries that are wanted from some columns of Σ.
type Columns []column

type column struct {
	node    int32
	entries []entry
}

// Complete returns Σ on the pattern followed by its missing pairs. It writes those past the end of covariance if that has room.
func (g *Gaussian) Complete(ctx context.Context, covariance []float64, columns Columns) ([]float64, error) {
	const few, batch = 3, 24 // entries that are quicker alone than by a solve, and solves that share a pass over the factor
	known, missing := len(covariance), 0
	for _, c := range columns {
		missing += len(c.entries)
	}
	covariance = slices.Grow(covariance, missing)[:known+missing]
	var (
		waiting Columns
		room    []float64
	)
	for k, c := range columns {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if len(c.entries) > few {
			waiting = append(waiting, c)
		} else {
			for _, e := range c.entries {
				covariance[known+int(e.place)] = g.pairCovariance(c.node, e.row, covariance)
			}
		}
		if len(waiting) == batch || len(waiting) > 0 && k == len(columns)-1 {
			room = slices.Grow(room[:0], len(waiting)*g.nodes)[:len(waiting)*g.nodes]
			g.solveColumns(waiting, room, covariance[known:])
			waiting = waiting[:0]
		}
	}
	return covariance, nil
}

// lowRank returns what the constraints and pins add to an entry of Σ.
func (g *Gaussian) lowRank(i, j int32) (sum float64) {
	for a := range g.scales {
		sum += g.sign(a) * g.vector(a)[i] * g.vector(a)[j]
	}
	return sum
}

func (g *Gaussian) solveColumns(columns Columns, room, out []float64) {
	clear(room)
	for k, c := range columns {
		room[k*g.nodes+int(c.node)] = 1
	}
	g.factor.SolveMany(room, len(columns))
	for k, c := range columns {
		for _, e := range c.entries {
			out[e.place] = room[k*g.nodes+int(e.row)] + g.lowRank(c.node, e.row)
		}
	}
}

// pairCovariance takes a covariance from the variance of the two nodes' sum in standard units.
func (g *Gaussian) pairCovariance(i, j int32, covariance []float64) float64 {
	start := g.shape.Pattern.ColumnStart
	first, second := covariance[start[i]]-g.lowRank(i, i), covariance[start[j]]-g.lowRank(j, j)
	a, b := math.Sqrt(first), math.Sqrt(second)
	return (g.factor.QuadraticForm([]int32{i, j}, []float64{1 / a, 1 / b})/2-1)*a*b + g.lowRank(i, j)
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
