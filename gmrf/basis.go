package gmrf

import (
	"cmp"
	"math"
	"slices"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
)

// MaxOverlapping is the largest number of a field's constraints, its own included, if any two of them share a node.
const MaxOverlapping = 50

// nullBasis returns a sparse, well-conditioned matrix whose columns span the vectors that meet the constraints.
// Its first columns are the nodes that no constraint touches. The others join nodes that are near in the pattern.
func nullBasis(pattern cholesky.Pattern, constraints *sparse.CSR) (*sparse.CSR, error) {
	n := csr.Width(constraints)
	uses := make([]int, n)
	for _, j := range constraints.RawMatrix().Ind {
		uses[j]++
	}
	vectors := csr.NewBuilder(n, n, 4*n)
	var touched []int
	for j, count := range uses {
		if count > 0 {
			touched = append(touched, j)
			continue
		}
		vectors.Add(j, 1)
		vectors.EndRow()
	}
	visited := depthFirst(pattern)
	byVisit := func(i, j int) int { return cmp.Compare(visited[i], visited[j]) }
	if slices.Max(uses) > 1 {
		if k := csr.Rows(constraints); k > MaxOverlapping {
			return nil, &fault.LimitError{What: "overlapping constraints", Need: float64(k), Limit: MaxOverlapping, Mend: "a group or replicate repeats a field's constraints at no cost"}
		}
		slices.SortFunc(touched, byVisit)
		addWavelets(vectors, unitColumns(constraints), touched)
		return csr.Transpose(vectors.Matrix()), nil
	}
	weights := make([]float64, n)
	for k := range csr.Rows(constraints) {
		nodes, values := csr.Row(constraints, k)
		for l, j := range nodes {
			weights[j] = values[l]
		}
		addDifferences(vectors, weights, slices.SortedFunc(slices.Values(nodes), byVisit))
	}
	return csr.Transpose(vectors.Matrix()), nil
}

// depthFirst returns when a depth-first search reaches each node. Successive nodes are then mostly neighbours.
func depthFirst(pattern cholesky.Pattern) []int {
	graph := mirror(pattern)
	visited := make([]int, len(graph.start)-1)
	var stack []int32
	clock := 0
	for root := range visited {
		for stack = append(stack, int32(root)); len(stack) > 0; {
			j := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; visited[j] > 0 {
				continue
			}
			clock++
			visited[j] = clock
			for _, i := range slices.Backward(graph.row[graph.start[j]:graph.start[j+1]]) {
				if visited[i] == 0 {
					stack = append(stack, i)
				}
			}
		}
	}
	return visited
}

// run is a stretch of a constraint's nodes, with the length of its weights there.
type run struct {
	first, end int
	length     float64
}

// addDifferences adds a basis for one constraint: the weighted differences of successive nodes. One long chain of
// those would raise the condition number by the square of its length, so chains are short, and are joined in turn by
// the differences of their means.
func addDifferences(vectors *csr.Builder, weights []float64, nodes []int) {
	const longestChain = 32
	runs := make([]run, len(nodes))
	for k, j := range nodes {
		runs[k] = run{k, k + 1, math.Abs(weights[j])}
	}
	add := func(r run, scale float64) {
		for _, j := range nodes[r.first:r.end] {
			vectors.Add(j, scale*weights[j]/r.length)
		}
	}
	for len(runs) > 1 {
		joined := make([]run, (len(runs)+longestChain-1)/longestChain)
		for c := range joined {
			chain := runs[c*len(runs)/len(joined) : (c+1)*len(runs)/len(joined)]
			// A chain through a slight weight would be nearly singular, so such a run only hangs from it.
			slight := slices.MaxFunc(chain, func(a, b run) int { return cmp.Compare(a.length, b.length) }).length / 10
			anchor := chain[slices.IndexFunc(chain, func(r run) bool { return r.length >= slight })]
			joined[c] = run{first: chain[0].first, end: chain[len(chain)-1].end}
			for _, r := range chain {
				if joined[c].length = math.Hypot(joined[c].length, r.length); r == anchor {
					continue
				}
				both := math.Hypot(anchor.length, r.length)
				add(anchor, r.length/both)
				add(r, -anchor.length/both)
				if vectors.EndRow(); r.length >= slight {
					anchor = r
				}
			}
		}
		runs = joined
	}
}

// unitColumns returns the constraints as dense columns of length 1.
func unitColumns(constraints *sparse.CSR) *mat.Dense {
	columns := mat.NewDense(csr.Width(constraints), csr.Rows(constraints), nil)
	for k := range csr.Rows(constraints) {
		nodes, values := csr.Row(constraints, k)
		length := floats.Norm(values, 2)
		for l, j := range nodes {
			columns.Set(j, k, values[l]/length)
		}
	}
	return columns
}

// addWavelets adds an orthonormal basis for constraints that overlap or depend on each other (Alpert, 1993). Each half of
// the nodes adds the vectors within it, and passes up the few directions that the constraints still see: as rows over its
// nodes, and as their products with the constraints.
func addWavelets(vectors *csr.Builder, constraints *mat.Dense, nodes []int) (directions [][]float64, seen []float64) {
	if len(nodes) == 1 {
		return [][]float64{{1}}, slices.Clone(constraints.RawRowView(nodes[0]))
	}
	half := len(nodes) / 2
	left, leftSeen := addWavelets(vectors, constraints, nodes[:half])
	right, rightSeen := addWavelets(vectors, constraints, nodes[half:])
	if len(left)+len(right) == 0 {
		return nil, nil
	}
	_, k := constraints.Dims()
	products := mat.NewDense(len(left)+len(right), k, append(leftSeen, rightSeen...))
	var svd mat.SVD
	var rotation, rotated mat.Dense
	svd.Factorize(products, mat.SVDFullU)
	svd.UTo(&rotation)
	rotated.Mul(rotation.T(), products)
	singular := svd.Values(nil)
	for c := range len(left) + len(right) {
		direction := make([]float64, len(nodes))
		for l, part := range left {
			floats.AddScaled(direction[:half], rotation.At(l, c), part)
		}
		for r, part := range right {
			floats.AddScaled(direction[half:], rotation.At(len(left)+r, c), part)
		}
		if c < len(singular) && singular[c] > 1e-12 {
			directions, seen = append(directions, direction), append(seen, rotated.RawRowView(c)...)
			continue
		}
		for l, j := range nodes {
			vectors.Add(j, direction[l])
		}
		vectors.EndRow()
	}
	return directions, seen
}
