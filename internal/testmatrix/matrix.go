// Package testmatrix builds the sparse matrices on which the factorisation is tested and timed.
package testmatrix

import (
	"math/rand/v2"
	"slices"
)

// Matrix is the lower triangle of a symmetric positive definite matrix, by columns.
type Matrix struct {
	ColumnStart []int
	Row         []int32
	Values      []float64
}

// Size returns the number of rows.
func (m Matrix) Size() int { return len(m.ColumnStart) - 1 }

// Graph collects the places of a matrix's entries off the diagonal.
type Graph struct {
	size  int
	edges []uint64 // column<<32 | row
}

// New returns a graph of n vertices and no edges.
func New(n int) *Graph { return &Graph{size: n} }

// Link joins two vertices. Loops and repeats are harmless.
func (g *Graph) Link(i, j int) {
	g.edges = append(g.edges, uint64(min(i, j))<<32|uint64(max(i, j)))
}

func ends(edge uint64) (column, row int) { return int(edge >> 32), int(uint32(edge)) }

// WithDenseRows adds vertices that are joined to all others, as fixed effects are.
func (g *Graph) WithDenseRows(count int) *Graph {
	for range count {
		for i := range g.size {
			g.Link(i, g.size)
		}
		g.size++
	}
	return g
}

// WithLeaves gives each vertex a new neighbour, as an unstructured effect beside a field does.
func (g *Graph) WithLeaves() *Graph {
	for i := range g.size {
		g.Link(i, g.size+i)
	}
	g.size *= 2
	return g
}

// Shuffled renumbers the vertices at random.
func (g *Graph) Shuffled(rng *rand.Rand) *Graph {
	name, shuffled := rng.Perm(g.size), New(g.size)
	for _, edge := range g.edges {
		j, i := ends(edge)
		shuffled.Link(name[i], name[j])
	}
	return shuffled
}

// Matrix returns a weighted Laplacian of the graph, with a hundredth added to its diagonal. Like a
// precision matrix it has long correlations, so the factor's entries do not fade to nothing.
func (g *Graph) Matrix(rng *rand.Rand) Matrix {
	for i := range g.size {
		g.Link(i, i)
	}
	slices.Sort(g.edges)
	g.edges = slices.Compact(g.edges)
	m := Matrix{make([]int, g.size+1), make([]int32, len(g.edges)), make([]float64, len(g.edges))}
	degree := make([]float64, g.size)
	for k, edge := range g.edges {
		j, i := ends(edge)
		m.ColumnStart[j+1], m.Row[k] = k+1, int32(i)
		if i != j {
			weight := 0.5 + rng.Float64()
			m.Values[k], degree[i], degree[j] = -weight, degree[i]+weight, degree[j]+weight
		}
	}
	for j, sum := range degree {
		m.Values[m.ColumnStart[j]] = 0.01 + 1.01*sum
	}
	return m
}
