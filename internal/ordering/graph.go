// Package ordering finds elimination orders that keep a sparse Cholesky factor sparse.
//
// An order lists the vertices of the matrix's graph from the first eliminated to the last.
// Every function is deterministic, on any number of threads.
package ordering

import "context"

// Graph is an undirected graph without loops. Each edge is stored at both of its ends.
type Graph struct {
	Start    []int32 // the neighbours of v are Adjacent[Start[v]:Start[v+1]]
	Adjacent []int32
}

// Size returns the number of vertices.
func (g Graph) Size() int { return len(g.Start) - 1 }

// Neighbours returns the vertices adjacent to v.
func (g Graph) Neighbours(v int32) []int32 { return g.Adjacent[g.Start[v]:g.Start[v+1]] }

// Degree returns the number of neighbours of v.
func (g Graph) Degree(v int32) int32 { return g.Start[v+1] - g.Start[v] }

// FromLower returns the graph of a lower triangle stored by columns, each led by its diagonal.
func FromLower(columnStart []int, row []int32) Graph {
	n := len(columnStart) - 1
	// Counts are kept two places ahead, so that filling the lists leaves the starts in place.
	start := make([]int32, n+2)
	for j := range n {
		below := row[columnStart[j]+1 : columnStart[j+1]]
		start[j+2] += int32(len(below))
		for _, i := range below {
			start[i+2]++
		}
	}
	for v := range n {
		start[v+2] += start[v+1]
	}
	adjacent := make([]int32, start[n+1])
	for j := range n {
		for _, i := range row[columnStart[j]+1 : columnStart[j+1]] {
			adjacent[start[j+1]] = i
			start[j+1]++
			adjacent[start[i+1]] = int32(j)
			start[i+1]++
		}
	}
	return Graph{start[:n+1], adjacent}
}

// interrupted looks at the context on one step in many of a long loop. The loop then leaves its
// work unfinished, and its caller reports the context's error.
func interrupted(ctx context.Context, step int) bool {
	const period = 1 << 14
	return step&(period-1) == period-1 && ctx.Err() != nil
}

// filled returns n copies of a value.
func filled(n int, value int32) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = value
	}
	return values
}

// resized returns a slice of length n with unspecified values, in the same memory if it is enough.
func resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
