package mesh

// none stands for no vertex, edge or triangle.
const none = -1

// frameCorners is the number of vertices of the frame, which come first.
const frameCorners = 4

// halfEdge is one side of an edge. Triangle t owns the half-edges 3t, 3t+1 and 3t+2, in anticlockwise order.
type halfEdge struct {
	from, twin int32
	winding    int32 // how much higher the boundary's winding number is on this side than on the other
	fixed      bool  // part of a boundary, and never flipped
}

type vertex struct {
	site
	out   int32    // a half-edge that starts here
	host  [2]int32 // the ends of the boundary segment on which refinement put the vertex, or none
	world Point    // the place in the user's coordinates
}

// zone says which limit a triangle's edges have.
type zone uint8

const (
	outside zone = iota // no part of the mesh
	extension
	interior
)

// triangulation is a constrained Delaunay triangulation of a square frame, which holds the domain with room to spare.
type triangulation struct {
	vertices []vertex
	edges    []halfEdge
	zones    []zone
	suspects []int32 // half-edges that may not be Delaunay
	recent   int32   // the triangle at which the next walk starts
	turn     uint32  // varies the walk, which could otherwise circle among fixed edges
}

func next(e int32) int32     { return e - e%3 + (e+1)%3 }
func previous(e int32) int32 { return e - e%3 + (e+2)%3 }

func newTriangulation() *triangulation {
	const low, high = -gridSide / 2, 3 * gridSide / 2
	t := &triangulation{zones: make([]zone, 2), edges: make([]halfEdge, 6)}
	for _, corner := range []site{{low, low}, {high, low}, {high, high}, {low, high}} {
		t.addVertex(corner, Point{})
	}
	for e, h := range [][2]int32{{0, none}, {1, none}, {2, 3}, {0, 2}, {2, none}, {3, none}} {
		t.put(int32(e), halfEdge{from: h[0], twin: h[1]})
	}
	return t
}

// reserve makes room for so many vertices. Growing the slices of a large mesh is a long step that cannot be cancelled.
func (t *triangulation) reserve(vertices int) {
	t.vertices = append(make([]vertex, 0, vertices), t.vertices...)
	t.edges = append(make([]halfEdge, 0, 6*vertices), t.edges...)
	t.zones = append(make([]zone, 0, 2*vertices), t.zones...)
}

func (t *triangulation) addVertex(s site, world Point) int32 {
	t.vertices = append(t.vertices, vertex{site: s, host: [2]int32{none, none}, world: world})
	return int32(len(t.vertices) - 1)
}

func (t *triangulation) addTriangle(z zone) int32 {
	t.edges, t.zones = append(t.edges, halfEdge{}, halfEdge{}, halfEdge{}), append(t.zones, z)
	return int32(len(t.zones) - 1)
}

// put stores a half-edge, and points its twin and its vertex at it.
func (t *triangulation) put(e int32, h halfEdge) {
	t.edges[e] = h
	t.vertices[h.from].out = e
	if h.twin != none {
		t.edges[h.twin].twin = e
	}
}

func (t *triangulation) head(e int32) int32 { return t.edges[next(e)].from }
func (t *triangulation) start(e int32) site { return t.vertices[t.edges[e].from].site }
func (t *triangulation) end(e int32) site   { return t.start(next(e)) }
func (t *triangulation) apex(e int32) site  { return t.start(previous(e)) }

// spokes yields the half-edges that start at v, which is not a corner of the frame.
func (t *triangulation) spokes(v int32) func(yield func(int32) bool) {
	return func(yield func(int32) bool) {
		first := t.vertices[v].out
		for e := first; yield(e); {
			if e = t.edges[previous(e)].twin; e == first {
				return
			}
		}
	}
}

// locate walks to a triangle that holds s.
func (t *triangulation) locate(s site) int32 {
walk:
	for {
		t.turn = t.turn*1664525 + 1013904223
		e := 3*t.recent + int32(t.turn>>16%3)
		for range 3 {
			if orient(t.start(e), t.end(e), s) < 0 {
				t.recent = t.edges[e].twin / 3
				continue walk
			}
			e = next(e)
		}
		return t.recent
	}
}

// crowding looks within radius of s, which the triangle holds, for a vertex and for a fixed edge.
func (t *triangulation) crowding(s site, triangle int32, radius float64) (neighbor int32, nearBoundary bool) {
	var space [16]int32
	// A disc that holds no vertex meets the triangles in a tree, so none is visited twice.
	for ahead := append(space[:0], 3*triangle, 3*triangle+1, 3*triangle+2); len(ahead) > 0; {
		e := ahead[len(ahead)-1]
		ahead = ahead[:len(ahead)-1]
		for _, v := range [2]int32{t.edges[e].from, t.head(e)} {
			if float64(squaredDistance(s, t.vertices[v].site)) < radius*radius {
				return v, nearBoundary
			}
		}
		if h := t.edges[e]; h.twin != none && s.point().DistanceToSegment(t.start(e).point(), t.end(e).point()) < radius {
			nearBoundary = nearBoundary || h.fixed
			ahead = append(ahead, next(h.twin), previous(h.twin))
		}
	}
	return none, nearBoundary
}

// insert joins the new vertex v to the triangle that holds it.
func (t *triangulation) insert(v, triangle int32) {
	for e := 3 * triangle; e < 3*triangle+3; e++ {
		if orient(t.start(e), t.end(e), t.vertices[v].site) == 0 {
			t.splitEdge(v, e)
			return
		}
	}
	z := t.zones[triangle]
	rim := [3]halfEdge(t.edges[3*triangle:])
	t.fan(v, rim[:], []int32{triangle, t.addTriangle(z), t.addTriangle(z)})
	t.legalize()
}

// splitEdge replaces the two triangles at e by four around the new vertex v.
func (t *triangulation) splitEdge(v, e int32) {
	whole := t.edges[e]
	f := whole.twin
	rim := []halfEdge{t.edges[next(e)], t.edges[previous(e)], t.edges[next(f)], t.edges[previous(f)]}
	triangles := []int32{e / 3, t.addTriangle(t.zones[e/3]), f / 3, t.addTriangle(t.zones[f/3])}
	t.fan(v, rim, triangles)
	if whole.fixed {
		t.fix(3*triangles[0]+2, whole.winding)
		t.fix(3*triangles[1]+1, whole.winding)
	}
	t.legalize()
}

// fan fills a closed rim with triangles around v.
func (t *triangulation) fan(v int32, rim []halfEdge, triangles []int32) {
	n := len(rim)
	for i, triangle := range triangles {
		after, before := (i+1)%n, (i+n-1)%n
		t.put(3*triangle, rim[i])
		t.put(3*triangle+1, halfEdge{from: rim[after].from, twin: 3*triangles[after] + 2})
		t.put(3*triangle+2, halfEdge{from: v, twin: 3*triangles[before] + 1})
		t.suspects = append(t.suspects, 3*triangle)
	}
	t.recent = triangles[0]
}

// fix makes an edge part of a boundary, which has the given rise in winding number to the left of e.
func (t *triangulation) fix(e, winding int32) {
	h, twin := &t.edges[e], &t.edges[t.edges[e].twin]
	h.fixed, twin.fixed = true, true
	h.winding += winding
	twin.winding -= winding
}

// release undoes fix, and returns the edge's winding.
func (t *triangulation) release(e int32) (winding int32) {
	h, twin := &t.edges[e], &t.edges[t.edges[e].twin]
	winding = h.winding
	h.fixed, twin.fixed, h.winding, twin.winding = false, false, 0, 0
	t.suspects = append(t.suspects, e)
	return winding
}

// flip replaces e by the other diagonal of its two triangles, which it returns, and suspects the four sides.
func (t *triangulation) flip(e int32) (diagonal int32) {
	f := t.edges[e].twin
	afterE, beforeE, afterF, beforeF := t.edges[next(e)], t.edges[previous(e)], t.edges[next(f)], t.edges[previous(f)]
	t.put(e, afterF)
	t.put(f, beforeF)
	t.put(next(f), afterE)
	t.put(next(e), halfEdge{from: beforeF.from, twin: previous(f)})
	t.put(previous(f), halfEdge{from: beforeE.from, twin: next(e)})
	t.suspects = append(t.suspects, e, f, previous(e), next(f))
	return next(e)
}

// legalize flips until every suspect is Delaunay or fixed (Lawson, 1977).
func (t *triangulation) legalize() {
	for len(t.suspects) > 0 {
		e := t.suspects[len(t.suspects)-1]
		t.suspects = t.suspects[:len(t.suspects)-1]
		if h := t.edges[e]; !h.fixed && h.twin != none && inCircle(t.start(e), t.end(e), t.apex(e), t.apex(h.twin)) {
			t.flip(e)
		}
	}
}
