package mesh

import (
	"context"
	"math"
	"slices"
)

// Polygon is an outer ring of points, less its holes. A ring may run in either direction, and need not repeat
// its first point.
type Polygon struct {
	Outer []Point
	Holes [][]Point
}

// Region is the union of polygons, such as a study area with its islands, or all the districts of a map.
type Region []Polygon

// Rings returns a copy of every ring of the region, with the region on its left.
func (r Region) Rings() [][]Point {
	var rings [][]Point
	for _, polygon := range r {
		for i, ring := range append([][]Point{polygon.Outer}, polygon.Holes...) {
			ring = slices.Clone(ring)
			if (signedArea(ring) < 0) == (i == 0) {
				slices.Reverse(ring)
			}
			rings = append(rings, ring)
		}
	}
	return rings
}

// Outline is Rings without the borders that two polygons share point for point.
func (r Region) Outline() [][]Point { return r.outline(context.Background()) }

// outline returns nil if ctx is done.
func (r Region) outline(ctx context.Context) [][]Point {
	var edges [][2]Point
	cancelled := map[int]bool{}
	unmatched := map[[2]Point][]int{}
	for _, ring := range r.Rings() {
		for i, p := range ring {
			if len(edges)%pollEvery == 0 && ctx.Err() != nil {
				return nil
			}
			q := ring[(i+1)%len(ring)]
			if opposite := unmatched[[2]Point{q, p}]; len(opposite) > 0 {
				cancelled[opposite[0]], cancelled[len(edges)], unmatched[[2]Point{q, p}] = true, true, opposite[1:]
			} else {
				unmatched[[2]Point{p, q}] = append(unmatched[[2]Point{p, q}], len(edges))
			}
			edges = append(edges, [2]Point{p, q})
		}
	}
	kept := edges[:0]
	for i, edge := range edges {
		if !cancelled[i] {
			kept = append(kept, edge)
		}
	}
	return chain(ctx, kept)
}

// chain joins edges into rings. As many must leave each point as reach it, so that a walk ends where it began.
// It returns nil if ctx is done.
func chain(ctx context.Context, edges [][2]Point) (rings [][]Point) {
	onward := make(map[Point][]Point, len(edges))
	for i, edge := range edges {
		if i%pollEvery == 0 && ctx.Err() != nil {
			return nil
		}
		onward[edge[0]] = append(onward[edge[0]], edge[1])
	}
	for _, edge := range edges {
		var ring []Point
		for p := edge[0]; len(onward[p]) > 0; {
			if len(ring)%pollEvery == 0 && ctx.Err() != nil {
				return nil
			}
			ring = append(ring, p)
			p, onward[p] = onward[p][0], onward[p][1:]
		}
		if ring != nil {
			rings = append(rings, ring)
		}
	}
	return rings
}

func signedArea(ring []Point) (area float64) {
	for i := 2; i < len(ring); i++ {
		area += ring[i-1].minus(ring[0]).cross(ring[i].minus(ring[0])) / 2
	}
	return area
}

// Envelope returns a convex ring of 16 sides that keeps a distance of margin from the points.
func Envelope(points []Point, margin float64) []Point {
	if len(points) == 0 {
		return nil
	}
	const sides = 16
	var normals [sides]Point
	var reach [sides]float64
	for k := range normals {
		normals[k].Y, normals[k].X = math.Sincos(2 * math.Pi * float64(k) / sides)
	}
	for _, p := range points {
		p = p.minus(points[0])
		for k, normal := range normals {
			if along := normal.dot(p); along > reach[k] {
				reach[k] = along
			}
		}
	}
	ring := make([]Point, sides)
	for k, u := range normals {
		v, alongU, alongV := normals[(k+1)%sides], reach[k]+margin, reach[(k+1)%sides]+margin
		ring[k] = Point{points[0].X + (alongU*v.Y-alongV*u.Y)/u.cross(v), points[0].Y + (alongV*u.X-alongU*v.X)/u.cross(v)}
	}
	return ring
}

// Simplify returns the points of a ring that are needed to stay within tolerance of it.
// It keeps those at the ends of ever shorter chords, as Douglas and Peucker (1973) do.
func Simplify(ring []Point, tolerance float64) []Point {
	var kept []Point
	var keep func(from, to int)
	keep = func(from, to int) {
		farthest, distance := none, tolerance
		for i := from + 1; i < to; i++ {
			// The factor settles ties the same way in every unit.
			if d := ring[i].DistanceToSegment(ring[from], ring[to%len(ring)]); d > distance*(1+1e-7) {
				farthest, distance = i, d
			}
		}
		if farthest == none {
			kept = append(kept, ring[from])
			return
		}
		if n := to - from; n > 1024 {
			farthest = min(max(farthest, from+n/16), to-n/16) // bounds the depth on a spiral
		}
		keep(from, farthest)
		keep(farthest, to)
	}
	if len(ring) > 0 {
		keep(0, len(ring))
	}
	return kept
}
