package areal

import (
	"cmp"
	"context"
	"math"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/mesh"
)

// Contiguity is the rule by which two areas of a map are neighbours. The zero value is the queen's rule:
// their borders meet, if only at one point. They need have no corner in common.
type Contiguity struct {
	// Rook asks instead that the borders run together for some length.
	Rook bool

	// Tolerance is the gap across which borders still meet. By default it is a millionth of the map's longer side.
	Tolerance float64
}

// String states the rule.
func (c Contiguity) String() string {
	if c.Rook {
		return "rook contiguity: neighbours share a stretch of border"
	}
	return "queen contiguity: neighbours share at least one point of border"
}

// Graph returns the graph of the map's areas under the rule, with the same labels and order.
func (m *Map) Graph(ctx context.Context, rule Contiguity) (*Graph, error) {
	if !(rule.Tolerance >= 0 && rule.Tolerance <= mesh.MaxCoordinate) {
		return nil, fault.Input("areal: Tolerance is %g: give a positive length, or 0 for the default", rule.Tolerance)
	}
	var borders []*border
	var corners []mesh.Point
	for area, shape := range m.shapes {
		for _, ring := range shape.Rings() {
			for i, p := range ring {
				borders = append(borders, &border{p, ring[(i+1)%len(ring)], area})
			}
			corners = append(corners, ring...)
		}
	}
	box := mesh.BoundsOf(corners)
	rule.Tolerance = cmp.Or(rule.Tolerance, 1e-6*box.Side())
	search := borderSearch{ctx: ctx, rule: rule, found: map[[2]int]bool{}, limit: 1e7 + 2000*len(borders)}
	if err := search.within(box, borders); err != nil {
		return nil, err
	}
	lists := make([][]int, m.Len())
	for pair := range search.found {
		lists[pair[0]], lists[pair[1]] = append(lists[pair[0]], pair[1]), append(lists[pair[1]], pair[0])
	}
	return NewGraph(lists, m.labels)
}

// border is one straight piece of an area's outline.
type border struct {
	from, to mesh.Point
	area     int
}

// borderSearch halves the map until few borders are left in a part, and compares those.
type borderSearch struct {
	ctx         context.Context
	rule        Contiguity
	found       map[[2]int]bool
	work, limit int
}

func (s *borderSearch) spend(steps int) error {
	if s.work += steps; s.work > s.limit {
		return &fault.LimitError{What: "comparisons of borders", Need: float64(s.work), Limit: float64(s.limit), Mend: "check that the areas do not lie on top of each other"}
	}
	return cmp.Or(s.ctx.Err(), checkSize(0, len(s.found)))
}

func (s *borderSearch) within(box mesh.Box, borders []*border) error {
	if err := s.spend(len(borders)); err != nil {
		return err
	}
	side := box.Side()
	if len(borders) <= 16 || side <= max(4*s.rule.Tolerance, 1e-12*(math.Abs(box.Max.X)+math.Abs(box.Max.Y))) {
		return s.compare(borders)
	}
	halves := [2]mesh.Box{box, box}
	if box.Max.X-box.Min.X == side {
		halves[0].Max.X = box.Min.X + side/2
		halves[1].Min.X = halves[0].Max.X
	} else {
		halves[0].Max.Y = box.Min.Y + side/2
		halves[1].Min.Y = halves[0].Max.Y
	}
	for _, half := range halves {
		var near []*border
		mixed := false
		for _, b := range borders {
			if b.passes(half, s.rule.Tolerance) {
				near = append(near, b)
				mixed = mixed || b.area != near[0].area
			}
		}
		if mixed {
			if err := s.within(half, near); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *borderSearch) compare(borders []*border) error {
	for i, a := range borders {
		if err := s.spend(i); err != nil {
			return err
		}
		// The borders are in the order of their areas.
		for _, b := range borders[:i] {
			if b.area < a.area && b.passes(mesh.BoundsOf([]mesh.Point{a.from, a.to}), s.rule.Tolerance) && s.rule.joins(a, b) {
				s.found[[2]int{b.area, a.area}] = true
			}
		}
	}
	return nil
}

// passes reports whether the border meets the box, grown by margin.
func (b *border) passes(box mesh.Box, margin float64) bool {
	if min(b.from.X, b.to.X) > box.Max.X+margin || max(b.from.X, b.to.X) < box.Min.X-margin ||
		min(b.from.Y, b.to.Y) > box.Max.Y+margin || max(b.from.Y, b.to.Y) < box.Min.Y-margin {
		return false
	}
	width, height := box.Max.X-box.Min.X, box.Max.Y-box.Min.Y
	center := mesh.Point{X: box.Min.X + width/2, Y: box.Min.Y + height/2}
	return math.Abs(b.side(center)) <= math.Abs(b.to.X-b.from.X)*(height/2+margin)+math.Abs(b.to.Y-b.from.Y)*(width/2+margin)
}

// side is positive if p is to the left of the border.
func (b *border) side(p mesh.Point) float64 {
	return (b.to.X-b.from.X)*(p.Y-b.from.Y) - (b.to.Y-b.from.Y)*(p.X-b.from.X)
}

func (c Contiguity) joins(a, b *border) bool {
	var contacts []mesh.Point
	for _, pair := range [2][2]*border{{a, b}, {b, a}} {
		for _, end := range [2]mesh.Point{pair[0].from, pair[0].to} {
			if end.DistanceToSegment(pair[1].from, pair[1].to) <= c.Tolerance {
				contacts = append(contacts, end)
			}
		}
	}
	if c.Rook {
		box := mesh.BoundsOf(contacts)
		return box.Side() > 2*c.Tolerance
	}
	return contacts != nil || a.side(b.from)*a.side(b.to) < 0 && b.side(a.from)*b.side(a.to) < 0
}
