package mesh

import "math"

// probe asks that the triangle at a site have no squared edge above longest.
type probe struct {
	site
	longest float64
}

// probes asks for edges at each point that are no longer than half the way to its nearest neighbour, or than cutoff.
// What the data can say about a field is as fine as their spacing, so that is the detail that a mesh must carry.
func (b *builder) probes(points []Point, cutoff float64) ([]probe, error) {
	// Thinning bounds the work by the size of the mesh. It keeps every point that has room around it.
	thinned := &builder{triangulation: newTriangulation(), ctx: b.ctx, grid: b.grid, maxNodes: math.MaxInt}
	thinned.zones[0], thinned.zones[1] = interior, interior
	if err := thinned.addPoints(points, max(cutoff/2, b.grid.finest)); err != nil {
		return nil, err
	}
	var probes []probe
	for v := int32(frameCorners); int(v) < len(thinned.vertices); v++ {
		s, nearest := thinned.vertices[v].site, math.Inf(1)
		for e := range thinned.spokes(v) {
			nearest = min(nearest, float64(squaredDistance(s, thinned.end(e))))
		}
		probes = append(probes, probe{s, max(nearest/4, cutoff*cutoff)})
	}
	return probes, nil
}

// resolve refines until the limits and the probes are all met.
func (r *refiner) resolve(probes []probe) error {
	for before := 0; before < len(r.vertices); {
		before = len(r.vertices)
		if err := r.refine(); err != nil {
			return err
		}
		for _, p := range probes {
			if err := r.poll(); err != nil {
				return err
			}
			if shortest, bad := r.judge(r.locate(p.site), p.longest); bad {
				r.improve(shortest)
			}
		}
	}
	return nil
}
