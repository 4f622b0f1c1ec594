package mesh

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/fault"
)

// Options shape a mesh. The zero value gives a good mesh from the points alone. Lengths are in the unit of the
// coordinates. Their defaults follow the extent, which is the diagonal of the box around the points, Cover and Boundary.
type Options struct {
	// Boundary is the area of interest. By default it is a convex ring just outside the points and Cover.
	Boundary Region

	// Cover holds further places that the area of interest must hold, such as a grid on which to predict.
	// The mesh is not refined at them.
	Cover []Point

	// MaxEdge is the longest edge within the boundary. A fifth of the field's range or less is good.
	// By default it is a twenty-fifth of the extent.
	MaxEdge float64

	// Cutoff is the distance below which points are not told apart. The triangle at each point is refined until
	// its edges are half as long as the way to the next point, but no further than Cutoff. Where there is an
	// extension, smaller details of the boundary are smoothed away. By default it is a hundredth of the extent,
	// kept between a quarter of MaxEdge and MaxEdge.
	Cutoff float64

	// PointsAsNodes puts a node at each point instead, unless another node or the boundary is within Cutoff.
	// That is less accurate for the same number of nodes: the field's variance is too high at the nodes and too
	// low between them, and only points that lie anywhere in their triangles see the two errors cancel.
	PointsAsNodes bool

	// Extension is the width of a band of coarse triangles around the boundary. A field's variance is too high
	// within about half its range of the mesh's rim, and the band keeps that away from the data. It also fills
	// the holes and bays. By default it is 0.6 of the extent.
	Extension float64

	// NoExtension makes the mesh end at the boundary, and leaves the holes open, so that the field does not reach
	// across them.
	NoExtension bool

	// OuterEdge is the longest edge in the extension. By default it is a third of Extension, or MaxEdge if that is more.
	OuterEdge float64

	// MinAngle is the smallest angle of a triangle in degrees, at most 30 and by default 25. It is not kept within
	// sharp corners of the boundary.
	MinAngle float64

	// MaxNodes lowers the limit on the number of nodes from the package's MaxNodes.
	MaxNodes int
}

// Build returns a constrained Delaunay mesh around the points, refined until it meets the limits of the options.
// The points may be nil if there is a boundary. The mesh does not depend on the order of the points, and
// coordinates in another unit give the same mesh in that unit. Details smaller than a millionth of the whole are merged.
func Build(ctx context.Context, points []Point, options Options) (*Mesh, error) {
	rings := options.Boundary.Rings()
	corners := slices.Concat(rings...)
	if err := cmp.Or(checkPoints("point", points), checkPoints("point to cover", options.Cover), checkPoints("boundary point", corners), options.check()); err != nil {
		return nil, err
	}
	all := slices.Concat(points, options.Cover, corners)
	box := BoundsOf(all)
	if box.degenerate() {
		return nil, fault.Input("mesh: a mesh needs points at two places or more, or a boundary")
	}
	o := options.withDefaults(box.diagonal())
	if len(corners) == 0 {
		rings = [][]Point{Envelope(all, min(o.MaxEdge, box.Side()))}
		all = rings[0]
	} else {
		rings = options.Boundary.outline(ctx)
	}
	b, err := o.outline(ctx, rings, all)
	if err != nil {
		return nil, err
	}
	if err := o.fill(b, points); err != nil {
		return nil, err
	}
	m, err := b.mesh()
	if err != nil || !o.NoExtension {
		return m, err
	}
	for _, held := range [][]Point{points, o.Cover} {
		if _, err := m.LocateAll(ctx, held); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (o Options) check() error {
	names := [...]string{"MaxEdge", "Cutoff", "Extension", "OuterEdge"}
	for i, length := range [...]float64{o.MaxEdge, o.Cutoff, o.Extension, o.OuterEdge} {
		if !(length >= 0 && length <= MaxCoordinate) {
			return fault.Input("mesh: %s is %g: give a positive length, or 0 for the default", names[i], length)
		}
	}
	switch {
	case !(o.MinAngle >= 0 && o.MinAngle <= 30):
		return fault.Input("mesh: MinAngle is %g: give at most 30 degrees", o.MinAngle)
	case o.MaxNodes < 0 || o.MaxNodes > MaxNodes:
		return fault.Input("mesh: MaxNodes is %d: give at most %d", o.MaxNodes, MaxNodes)
	case o.NoExtension && (o.Extension > 0 || o.OuterEdge > 0):
		return fault.Input("mesh: NoExtension cannot go with Extension or OuterEdge")
	}
	return nil
}

func (o Options) withDefaults(extent float64) Options {
	o.MaxEdge = min(cmp.Or(o.MaxEdge, extent/25), 4*extent)
	o.Cutoff = min(cmp.Or(o.Cutoff, min(max(extent/100, o.MaxEdge/4), o.MaxEdge)), extent/2)
	o.Extension = cmp.Or(o.Extension, 0.6*extent)
	o.OuterEdge = cmp.Or(o.OuterEdge, max(o.Extension/3, o.MaxEdge))
	o.MinAngle = cmp.Or(o.MinAngle, 25)
	o.MaxNodes = cmp.Or(o.MaxNodes, MaxNodes)
	return o
}

// outline triangulates the rings, and the rim of an extension around all, and marks the zones.
func (o Options) outline(ctx context.Context, rings [][]Point, all []Point) (*builder, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var rim [][]Point
	box, area := BoundsOf(all), 0.0
	for _, ring := range rings {
		area += signedArea(ring)
	}
	// No triangle is larger than the equilateral one, and there is a node for every two triangles.
	fewest := area / (math.Sqrt(3) / 2 * o.MaxEdge * o.MaxEdge)
	if !o.NoExtension {
		rim = [][]Point{Envelope(all, o.Extension)}
		box = BoundsOf(rim[0])
		fewest += (signedArea(rim[0]) - area) / (math.Sqrt(3) / 2 * o.OuterEdge * o.OuterEdge)
	}
	if fewest > float64(o.MaxNodes) {
		return nil, tooManyNodes(fewest, o.MaxNodes, "allow longer edges, and check that they are in the unit of the coordinates")
	}
	b := &builder{triangulation: newTriangulation(), ctx: ctx, grid: newGrid(box), maxNodes: o.MaxNodes}
	if fewest > 0 {
		b.reserve(min(int(2.25*fewest), o.MaxNodes)) // refinement ends with about twice the fewest
	}
	snap := b.grid.finest
	if !o.NoExtension && len(o.Boundary) > 0 {
		detail := min(o.Cutoff, o.MaxEdge/3, o.Extension) / 2
		snap = b.grid.cells(detail)
		for i, ring := range rings {
			rings[i] = Simplify(ring, detail)
		}
	}
	outer, err := b.placeRings(rim, outerWinding, b.grid.finest)
	if err != nil {
		return nil, err
	}
	inner, err := b.placeRings(rings, 1, snap)
	if err != nil {
		return nil, err
	}
	if err := b.constrain(append(inner, outer...)); err != nil {
		return nil, err
	}
	b.markZones()
	return b, nil
}

// fill refines the zones to their limits, and further at the points.
func (o Options) fill(b *builder, points []Point) (err error) {
	var probes []probe
	if o.PointsAsNodes {
		err = b.addPoints(points, b.grid.cells(o.Cutoff))
	} else {
		probes, err = b.probes(points, b.grid.cells(o.Cutoff))
	}
	if err != nil {
		return err
	}
	return b.newRefiner(b.grid.cells(o.MaxEdge), b.grid.cells(o.OuterEdge), o.MinAngle).resolve(probes)
}
