package ordering

import "slices"

// ByDegree orders the vertices by ascending degree.
func ByDegree(g Graph) []int32 {
	order := make([]int32, g.Size())
	for v := range order {
		order[v] = int32(v)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return int(g.Degree(a)/8 - g.Degree(b)/8) })
	return order
}
