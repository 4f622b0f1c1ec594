package mesh

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/fault"
)

// grid maps the user's coordinates to the integers on which a mesh is built. Every decision is made on the grid,
// so the triangles do not depend on the unit of length, nor on rounding in the last digits.
type grid struct {
	box    Box
	cell   float64 // in the user's unit
	finest float64 // in cells: points nearer than this are one point
}

func newGrid(box Box) grid {
	cell := box.Side() / gridSide
	return grid{box, cell, max(256, math.Round(16*box.resolution()/cell))}
}

func (g grid) site(p Point) site {
	return siteAt(Point{(p.X - g.box.Min.X) / g.cell, (p.Y - g.box.Min.Y) / g.cell})
}

func (g grid) world(s site) Point {
	return Point{g.box.Min.X + g.cell*float64(s.x), g.box.Min.Y + g.cell*float64(s.y)}
}

// cells returns a length in cells, and no less than the finest detail.
func (g grid) cells(length float64) float64 { return max(math.Round(length/g.cell), g.finest) }

// builder is one call of Build.
type builder struct {
	*triangulation
	ctx      context.Context
	grid     grid
	maxNodes int
	steps    int
}

// poll counts a step, and returns an error if the work should stop.
func (b *builder) poll() error {
	if nodes := len(b.vertices) - frameCorners; nodes > b.maxNodes {
		return tooManyNodes(float64(nodes), b.maxNodes, "allow longer edges or a larger cutoff, or simplify the boundary")
	}
	if b.steps++; b.steps%256 == 1 {
		return b.ctx.Err()
	}
	return nil
}

// insertionOrder puts points in rounds, each four times as dense as the one before and along a Hilbert curve.
// That keeps both walks and flips few (Amenta, Choi and Rote, 2003). The order of the rows plays no part.
func (b *builder) insertionOrder(points []Point) []int32 {
	at := func(i int) Point { return b.grid.site(points[i]).point() }
	curve := hilbertOrder(len(points), Box{Max: Point{gridSide, gridSide}}, at, func(i, j int32) int {
		return cmp.Or(cmp.Compare(points[i].X, points[j].X), cmp.Compare(points[i].Y, points[j].Y))
	})
	order := append(make([]int32, 0, len(curve)), curve[:min(1, len(curve))]...)
	for stride := 1 << 30; stride > 0; stride /= 4 {
		for k := stride; k < len(curve); k += stride {
			if k/stride%4 != 0 {
				order = append(order, curve[k])
			}
		}
	}
	return order
}

// addPoints makes a node of each point that is at least cutoff from the boundary and from the nodes before it.
func (b *builder) addPoints(points []Point, cutoff float64) error {
	for _, i := range b.insertionOrder(points) {
		if err := b.poll(); err != nil {
			return err
		}
		s := b.grid.site(points[i])
		triangle := b.locate(s)
		if neighbor, nearBoundary := b.crowding(s, triangle, cutoff); neighbor == none && !nearBoundary && b.zones[triangle] != outside {
			b.insert(b.addVertex(s, points[i]), triangle)
		}
	}
	return nil
}

// mesh returns the triangles within the domain. Nodes are numbered along a Hilbert curve.
func (b *builder) mesh() (*Mesh, error) {
	used := make([]bool, len(b.vertices))
	for e, h := range b.edges {
		used[h.from] = used[h.from] || b.zones[e/3] != outside
	}
	if !slices.Contains(used, true) {
		return nil, fault.Input("mesh: the boundary encloses no area")
	}
	if err := b.ctx.Err(); err != nil {
		return nil, err
	}
	nodes, number := make([]Point, 0, len(b.vertices)), make([]int, len(b.vertices))
	for _, v := range hilbertOrder(len(b.vertices), Box{Max: Point{gridSide, gridSide}}, func(v int) Point { return b.vertices[v].point() }, nil) {
		if used[v] {
			number[v], nodes = len(nodes), append(nodes, b.vertices[v].world)
		}
	}
	if err := b.ctx.Err(); err != nil {
		return nil, err
	}
	triangles := make([][3]int, 0, len(b.zones))
	for t, z := range b.zones {
		if z != outside {
			triangles = append(triangles, [3]int{number[b.edges[3*t].from], number[b.edges[3*t+1].from], number[b.edges[3*t+2].from]})
		}
	}
	if err := b.ctx.Err(); err != nil {
		return nil, err
	}
	return assemble(nodes, triangles).checked(b.ctx)
}
