package ordering

import "math"

// The parts of a bisection: two sides with no edge between them, and the separator.
const (
	left uint8 = iota
	right
	middle
)

// weighted is a graph whose vertices and edges stand for several of a finer graph's.
type weighted struct {
	Graph
	weight     []int32
	edgeWeight []int32 // nil if every edge, and every vertex, has weight 1
	total      int32
}

// bisection assigns each vertex to a part.
type bisection struct {
	part      []uint8
	weight    [3]int32
	separator []int32 // the vertices of the middle part
}

// cost rewards a small separator and, more weakly, sides of equal weight. It is at least four
// times the separator's weight.
func cost(weight [3]int32) float64 {
	a, b := float64(weight[left]), float64(weight[right])
	if a*b == 0 {
		return math.Inf(1)
	}
	// The tenth makes balance count among empty separators too.
	return (float64(weight[middle]) + 0.1) * (a + b) * (a + b) / (a * b)
}

// oneIf turns a condition that cannot be predicted into arithmetic.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// separatorSearch holds the scratch memory for finding separators.
type separatorSearch struct {
	order   []int32 // of the latest sweep
	reached []bool
	far     int32 // the last vertex that the sweep reached in the largest component
	queue   buckets
	pull    []int32
	moves   []int32
	random  uint64

	adjacent, edgeWeight []int32 // of a coarse graph, before its size is known
	appeal               []float32
}

// intN returns a pseudo-random number below n. Each piece restarts the sequence, so the order does
// not depend on which thread took it.
func (s *separatorSearch) intN(n int) int32 {
	s.random = s.random*6364136223846793005 + 1442695040888963407
	return int32(s.random >> 32 * uint64(n) >> 32)
}

// sweep searches breadth first from some vertices, and sets b to the best bisection that it passes
// through: the finished vertices, those that wait in the queue, and the rest. On a lattice that
// finds the diagonal cuts, which are the shortest, and which coarsening hides.
func (s *separatorSearch) sweep(g *weighted, b *bisection, sources ...int32) {
	n := g.Size()
	order, reached := resized(s.order, n+1), resized(s.reached, n)
	clear(reached)
	end := copy(order, sources)
	for _, v := range sources {
		reached[v] = true
	}
	var (
		done, seen                int32
		weighed, root, component  int
		largest, bestFrom, bestTo int
	)
	b.weight = [3]int32{0, g.total, 0}
	best := cost(b.weight)
	for next := range n {
		if next == end {
			for reached[root] {
				root++
			}
			order[end], reached[root], component = int32(root), true, end
			end++
		}
		v := order[next]
		for _, u := range g.Neighbours(v) {
			order[end] = u
			end += oneIf(!reached[u])
			reached[u] = true
		}
		if next-component >= largest {
			largest, s.far = next-component, v
		}
		for ; weighed < end; weighed++ {
			seen += g.weight[order[weighed]]
		}
		done += g.weight[v]
		if weight := [3]int32{done, g.total - seen, seen - done}; min(done, g.total-seen) >= g.total/8 && 4*float64(seen-done) < best {
			if c := cost(weight); c < best {
				best, b.weight, bestFrom, bestTo = c, weight, next+1, end
			}
		}
	}
	s.order, s.reached = order[:n], reached
	b.part, b.separator = resized(b.part, n), append(b.separator[:0], order[bestFrom:bestTo]...)
	for v := range b.part {
		b.part[v] = right
	}
	for _, v := range order[:bestFrom] {
		b.part[v] = left
	}
	for _, v := range b.separator {
		b.part[v] = middle
	}
}
