package mesh

import (
	"context"

	"github.com/latentgo/latent/internal/fault"
)

// pollEvery is the number of small steps between two looks at a context.
const pollEvery = 1 << 12

// Location is a point's place in a mesh: a field's value there is the weighted sum of its values at the nodes.
// The weights are not negative, and sum to 1.
type Location struct {
	Nodes   [3]int
	Weights [3]float64
}

// Interpolate returns the value at the location of the field with the given values at the nodes.
func (l Location) Interpolate(values []float64) float64 {
	return l.Weights[0]*values[l.Nodes[0]] + l.Weights[1]*values[l.Nodes[1]] + l.Weights[2]*values[l.Nodes[2]]
}

// Locate returns the corners of the triangle that holds p, with p's barycentric weights, or false if p is outside
// the mesh. A point on an edge is inside, even where rounding has put it just off the edge.
func (m *Mesh) Locate(p Point) (location Location, inside bool) {
	tree := m.index()
	tree.search(p, func(t int) bool {
		a, b, c := m.corners(t)
		a, b, c = a.minus(p), b.minus(p), c.minus(p)
		areas := [3]float64{b.cross(c), c.cross(a), a.cross(b)}
		within := areas[0] >= 0 && areas[1] >= 0 && areas[2] >= 0
		if !within && (inside || beyond(areas[0], b, c, tree.tolerance) || beyond(areas[1], c, a, tree.tolerance) || beyond(areas[2], a, b, tree.tolerance)) {
			return false
		}
		u, v, w := max(areas[0], 0), max(areas[1], 0), max(areas[2], 0)
		total := u + v + w
		location, inside = Location{m.triangles[t], [3]float64{u / total, v / total, w / total}}, true
		return within
	})
	return location, inside
}

// beyond reports whether the origin is more than tolerance to the right of the edge from a to b, given a×b.
func beyond(cross float64, a, b Point, tolerance float64) bool {
	edge := b.minus(a)
	return cross < 0 && cross*cross > tolerance*tolerance*edge.dot(edge)
}

// LocateAll gives what Locate gives for each point, but faster. If points lie outside the mesh, the error names
// the first such row and the mesh's bounds.
func (m *Mesh) LocateAll(ctx context.Context, points []Point) ([]Location, error) {
	if err := checkPoints("point", points); err != nil {
		return nil, err
	}
	locations := make([]Location, len(points))
	outside := len(points)
	for step, i := range m.visitingOrder(points) {
		if step%pollEvery == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		var inside bool
		if locations[i], inside = m.Locate(points[i]); !inside {
			outside = min(outside, int(i))
		}
	}
	if outside < len(points) {
		return nil, fault.Input("mesh: the point %v in row %d is outside the mesh, whose bounds are %v: check the coordinates, or make the mesh cover it",
			points[outside], outside+1, m.bounds)
	}
	return locations, nil
}

// visitingOrder keeps successive searches in the same part of the tree, and so in the cache.
func (m *Mesh) visitingOrder(points []Point) []int32 {
	if len(points) <= 1 {
		return make([]int32, len(points))
	}
	return hilbertOrder(len(points), m.bounds, func(i int) Point { return points[i] }, nil)
}
