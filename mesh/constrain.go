package mesh

import (
	"slices"

	"github.com/latentgo/latent/internal/fault"
)

// segment is a piece of boundary that is to become a chain of fixed edges.
type segment struct {
	from, to int32
	winding  int32
	snap     float64 // the chain goes through vertices that are this near
}

// outerWinding marks the ring around the extension. No stack of a user's rings reaches half of it.
const outerWinding = 1 << 28

// place returns a vertex within radius of p, which is new if there was none.
func (b *builder) place(p Point, radius float64) int32 {
	s := b.grid.site(p)
	triangle := b.locate(s)
	v, _ := b.crowding(s, triangle, radius)
	if v == none {
		v = b.addVertex(s, p)
		b.insert(v, triangle)
	}
	return v
}

// placeRings inserts the rings' corners, merging those within snap, and returns the segments between them.
func (b *builder) placeRings(rings [][]Point, winding int32, snap float64) ([]segment, error) {
	corners := slices.Concat(rings...)
	placed := make([]int32, len(corners))
	for _, i := range b.insertionOrder(corners) {
		if err := b.poll(); err != nil {
			return nil, err
		}
		placed[i] = b.place(corners[i], snap)
	}
	var segments []segment
	for _, ring := range rings {
		for i := range ring {
			segments = append(segments, segment{placed[i], placed[(i+1)%len(ring)], winding, snap})
		}
		placed = placed[len(ring):]
	}
	return segments, nil
}

// constrain makes the segments edges of the triangulation. Where two cross, both are cut.
func (b *builder) constrain(pending []segment) error {
	for budget := 100_000 + 100*len(pending); len(pending) > 0; budget-- {
		if budget == 0 {
			return fault.Input("mesh: the boundary crosses itself too often: check the order of its points")
		}
		if err := b.poll(); err != nil {
			return err
		}
		s := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if s.from == s.to {
			continue
		}
		switch crossed, via := b.trace(s); {
		case via != none:
			pending = append(pending, s.through(via)...)
		case len(crossed) > 0 && b.edges[crossed[len(crossed)-1]].fixed:
			pending = append(pending, b.cut(s, crossed[len(crossed)-1])...)
		default:
			if err := b.clear(s, crossed); err != nil {
				return err
			}
			b.fix(b.edgeBetween(s.from, s.to), s.winding)
			b.legalize()
		}
	}
	return nil
}

func (s segment) through(v int32) []segment {
	return []segment{{s.from, v, s.winding, s.snap}, {v, s.to, s.winding, s.snap}}
}

// trace follows a segment and lists the half-edges that it crosses. It stops at a fixed one, or at a vertex by which
// the segment should go.
func (b *builder) trace(s segment) (crossed []int32, via int32) {
	from, to := b.vertices[s.from].site, b.vertices[s.to].site
	onTheWay := func(v int32) bool {
		p := b.vertices[v].site
		return max(squaredDistance(from, p), squaredDistance(p, to)) < squaredDistance(from, to) &&
			p.point().DistanceToSegment(from.point(), to.point()) < s.snap
	}
	e := int32(none)
	for spoke := range b.spokes(s.from) {
		if onTheWay(b.head(spoke)) {
			return nil, b.head(spoke)
		}
		if orient(from, b.end(spoke), to) > 0 && orient(from, b.apex(spoke), to) < 0 {
			e = next(spoke)
		}
	}
	for e != none {
		crossed = append(crossed, e)
		twin := b.edges[e].twin
		switch beyond := b.edges[previous(twin)].from; {
		case b.edges[e].fixed || beyond == s.to:
			e = none
		case onTheWay(beyond):
			return nil, beyond
		case orient(from, to, b.vertices[beyond].site) > 0:
			e = next(twin)
		default:
			e = previous(twin)
		}
	}
	return crossed, none
}

// cut puts a vertex where s crosses the fixed edge e, and returns the four pieces.
func (b *builder) cut(s segment, e int32) []segment {
	from, to := b.vertices[s.from].site, b.vertices[s.to].site
	right, left := float64(orient(from, to, b.start(e))), float64(orient(from, to, b.end(e)))
	other := segment{b.edges[e].from, b.head(e), b.release(e), b.grid.finest}
	b.legalize()
	v := b.place(b.vertices[other.from].world.towards(b.vertices[other.to].world, right/(right-left)), b.grid.finest)
	s.snap = b.grid.finest
	return append(s.through(v), other.through(v)...)
}

// clear flips the crossed edges out of the way of s (Sloan, 1993).
func (b *builder) clear(s segment, crossed []int32) error {
	from, to := b.vertices[s.from].site, b.vertices[s.to].site
	// Flips move half-edges, so the queue holds their ends.
	var queue [][2]int32
	for _, e := range crossed {
		queue = append(queue, [2]int32{b.edges[e].from, b.head(e)})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if err := b.poll(); err != nil {
			return err
		}
		e := b.edgeBetween(queue[0][0], queue[0][1])
		near, far := b.apex(e), b.apex(b.edges[e].twin)
		if !separates(near, far, b.start(e), b.end(e)) {
			queue = append(queue, queue[0])
			continue
		}
		e = b.flip(e)
		b.suspects = append(b.suspects, e)
		if separates(from, to, near, far) {
			queue = append(queue, [2]int32{b.edges[e].from, b.head(e)})
		}
	}
	return nil
}

// separates reports whether p and q are strictly on opposite sides of the line through a and b.
func separates(a, b, p, q site) bool {
	sideP, sideQ := orient(a, b, p), orient(a, b, q)
	return sideP > 0 && sideQ < 0 || sideP < 0 && sideQ > 0
}

// edgeBetween returns the half-edge from one vertex to a neighbour.
func (t *triangulation) edgeBetween(from, to int32) int32 {
	if from < frameCorners {
		return t.edges[t.edgeBetween(to, from)].twin
	}
	for e := range t.spokes(from) {
		if t.head(e) == to {
			return e
		}
	}
	return none
}

// markZones gives each triangle its zone from its winding number, and keeps fixed only the edges between zones.
func (t *triangulation) markZones() {
	windings, reached := make([]int32, len(t.zones)), make([]bool, len(t.zones))
	first := t.vertices[0].out / 3
	reached[first] = true
	for queue := []int32{first}; len(queue) > 0; queue = queue[1:] {
		triangle := queue[0]
		switch windings[triangle] {
		case 0:
		case outerWinding:
			t.zones[triangle] = extension
		default:
			t.zones[triangle] = interior
		}
		for _, h := range t.edges[3*triangle : 3*triangle+3] {
			if h.twin != none && !reached[h.twin/3] {
				reached[h.twin/3], windings[h.twin/3] = true, windings[triangle]-h.winding
				queue = append(queue, h.twin/3)
			}
		}
	}
	for e, h := range t.edges {
		if h.fixed && t.zones[e/3] == t.zones[h.twin/3] {
			t.release(int32(e))
		}
	}
	t.legalize()
}
