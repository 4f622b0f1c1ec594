package gmrf

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
)

// icar is the scaled structure matrix of a graph. Each connected part has its own scale, and an island has unit
// variance (Freni-Sterrantino, Ventrucci and Rue, 2018).
type icar struct {
	matrix *sparse.CSR // the upper triangle
	parts  [][]int     // the connected parts other than islands, the largest first
	logDet float64
	trace  float64 // of the pseudo-inverse
}

func (c *icar) rank() int { return csr.Rows(c.matrix) - len(c.parts) }

// laplacian returns the upper triangle of the graph's Laplacian.
func laplacian(g *areal.Graph) (*sparse.CSR, error) {
	if g == nil || g.Len() == 0 {
		return nil, fault.Input("it needs a Graph of neighbours")
	}
	b := csr.NewBuilder(g.Len(), g.Len(), 4*g.Len())
	for i, neighbors := range g.Lists() {
		b.Add(i, float64(len(neighbors)))
		for _, j := range neighbors {
			if j > i {
				b.Add(j, -1)
			}
		}
		b.EndRow()
	}
	return b.Matrix(), nil
}

// newICAR needs one factorisation. With 1 added to one diagonal entry of a part of m areas, the Laplacian has the
// determinant 1/m times its pseudo-determinant, and an inverse S that centring turns into the pseudo-inverse.
func newICAR(ctx context.Context, g *areal.Graph, room allowance) (*icar, error) {
	matrix, err := laplacian(g)
	if err != nil {
		return nil, err
	}
	pattern, components := unionPattern(matrix), g.Components()
	values := valuesOn(pattern, matrix)
	for _, part := range components {
		values[pattern.ColumnStart[part[0]]]++
	}
	factor, err := room.factorizeOnce(ctx, pattern, values)
	if err != nil {
		return nil, err
	}
	c := &icar{logDet: factor.LogDet()}
	rowSums := ones(g.Len())
	factor.Solve(rowSums)
	if err := factor.SelectedInverse(ctx, values); err != nil {
		return nil, err
	}
	scales := make([]float64, g.Len())
	islands := make([]float64, g.Len())
	for _, part := range components {
		if len(part) == 1 {
			islands[part[0]] = 1
			c.trace++
			continue
		}
		m, total, trace := float64(len(part)), 0.0, 0.0
		for _, i := range part {
			total += rowSums[i]
		}
		variances := make([]float64, len(part))
		for k, i := range part {
			variances[k] = values[pattern.ColumnStart[i]] - 2*rowSums[i]/m + total/(m*m)
			trace += variances[k]
		}
		logScale := sumOfLogs(variances) / m
		scale := math.Exp(logScale)
		for _, i := range part {
			scales[i] = scale
		}
		c.parts, c.logDet, c.trace = append(c.parts, part), c.logDet+math.Log(m)+(m-1)*logScale, c.trace+trace/scale
	}
	slices.SortStableFunc(c.parts, func(a, b []int) int { return len(b) - len(a) })
	b := csr.NewBuilder(g.Len(), g.Len(), len(values))
	for i, scale := range scales {
		b.AddRow(matrix, i, 0, scale)
		b.Add(i, islands[i])
		b.EndRow()
	}
	c.matrix = b.Matrix()
	return c, nil
}

// constrain makes each part sum to zero, in a structure whose first nodes are the areas.
// Where there are too many parts, all but the largest few move to a basis that needs no constraints.
func (c *icar) constrain(ctx context.Context, s *Structure) (*Structure, error) {
	if len(c.parts) == 0 {
		return s, nil
	}
	sums := func(parts [][]int) *sparse.CSR {
		b := csr.NewBuilder(len(parts), s.Nodes(), 0)
		for _, part := range parts {
			for _, i := range part {
				b.Add(i, 1)
			}
			b.EndRow()
		}
		return b.Matrix()
	}
	kept := len(c.parts)
	var basis *sparse.CSR
	reduced := s
	if kept > maxConstraints {
		kept = maxConstraints / 5
		var err error
		if basis, err = nullBasis(s.Pattern, sums(c.parts[kept:])); err != nil {
			return nil, err
		}
		if reduced, err = s.onBasis(ctx, basis); err != nil {
			return nil, err
		}
	}
	reduced.Constraints = csr.Mul(sums(c.parts[:kept]), basis)
	for k := range kept {
		nodes, _ := csr.Row(reduced.Constraints, k)
		reduced.Pins = append(reduced.Pins, nodes[len(nodes)/2])
	}
	return reduced, nil
}

// onGraph gives a structure whose values are a graph's areas its name, labels and notes.
func onGraph(s *Structure, kind string, g *areal.Graph, islandsAre string) {
	areas := levels{n: g.Len(), label: g.Label, find: g.Index}
	s.Name, s.Label = fmt.Sprintf("%s on %d areas", kind, g.Len()), g.Label
	s.Locate = func(_ context.Context, at Locations) (*sparse.CSR, error) {
		return areas.locateOr(at, "area %q in row %d is not in the graph, which has %d areas")
	}
	s.Notes = func([]float64) []string {
		islands := g.Islands()
		if len(islands) == 0 {
			return nil
		}
		var labels []string
		for _, i := range islands[:min(len(islands), 20)] {
			labels = append(labels, g.Label(i))
		}
		if rest := len(islands) - len(labels); rest > 0 {
			labels = append(labels, fmt.Sprintf("and %d more", rest))
		}
		return []string{fmt.Sprintf("areas without a neighbour are %s: %s", islandsAre, strings.Join(labels, ", "))}
	}
	s.describe = func() Description { return Description{Kind: kind, Labels: g.Labels(), Neighbors: g.Lists()} }
}
