package areal

import (
	"slices"

	"github.com/latentgo/latent/internal/fault"
)

// Limits on a graph, and on a file that holds one.
const (
	MaxAreas     = 5_000_000
	MaxEdges     = 50_000_000
	MaxFileBytes = 1 << 30
)

// Graph says which areas are neighbours. Areas are indexed from 0, and each has a label by which data name it.
// A Graph is immutable, and safe for concurrent use.
type Graph struct {
	labelled
	start     []int // the neighbours of area i are neighbors[start[i]:start[i+1]]
	neighbors []int
}

// NewGraph returns the graph in which neighbors[i] lists the indices of the neighbours of area i, in any order.
// Each pair must be listed from both sides. Repeats, and an area among its own neighbours, are dropped.
// If labels is nil, the areas are labelled "1", "2" and so on.
//
// NewGraph(g.Lists(), g.Labels()) is the same graph as g, so those two are all that need saving.
func NewGraph(neighbors [][]int, labels []string) (*Graph, error) {
	n := len(neighbors)
	if n == 0 {
		return nil, fault.Input("areal: the graph has no areas")
	}
	links := 0
	for _, list := range neighbors {
		links += len(list)
	}
	if err := checkSize(n, links/2); err != nil {
		return nil, err
	}
	g := &Graph{start: make([]int, 1, n+1), neighbors: make([]int, 0, links)}
	if err := g.setLabels(n, labels); err != nil {
		return nil, err
	}
	for i, list := range neighbors {
		for _, j := range list {
			if j < 0 || j >= n {
				return nil, fault.Input("areal: area %q has a neighbour of index %d, and the indices run from 0 to %d", g.labels[i], j, n-1)
			}
			if j != i {
				g.neighbors = append(g.neighbors, j)
			}
		}
		own := g.neighbors[g.start[i]:]
		slices.Sort(own)
		g.neighbors = g.neighbors[:g.start[i]+len(slices.Compact(own))]
		g.start = append(g.start, len(g.neighbors))
	}
	if err := g.checkSymmetry(); err != nil {
		return nil, err
	}
	return g, nil
}

func checkSize(areas, edges int) error {
	if areas > MaxAreas {
		return &fault.LimitError{What: "areas", Need: float64(areas), Limit: MaxAreas}
	}
	if edges > MaxEdges {
		return &fault.LimitError{What: "pairs of neighbours", Need: float64(edges), Limit: MaxEdges}
	}
	return nil
}

func (g *Graph) checkSymmetry() error {
	for i := range g.labels {
		for _, j := range g.list(i) {
			if _, mutual := slices.BinarySearch(g.list(j), i); !mutual {
				return fault.Input("areal: the graph is asymmetric: area %[1]q lists %[2]q as a neighbour, but %[2]q does not list %[1]q", g.labels[i], g.labels[j])
			}
		}
	}
	return nil
}

func (g *Graph) list(i int) []int { return g.neighbors[g.start[i]:g.start[i+1]] }

// Neighbors returns a copy of the indices of the neighbours of area i, in increasing order.
func (g *Graph) Neighbors(i int) []int { return slices.Clone(g.list(i)) }

// Lists returns the neighbours of every area, as NewGraph takes them.
func (g *Graph) Lists() [][]int {
	lists := make([][]int, g.Len())
	for i := range lists {
		lists[i] = g.Neighbors(i)
	}
	return lists
}

// Components returns the connected parts of the graph, islands included, in the order of their first areas.
// Each lists its areas in increasing order.
func (g *Graph) Components() [][]int {
	var components [][]int
	reached := make([]bool, g.Len())
	for first := range reached {
		if reached[first] {
			continue
		}
		reached[first] = true
		component := []int{first}
		for k := 0; k < len(component); k++ {
			for _, j := range g.list(component[k]) {
				if !reached[j] {
					reached[j] = true
					component = append(component, j)
				}
			}
		}
		slices.Sort(component)
		components = append(components, component)
	}
	return components
}

// Islands returns the areas that have no neighbour, in increasing order.
func (g *Graph) Islands() []int {
	var islands []int
	for i := range g.labels {
		if len(g.list(i)) == 0 {
			islands = append(islands, i)
		}
	}
	return islands
}
