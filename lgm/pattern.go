package lgm

import (
	"context"
	"fmt"
	"slices"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/mesh"
)

// PatternRows returns the rows of a log-Gaussian Cox process, for events that were seen in a window which the mesh covers.
// The points are the events, and then those over which the intensity is integrated (Simpson and others, 2016).
// Give them to a Matérn term on the mesh, and evaluate any covariates at them.
func PatternRows(ctx context.Context, m *mesh.Mesh, window mesh.Region, events []mesh.Point) (pattern likelihood.PointPattern, points []mesh.Point, err error) {
	if m == nil {
		return pattern, nil, fault.Input("lgm: a point pattern needs a mesh")
	}
	fine, edges, err := subdivide(m)
	if err != nil {
		return pattern, nil, fmt.Errorf("lgm: the pattern's mesh: %w", err)
	}
	weights, err := fine.Weights(ctx, window)
	if err != nil {
		return pattern, nil, fmt.Errorf("lgm: the pattern's window: %w", err)
	}
	locations, err := fine.LocateAll(ctx, events)
	if err != nil {
		return pattern, nil, fmt.Errorf("lgm: the pattern's events: %w", err)
	}
	for row, l := range locations {
		for k, node := range l.Nodes {
			if l.Weights[k] > 1e-6 && weights[node] == 0 {
				return pattern, nil, fault.Input("lgm: the event %v in row %d is outside the pattern's window", events[row], row+1)
			}
		}
	}
	// A sum over the nodes would overrate the integral of a rough field, and so favour long ranges. Each node hands
	// its weight to the midpoints around it, which gives the rule that is exact for quadratics.
	midpoints, around := fine.Nodes()[m.Len():], make([]float64, m.Len())
	for e, edge := range edges {
		around[edge[0]] += weights[m.Len()+e]
		around[edge[1]] += weights[m.Len()+e]
	}
	points, pattern.Weight = slices.Clone(events), make([]float64, len(events))
	for e, edge := range edges {
		if own := weights[m.Len()+e]; own > 0 {
			points = append(points, midpoints[e])
			pattern.Weight = append(pattern.Weight, own*(1+weights[edge[0]]/around[edge[0]]+weights[edge[1]]/around[edge[1]]))
		}
	}
	return pattern, points, nil
}

// subdivide cuts each triangle into four. The new nodes follow the old, and are the midpoints of the edges that it returns.
func subdivide(m *mesh.Mesh) (fine *mesh.Mesh, edges [][2]int, err error) {
	nodes, midpoints := m.Nodes(), map[[2]int]int{}
	midpoint := func(i, j int) int {
		edge := [2]int{min(i, j), max(i, j)}
		if _, ok := midpoints[edge]; !ok {
			midpoints[edge], edges = len(nodes), append(edges, edge)
			nodes = append(nodes, mesh.Point{X: (nodes[i].X + nodes[j].X) / 2, Y: (nodes[i].Y + nodes[j].Y) / 2})
		}
		return midpoints[edge]
	}
	var triangles [][3]int
	for _, t := range m.Triangles() {
		a, b, c := midpoint(t[1], t[2]), midpoint(t[2], t[0]), midpoint(t[0], t[1])
		triangles = append(triangles, [3]int{t[0], c, b}, [3]int{t[1], a, c}, [3]int{t[2], b, a}, [3]int{a, b, c})
	}
	fine, err = mesh.New(nodes, triangles)
	return fine, edges, err
}
