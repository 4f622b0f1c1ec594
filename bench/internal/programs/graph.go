package programs

import (
	"bufio"
	"fmt"
	"io"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// graph is a connected graph, with nodes from 1. Stan's data are prepared without the library under
// test, so that the two posteriors check each other.
type graph struct {
	nodes    int
	from, to []int
}

// readGraph reads the number of nodes, and for each its number, its degree and its neighbours.
func readGraph(r io.Reader) (g graph, err error) {
	text := bufio.NewReader(r)
	next := func() (n int) {
		if err == nil {
			_, err = fmt.Fscan(text, &n)
		}
		return n
	}
	g.nodes = next()
	for range g.nodes {
		node := next()
		for range next() {
			if neighbour := next(); neighbour > node {
				g.from, g.to = append(g.from, node), append(g.to, neighbour)
			}
		}
	}
	return g, err
}

// typicalVariance is the geometric mean of the diagonal of the Laplacian's pseudo-inverse,
// L⁺ = (L + 11ᵀ/n)⁻¹ - 11ᵀ/n.
func (g graph) typicalVariance() (float64, error) {
	share := 1 / float64(g.nodes)
	a := mat.NewDense(g.nodes, g.nodes, nil)
	a.Apply(func(_, _ int, _ float64) float64 { return share }, a)
	for k := range g.from {
		for _, ends := range [][2]int{{g.from[k] - 1, g.to[k] - 1}, {g.to[k] - 1, g.from[k] - 1}} {
			i, j := ends[0], ends[1]
			a.Set(i, i, a.At(i, i)+1)
			a.Set(i, j, a.At(i, j)-1)
		}
	}
	if err := a.Inverse(a); err != nil {
		return 0, err
	}
	variances := make([]float64, g.nodes)
	for i := range variances {
		variances[i] = a.At(i, i) - share
	}
	return stat.GeometricMean(variances, nil), nil
}
