package mesh

import (
	"slices"

	"github.com/james-bowman/sparse"
)

// Mass returns the diagonal of the lumped mass matrix, Cᵢᵢ = ∫ψᵢ, where ψᵢ is 1 at node i, 0 at the other nodes,
// and linear in each triangle. That is a third of the area of the triangles at the node.
func (m *Mesh) Mass() []float64 {
	mass := make([]float64, len(m.nodes))
	for t, triangle := range m.triangles {
		a, b, c := m.corners(t)
		third := b.minus(a).cross(c.minus(a)) / 6
		for _, node := range triangle {
			mass[node] += third
		}
	}
	return mass
}

// Stiffness returns the matrix Gᵢⱼ = ∫∇ψᵢ·∇ψⱼ. It is exactly symmetric, stores both triangles with sorted
// indices, and has an entry for every edge, even where that is zero.
func (m *Mesh) Stiffness() *sparse.CSC {
	n := len(m.nodes)
	start, corners := m.fans()
	columns := make([]int, 1, n+1)
	rows := make([]int, 0, 7*n)
	values := make([]float64, 0, 7*n)
	sum := make([]float64, n)
	for node := range n {
		rows = append(rows, node)
		for _, corner := range corners[start[node]:start[node+1]] {
			// With eₖ the edge opposite corner k, a triangle adds eᵢ·eⱼ / (4·area).
			a, b, c := m.corners(int(corner / 3))
			opposite := [3]Point{c.minus(b), a.minus(c), b.minus(a)}
			fourAreas := 2 * opposite[1].cross(opposite[2])
			for k, other := range m.triangles[corner/3] {
				sum[other] += opposite[k].dot(opposite[corner%3]) / fourAreas
				rows = append(rows, other)
			}
		}
		column := rows[columns[node]:]
		slices.Sort(column)
		column = slices.Compact(column)
		for _, row := range column {
			values = append(values, sum[row])
			sum[row] = 0
		}
		rows = rows[:len(values)]
		columns = append(columns, len(rows))
	}
	return sparse.NewCSC(n, n, columns, rows, values)
}
