package mesh

import (
	"math"
	"slices"
)

// Coverage says how well a mesh serves the data on it, in lengths to compare with a field's range.
type Coverage struct {
	Edge   float64 // the median over the data of the longest edge at the nearest node
	Margin float64 // the distance from the mesh's rim that nine tenths of the data keep
}

// measure summarises the edge and the margin at the nearest nodes of the locations, of which it takes up to 500
// evenly in the order of the nodes.
func measure(locations []Location, at func(node int) Coverage) Coverage {
	if len(locations) == 0 {
		return Coverage{Margin: math.Inf(1)}
	}
	nodes := make([]int, len(locations))
	for i, l := range locations {
		nodes[i] = l.Nodes[slices.Index(l.Weights[:], slices.Max(l.Weights[:]))]
	}
	slices.Sort(nodes)
	n := min(len(nodes), 500)
	edges, margins := make([]float64, n), make([]float64, n)
	for k := range n {
		c := at(nodes[k*len(nodes)/n])
		edges[k], margins[k] = c.Edge, c.Margin
	}
	slices.Sort(edges)
	slices.Sort(margins)
	return Coverage{edges[n/2], margins[n/10]}
}

// Coverage measures the mesh at locations that it gave.
func (m *Mesh) Coverage(locations []Location) Coverage {
	rim := m.rim()
	start, corners := m.fans()
	return measure(locations, func(node int) Coverage {
		c, p := Coverage{Margin: math.Inf(1)}, m.nodes[node]
		for _, corner := range corners[start[node]:start[node+1]] {
			c.Edge = max(c.Edge, m.nodes[m.triangles[corner/3][(corner+1)%3]].minus(p).length())
		}
		for _, edge := range rim {
			c.Margin = min(c.Margin, p.DistanceToSegment(edge[0], edge[1]))
		}
		return c
	})
}

// Coverage measures the mesh at locations that it gave.
func (l *Line) Coverage(locations []Location) Coverage {
	low, high := l.Bounds()
	return measure(locations, func(node int) Coverage {
		x := l.nodes[node]
		return Coverage{max(x-l.nodes[max(node-1, 0)], l.nodes[min(node+1, len(l.nodes)-1)]-x), min(x-low, high-x)}
	})
}

// rim returns the edges that have a triangle on one side only.
func (m *Mesh) rim() (edges [][2]Point) {
	start, corners := m.fans()
	reaches := make([]int, len(m.nodes)) // 1 + the last node to which an edge was seen to lead from here
	for node := range m.nodes {
		fan := corners[start[node]:start[node+1]]
		for _, corner := range fan {
			reaches[m.triangles[corner/3][(corner+2)%3]] = node + 1
		}
		for _, corner := range fan {
			if other := m.triangles[corner/3][(corner+1)%3]; reaches[other] != node+1 {
				edges = append(edges, [2]Point{m.nodes[node], m.nodes[other]})
			}
		}
	}
	return edges
}
