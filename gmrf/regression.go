package gmrf

import (
	"context"
	"math"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
)

// Regression returns -P⁻¹·Coupling, which turns the fitted nodes into the mean of the new ones.
// Parts of the field that are not joined, such as replicates, share their solves.
func (c *Conditional) Regression(ctx context.Context) (*sparse.CSR, error) {
	const negligible = 1e-9
	n, byFitted := csr.Rows(c.Coupling), csr.Transpose(c.Coupling)
	part := c.parts(byFitted)
	fitted, rounds := make([][]int, n), 0 // the fitted nodes that each part touches
	for j := range csr.Rows(byFitted) {
		if nodes, _ := csr.Row(byFitted, j); len(nodes) > 0 {
			own := &fitted[part[nodes[0]]]
			*own = append(*own, j)
			rounds = max(rounds, len(*own))
		}
	}
	type weight struct {
		node  int
		value float64
	}
	rows, x := make([][]weight, n), make([]float64, n)
	for round := range rounds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		clear(x)
		for _, own := range fitted {
			if round < len(own) {
				nodes, values := csr.Row(byFitted, own[round])
				for k, i := range nodes {
					x[i] = -values[k]
				}
			}
		}
		c.Factor.Solve(x)
		for i, value := range x {
			if own := fitted[part[i]]; round < len(own) && math.Abs(value) > negligible {
				rows[i] = append(rows[i], weight{own[round], value})
			}
		}
	}
	b := csr.NewBuilder(n, csr.Width(c.Coupling), n)
	for _, row := range rows {
		for _, w := range row {
			b.Add(w.node, w.value)
		}
		b.EndRow()
	}
	return b.Matrix(), nil
}

// parts gives the same number to new nodes that are joined by their precision or through a fitted node.
func (c *Conditional) parts(byFitted *sparse.CSR) []int {
	parent := csr.Count(csr.Width(byFitted))
	root := func(i int) int {
		for ; parent[i] != i; i = parent[i] {
			parent[i] = parent[parent[i]]
		}
		return i
	}
	for j := range parent {
		for _, i := range c.pattern.Row[c.pattern.ColumnStart[j]:c.pattern.ColumnStart[j+1]] {
			parent[root(int(i))] = root(j)
		}
	}
	for j := range csr.Rows(byFitted) {
		nodes, _ := csr.Row(byFitted, j)
		for _, i := range nodes {
			parent[root(i)] = root(nodes[0])
		}
	}
	for i := range parent {
		parent[i] = root(i)
	}
	return parent
}
