package mesh

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/latentgo/latent/internal/fault"
)

// MaxNodes is the largest number of nodes in a mesh.
const MaxNodes = 4_000_000

// Mesh is a triangulation of a part of the plane. It is immutable, and safe for concurrent use.
type Mesh struct {
	nodes     []Point
	triangles [][3]int // each anticlockwise
	bounds    Box
	index     func() *boxTree // built on first use
}

// New returns the mesh with the given nodes and triangles, which it copies. A triangle is three indices of
// nodes, from 0, in either direction. Every node must be a corner of some triangle.
//
// New(m.Nodes(), m.Triangles()) is the same mesh as m, so those two are all that need saving.
func New(nodes []Point, triangles [][3]int) (*Mesh, error) {
	if len(nodes) > MaxNodes {
		return nil, tooManyNodes(float64(len(nodes)), MaxNodes, "use a coarser mesh")
	}
	if len(triangles) == 0 {
		return nil, fault.Input("mesh: there are no triangles")
	}
	if len(triangles) > 2*len(nodes) {
		return nil, fault.Input("mesh: %d triangles cannot lie on %d nodes without overlapping", len(triangles), len(nodes))
	}
	if err := checkPoints("node", nodes); err != nil {
		return nil, err
	}
	return assemble(slices.Clone(nodes), slices.Clone(triangles)).checked(context.Background())
}

func (m *Mesh) checked(ctx context.Context) (*Mesh, error) {
	if err := cmp.Or(m.orientTriangles(), ctx.Err()); err != nil {
		return nil, err
	}
	if err := m.checkFans(ctx); err != nil {
		return nil, err
	}
	return m, nil
}

func assemble(nodes []Point, triangles [][3]int) *Mesh {
	m := &Mesh{nodes: nodes, triangles: triangles, bounds: BoundsOf(nodes)}
	m.index = sync.OnceValue(func() *boxTree { return newBoxTree(m) })
	return m
}

func tooManyNodes(need float64, limit int, mend string) error {
	return &fault.LimitError{What: "mesh nodes", Need: need, Limit: float64(limit), Mend: mend}
}

// orientTriangles turns every triangle anticlockwise, and refuses those without an area.
func (m *Mesh) orientTriangles() error {
	for t, corners := range m.triangles {
		for _, node := range corners {
			if node < 0 || node >= len(m.nodes) {
				return fault.Input("mesh: the triangle in row %d names node %d, counting from 1, and there are %d nodes", t+1, node+1, len(m.nodes))
			}
		}
		a, b, c := m.corners(t)
		u, v := b.minus(a), c.minus(a)
		if !(math.Abs(u.cross(v)) > 1e-13*max(u.dot(u), v.dot(v))) {
			return fault.Input("mesh: the triangle in row %d has no area: its corners %v, %v and %v lie on a line", t+1, a, b, c)
		}
		if u.cross(v) < 0 {
			m.triangles[t] = [3]int{corners[0], corners[2], corners[1]}
		}
	}
	return nil
}

// checkFans refuses nodes in no triangle, and two triangles on the same side of an edge.
func (m *Mesh) checkFans(ctx context.Context) error {
	start, corners := m.fans()
	lastSeen := make([]int32, len(m.nodes)) // 1 + the place in corners of the last edge that ended here
	for node := range m.nodes {
		if node%pollEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if start[node] == start[node+1] {
			return fault.Input("mesh: the node in row %d is in no triangle: remove it", node+1)
		}
		for k := start[node]; k < start[node+1]; k++ {
			t := corners[k] / 3
			next := m.triangles[t][(corners[k]+1)%3]
			if earlier := lastSeen[next] - 1; earlier >= start[node] {
				return fault.Input("mesh: the triangles in rows %d and %d overlap", corners[earlier]/3+1, t+1)
			}
			lastSeen[next] = k + 1
		}
	}
	return nil
}

// fans lists the corners at each node: corners[start[i]:start[i+1]] holds 3t+k where corner k of triangle t is i.
func (m *Mesh) fans() (start, corners []int32) {
	start = make([]int32, len(m.nodes)+2)
	for _, triangle := range m.triangles {
		for _, node := range triangle {
			start[node+2]++
		}
	}
	for i := 1; i < len(start); i++ {
		start[i] += start[i-1]
	}
	corners = make([]int32, 3*len(m.triangles))
	for t, triangle := range m.triangles {
		for k, node := range triangle {
			corners[start[node+1]] = int32(3*t + k)
			start[node+1]++
		}
	}
	return start[:len(m.nodes)+1], corners
}

func (m *Mesh) corners(t int) (a, b, c Point) {
	triangle := &m.triangles[t]
	return m.nodes[triangle[0]], m.nodes[triangle[1]], m.nodes[triangle[2]]
}

// Len returns the number of nodes.
func (m *Mesh) Len() int { return len(m.nodes) }

// Nodes returns a copy of the nodes.
func (m *Mesh) Nodes() []Point { return slices.Clone(m.nodes) }

// Triangles returns a copy of the triangles, each as three indices of nodes in anticlockwise order.
func (m *Mesh) Triangles() [][3]int { return slices.Clone(m.triangles) }

// Bounds returns the smallest box that holds the mesh.
func (m *Mesh) Bounds() Box { return m.bounds }
