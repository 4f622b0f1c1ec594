package mesh

import (
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
)

// Weights returns wᵢ = ∫ψᵢ over the region, so that Σ wᵢ f(nodeᵢ) is the integral of a field f. They sum to the
// region's area. lgm.PatternRows builds a point pattern's integral on them.
// The mesh must cover the region, but need not follow its boundary.
func (m *Mesh) Weights(ctx context.Context, region Region) ([]float64, error) {
	rings, err := region.union(ctx)
	if err != nil {
		return nil, err
	}
	tree, weights := m.index(), make([]float64, len(m.nodes))
	// Clipping on the way down the tree leaves each triangle only the few edges that are near it.
	var descend func(level, box int, rings [][]Point)
	descend = func(level, box int, rings [][]Point) {
		rings = clip(rings, tree.levels[level][box].Polygon().Outer)
		if len(rings) == 0 || ctx.Err() != nil {
			return
		}
		for child := box * fanOut; child < (box+1)*fanOut; child++ {
			if level > 0 && child < len(tree.levels[level-1]) {
				descend(level-1, child, rings)
			} else if level == 0 && child < len(tree.triangles) {
				m.addWeights(weights, int(tree.triangles[child]), rings)
			}
		}
	}
	descend(len(tree.levels)-1, 0, rings)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var area float64
	for _, ring := range rings {
		area += signedArea(ring)
	}
	if share := kernel.Sum(weights) / area; !(share > 1-1e-5) {
		return nil, fault.Input("mesh: the mesh covers %.3f%% of the region: build it with the region as its boundary", 100*share)
	}
	return weights, nil
}

// addWeights integrates the three basis functions of triangle t over its part within the rings.
func (m *Mesh) addWeights(weights []float64, t int, rings [][]Point) {
	a, b, c := m.corners(t)
	u, v := b.minus(a), c.minus(a)
	var area float64
	var moment Point // ∫(p - a)
	for _, ring := range clip(rings, []Point{a, b, c}) {
		for i := range ring {
			p, q := ring[i].minus(a), ring[(i+1)%len(ring)].minus(a)
			piece := p.cross(q) / 2
			area, moment = area+piece, Point{moment.X + piece*(p.X+q.X)/3, moment.Y + piece*(p.Y+q.Y)/3}
		}
	}
	// Less than this is left by rounding where the triangle only touches the region.
	if area <= m.bounds.resolution()*math.Max(u.length(), v.length()) {
		return
	}
	atB, atC := moment.cross(v)/u.cross(v), u.cross(moment)/u.cross(v)
	for k, weight := range [3]float64{area - atB - atC, atB, atC} {
		weights[m.triangles[t][k]] += max(weight, 0)
	}
}

// clip returns the parts of rings within a convex, anticlockwise window (Sutherland and Hodgman, 1974).
func clip(rings [][]Point, window []Point) (parts [][]Point) {
	for _, ring := range rings {
		for k, corner := range window {
			side := window[(k+1)%len(window)].minus(corner)
			var kept []Point
			for i, p := range ring {
				q := ring[(i+1)%len(ring)]
				depthP, depthQ := side.cross(p.minus(corner)), side.cross(q.minus(corner))
				if depthP >= 0 {
					kept = append(kept, p)
				}
				if (depthP >= 0) != (depthQ >= 0) {
					kept = append(kept, p.towards(q, depthP/(depthP-depthQ)))
				}
			}
			ring = kept
		}
		if len(ring) > 2 {
			parts = append(parts, ring)
		}
	}
	return parts
}

// union returns rings that enclose each point of the region once, even where its polygons overlap.
func (r Region) union(ctx context.Context) ([][]Point, error) {
	corners := slices.Concat(r.Rings()...)
	if err := checkPoints("boundary point", corners); err != nil {
		return nil, err
	}
	var edges [][2]Point
	if !BoundsOf(corners).degenerate() {
		b, err := Options{NoExtension: true, MaxEdge: math.Inf(1), MaxNodes: MaxNodes}.outline(ctx, r.outline(ctx), corners)
		if err != nil {
			return nil, err
		}
		for e, h := range b.edges {
			if h.fixed && b.zones[e/3] == interior {
				edges = append(edges, [2]Point{b.vertices[h.from].world, b.vertices[b.head(int32(e))].world})
			}
		}
	}
	if edges == nil {
		return nil, fault.Input("mesh: the boundary encloses no area")
	}
	return chain(ctx, edges), ctx.Err()
}
