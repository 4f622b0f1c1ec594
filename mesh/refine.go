package mesh

import "math"

// refiner inserts vertices until every triangle meets the limits on its angles and edges (Ruppert, 1995).
type refiner struct {
	*builder
	longest      [3]float64 // the limit on a squared edge in each zone
	sine, cosine float64    // of the smallest angle allowed
	offCenter    float64    // the height, over a base of 1, of an isosceles triangle that just passes
	queue        []int32
	cavity       []int32
	visited      []int32 // for each triangle, the last search that reached it
	searches     int32
}

func (b *builder) newRefiner(maxEdge, outerEdge, minAngle float64) *refiner {
	// Vertices are up to a cell from their true places, so the limits are kept with a little to spare.
	angle := (minAngle + 0.01) * math.Pi / 180
	r := &refiner{builder: b, sine: math.Sin(angle), offCenter: 0.475 / math.Tan(angle/2), cosine: math.Cos(angle)}
	r.longest[interior], r.longest[extension] = (maxEdge-8)*(maxEdge-8), (outerEdge-8)*(outerEdge-8)
	for triangle := range b.zones {
		r.queue = append(r.queue, int32(triangle))
	}
	return r
}

// refine empties the queue of triangles that may be bad.
func (r *refiner) refine() error {
	for ; len(r.queue) > 0; r.queue = r.queue[1:] {
		if err := r.poll(); err != nil {
			return err
		}
		if shortest, bad := r.judge(r.queue[0], math.Inf(1)); bad {
			r.improve(shortest)
		}
	}
	return nil
}

// judge returns a triangle's shortest half-edge, and whether the triangle needs to be split.
// A further limit on its squared edges may be given.
func (r *refiner) judge(triangle int32, longest float64) (shortest int32, bad bool) {
	if r.zones[triangle] == outside {
		return none, false
	}
	shortest = 3 * triangle
	a, b, c := r.start(shortest), r.end(shortest), r.apex(shortest)
	base, after, before := float64(squaredDistance(a, b)), float64(squaredDistance(b, c)), float64(squaredDistance(c, a))
	if after < base && after <= before {
		shortest, base, after = shortest+1, after, base
	} else if before < base {
		shortest, base, before = shortest+2, before, base
	}
	if max(after, before) > min(longest, r.longest[r.zones[triangle]]) {
		return shortest, true
	}
	height := float64(orient(a, b, c)) / r.sine
	return shortest, height*height < after*before && base >= r.grid.finest*r.grid.finest && !r.spansSharpCorner(shortest)
}

// spansSharpCorner reports whether e closes a corner of the boundary that is sharper than the limit. Splitting the
// triangles in it would never end (Miller, Pav and Walkington, 2003).
func (r *refiner) spansSharpCorner(e int32) bool {
	if r.edges[next(e)].fixed && r.edges[previous(e)].fixed {
		return true
	}
	p, q := &r.vertices[r.edges[e].from], &r.vertices[r.head(e)]
	if p.host[0] == none || p.host == q.host {
		return false
	}
	for _, end := range p.host {
		if end == q.host[0] || end == q.host[1] {
			corner := r.vertices[end].site
			toP, toQ := math.Sqrt(float64(squaredDistance(corner, p.site))), math.Sqrt(float64(squaredDistance(corner, q.site)))
			return math.Abs(toP-toQ) < 4+1e-3*toP && float64(inner(corner, p.site, q.site)) > r.cosine*toP*toQ
		}
	}
	return false
}

// improve puts a vertex in the circumcircle of the triangle with the given shortest half-edge, or else
// splits the piece of boundary that is in the way.
func (r *refiner) improve(shortest int32) {
	target := r.target(shortest)
	holder, obstacle := r.explore(shortest/3, target)
	switch {
	case obstacle != none:
		if r.splitBoundary(obstacle) {
			r.queue = append(r.queue, shortest/3)
		}
	case holder != none:
		v := r.addVertex(target, r.grid.world(target))
		r.insert(v, holder)
		r.enqueueAround(v)
	}
}

// target returns the circumcentre, or a point nearer to the shortest edge that makes a good triangle with it,
// which takes fewer vertices (Üngör, 2004).
func (r *refiner) target(shortest int32) site {
	a, b, c := r.start(shortest), r.end(shortest), r.apex(shortest)
	base := b.point().minus(a.point())
	height := float64(inner(c, a, b)) / float64(2*orient(a, b, c))
	height = min(height, r.offCenter)
	p := a.point().towards(b.point(), 0.5)
	clamp := func(v float64) float64 { return min(max(v, -gridSide/2), 3*gridSide/2) }
	return siteAt(Point{clamp(p.X - height*base.Y), clamp(p.Y + height*base.X)})
}

// explore searches the triangles that a vertex at s would replace, from one of them. It returns the one that
// holds s, or a fixed edge that hides s or has it within its diametral circle.
func (r *refiner) explore(first int32, s site) (holder, obstacle int32) {
	r.searches++
	r.visited = append(r.visited, make([]int32, len(r.zones)-len(r.visited))...)
	r.visited[first], r.cavity, holder = r.searches, append(r.cavity[:0], first), none
	for k := 0; k < len(r.cavity); k++ {
		triangle, holds := r.cavity[k], true
		for e := 3 * triangle; e < 3*triangle+3; e++ {
			h, a, b := r.edges[e], r.start(e), r.end(e)
			side := orient(a, b, s)
			holds = holds && side >= 0
			switch {
			case a == s:
				return none, none
			case h.fixed:
				if side <= 0 || inner(s, a, b) < 0 {
					return none, e
				}
			case r.visited[h.twin/3] != r.searches && inCircle(b, a, r.apex(h.twin), s):
				r.visited[h.twin/3], r.cavity = r.searches, append(r.cavity, h.twin/3)
			}
		}
		if holds {
			holder = triangle
		}
	}
	return holder, none
}

// splitBoundary cuts a fixed edge near its middle, and reports whether there was room to.
func (r *refiner) splitBoundary(e int32) bool {
	p, q := r.vertices[r.edges[e].from], r.vertices[r.head(e)]
	length := math.Sqrt(float64(squaredDistance(p.site, q.site)))
	// Next to a corner, cut at a power of two from it, so that the cuts on its two sides match.
	shell := math.Exp2(math.Round(math.Log2(length/2))) / length
	share, host := 0.5, p.host
	switch {
	case p.host[0] == none && q.host[0] == none:
		host = [2]int32{r.edges[e].from, r.head(e)}
	case p.host[0] == none:
		share, host = shell, q.host
	case q.host[0] == none:
		share = 1 - shell
	}
	s := siteAt(p.point().towards(q.point(), share))
	near, far := r.apex(e), r.apex(r.edges[e].twin)
	if length < r.grid.finest || min(orient(p.site, s, near), orient(s, q.site, near), orient(q.site, s, far), orient(s, p.site, far)) <= 0 {
		return false
	}
	v := r.addVertex(s, p.world.towards(q.world, share))
	r.vertices[v].host = host
	r.splitEdge(v, e)
	r.enqueueAround(v)
	return true
}

func (r *refiner) enqueueAround(v int32) {
	for e := range r.spokes(v) {
		if _, bad := r.judge(e/3, math.Inf(1)); bad {
			r.queue = append(r.queue, e/3)
		}
	}
}
