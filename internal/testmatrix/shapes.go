package testmatrix

import (
	"math"
	"math/rand/v2"
)

// Band joins each of n vertices to the next few, as an autoregression of that order does.
func Band(n, order int) *Graph {
	g := New(n)
	for i := range n {
		for j := max(0, i-order); j < i; j++ {
			g.Link(i, j)
		}
	}
	return g
}

// Lattice joins the nodes of a box that are at most reach steps apart. In a plane, a reach of 1 is
// the 5-point stencil and 2 the 13-point one.
func Lattice(nx, ny, nz, reach int) *Graph {
	g := New(nx * ny * nz)
	for i := range g.size {
		x, y, z := i%nx, i/nx%ny, i/(nx*ny)
		for dz := 0; dz <= min(reach, nz-1-z); dz++ {
			for dy := max(dz-reach, -y); dy <= min(reach-dz, ny-1-y); dy++ {
				left := reach - dz - max(dy, -dy)
				for dx := max(-left, -x); dx <= min(left, nx-1-x); dx++ {
					if j := i + dx + nx*(dy+ny*dz); j > i {
						g.Link(i, j)
					}
				}
			}
		}
	}
	return g
}

// Crossed links each of many levels of one factor to some of the few levels of another.
func Crossed(many, few, links int, rng *rand.Rand) *Graph {
	g := New(many + few)
	for i := range many {
		for range links {
			g.Link(i, many+rng.IntN(few))
		}
	}
	return g
}

// Random has n vertices and at most so many edges, placed uniformly.
func Random(n, edges int, rng *rand.Rand) *Graph {
	g := New(n)
	for range edges {
		g.Link(rng.IntN(n), rng.IntN(n))
	}
	return g
}

// Triangulation is the Delaunay triangulation of n random points in a disc, which are denser
// towards its centre and numbered in no order.
func Triangulation(n int, rng *rand.Rand) *Graph {
	points := []point{{-100, -100}, {100, -100}, {0, 100}}
	for range n {
		radius, angle := math.Pow(rng.Float64(), 0.75), 2*math.Pi*rng.Float64()
		points = append(points, point{radius * math.Cos(angle), radius * math.Sin(angle)})
	}
	// Each directed edge knows the third corner of the triangle on its left.
	apex := map[[2]int]int{{0, 1}: 2, {1, 2}: 0, {2, 0}: 1}
	var dig func(p, a, b int)
	dig = func(p, a, b int) {
		if c, ok := apex[[2]int{b, a}]; ok && inCircle(points[b], points[a], points[c], points[p]) {
			delete(apex, [2]int{b, a})
			delete(apex, [2]int{a, b})
			dig(p, a, c)
			dig(p, c, b)
			return
		}
		apex[[2]int{a, b}], apex[[2]int{b, p}], apex[[2]int{p, a}] = p, a, b
	}
	for p := 3; p < len(points); p++ {
		a, b := 0, 1
		for {
			c := apex[[2]int{a, b}]
			if !turnsLeft(points[b], points[c], points[p]) {
				a = c
			} else if !turnsLeft(points[c], points[a], points[p]) {
				b = c
			} else {
				dig(p, a, b)
				dig(p, b, c)
				dig(p, c, a)
				break
			}
		}
	}
	g := New(n)
	for edge := range apex {
		if 3 <= edge[0] && edge[0] < edge[1] {
			g.Link(edge[0]-3, edge[1]-3)
		}
	}
	return g
}

type point struct{ x, y float64 }

func cross(a, b, c point) float64 { return (b.x-a.x)*(c.y-a.y) - (b.y-a.y)*(c.x-a.x) }

func turnsLeft(a, b, c point) bool { return cross(a, b, c) >= 0 }

func inCircle(a, b, c, p point) bool {
	lift := func(q point) float64 { return (q.x-p.x)*(q.x-p.x) + (q.y-p.y)*(q.y-p.y) }
	return lift(a)*cross(p, b, c)+lift(b)*cross(p, c, a)+lift(c)*cross(p, a, b) > 0
}

// Squared joins the vertices that are at most two steps apart, as a Matérn field on a mesh does.
func (g *Graph) Squared() *Graph {
	near, squared := make([][]int, g.size), New(g.size)
	for _, edge := range g.edges {
		j, i := ends(edge)
		near[i], near[j] = append(near[i], j), append(near[j], i)
	}
	for v, around := range near {
		for k, i := range around {
			squared.Link(v, i)
			for _, j := range around[:k] {
				squared.Link(i, j)
			}
		}
	}
	return squared
}

// InTime returns the graph of the Kronecker product with an AR(1) of so many steps.
func (g *Graph) InTime(steps int) *Graph {
	product := New(g.size * steps)
	for t := range steps {
		for s := max(t-1, 0); s <= t; s++ {
			for i := range g.size {
				product.Link(t*g.size+i, s*g.size+i)
			}
			for _, edge := range g.edges {
				j, i := ends(edge)
				product.Link(t*g.size+i, s*g.size+j)
				product.Link(t*g.size+j, s*g.size+i)
			}
		}
	}
	return product
}
