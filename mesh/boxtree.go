package mesh

// fanOut is the number of children of a box in a boxTree.
const fanOut = 4

// boxTree is a packed Hilbert R-tree of triangles (Kamel and Faloutsos, 1993). Unlike a grid of buckets, its size
// and depth do not depend on how much the triangles vary in size.
type boxTree struct {
	triangles []int32 // along the curve
	levels    [][]Box // levels[0][i] holds a run of fanOut triangles, and levels[k][i] a run of boxes of level k-1
	tolerance float64 // how far outside a triangle a point may lie through rounding
}

func newBoxTree(m *Mesh) *boxTree {
	tree := &boxTree{tolerance: m.bounds.resolution()}
	tree.triangles = hilbertOrder(len(m.triangles), m.bounds, func(t int) Point {
		a, b, c := m.corners(t)
		return Point{(a.X + b.X + c.X) / 3, (a.Y + b.Y + c.Y) / 3}
	}, nil)
	level := enclose(len(m.triangles), func(i int) Box {
		a, b, c := m.corners(int(tree.triangles[i]))
		return Box{a, a}.union(Box{b, b}).union(Box{c, c}).grown(tree.tolerance)
	})
	tree.levels = append(tree.levels, level)
	for len(level) > 1 {
		below := level
		level = enclose(len(below), func(i int) Box { return below[i] })
		tree.levels = append(tree.levels, level)
	}
	return tree
}

// enclose returns a box around each run of fanOut boxes.
func enclose(n int, child func(i int) Box) []Box {
	boxes := make([]Box, (n+fanOut-1)/fanOut)
	for i := range n {
		if i%fanOut == 0 {
			boxes[i/fanOut] = child(i)
		} else {
			boxes[i/fanOut] = boxes[i/fanOut].union(child(i))
		}
	}
	return boxes
}

// search calls visit with the triangles that may hold p, until it returns true.
func (tree *boxTree) search(p Point, visit func(triangle int) bool) {
	top := len(tree.levels) - 1
	if tree.levels[top][0].contains(p) {
		tree.descend(top, 0, p, visit)
	}
}

func (tree *boxTree) descend(level, box int, p Point, visit func(triangle int) bool) bool {
	first := box * fanOut
	if level == 0 {
		for _, t := range tree.triangles[first:min(first+fanOut, len(tree.triangles))] {
			if visit(int(t)) {
				return true
			}
		}
		return false
	}
	below := tree.levels[level-1]
	for child := first; child < min(first+fanOut, len(below)); child++ {
		if below[child].contains(p) && tree.descend(level-1, child, p, visit) {
			return true
		}
	}
	return false
}
