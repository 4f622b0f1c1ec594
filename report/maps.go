package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/mesh"
)

// mapOf returns the sketch of a layer that spans the points, with the same scale on both axes.
func mapOf(points []mesh.Point, style Style, paint func(*panel, Style)) sketch {
	box := mesh.BoundsOf(points)
	return sketch{style: style, paint: paint, aspect: 1, x: [][]float64{{box.Min.X, box.Max.X}}, y: [][]float64{{box.Min.Y, box.Max.Y}}}
}

// path returns the visible parts of rings, without details that are too small to see.
func (p *panel) path(rings [][]mesh.Point) (path vg.Path) {
	for _, ring := range rings {
		var corners []vg.Point
		for _, corner := range mesh.Simplify(ring, 0.15*p.y.unitsPerPoint()) {
			if at, ok := p.at(corner.X, corner.Y); ok {
				corners = append(corners, at)
			}
		}
		if corners = p.ClipPolygonXY(corners); len(corners) > 1 {
			path.Move(corners[0])
			for _, at := range corners[1:] {
				path.Line(at)
			}
			path.Close()
		}
	}
	return path
}

// Areas colours each area of a map by its value, or grey for NaN. A map in degrees keeps its true proportions.
type Areas struct {
	Map    *areal.Map
	Values []float64 // in the order of the map's areas
	Colors Colors
}

func (l Areas) draft(Axis) (sketch, error) {
	if l.Map == nil || l.Map.Len() != len(l.Values) {
		return sketch{}, fault.Input("report: an Areas layer needs a map with an area for each of its %d values", len(l.Values))
	}
	colors, corners := l.Colors.fit(l.Values), slices.Concat(l.Map.Region().Rings()...)
	s := mapOf(corners, Style{Color: Gray, Opacity: 0.6}, func(p *panel, border Style) {
		for i, value := range l.Values {
			fill, known := colors.of(value)
			if !known {
				fill = frameColor
			}
			path := p.path(l.Map.Shape(i).Rings())
			p.SetColor(fill)
			p.Fill(path)
			p.SetLineStyle(border.stroke(0.25))
			p.Stroke(path)
		}
	})
	if mesh.BoundsOf(corners).LooksLikeDegrees() {
		s.aspect = math.Cos((s.y[0][0] + s.y[0][1]) / 2 * math.Pi / 180)
	}
	s.colors = colors
	return s, nil
}

// Outline draws the border of a region, black by default.
type Outline struct {
	Region mesh.Region
	Style
}

func (l Outline) draft(Axis) (sketch, error) {
	rings := l.Region.Rings()
	corners := slices.Concat(rings...)
	if !showable(mesh.BoundsOf(corners).Side()) {
		return sketch{}, fault.Input("report: an Outline layer has a corner that is not a finite number")
	}
	l.Color = cmp.Or(l.Color, Black)
	return mapOf(corners, l.Style, func(p *panel, style Style) {
		p.SetLineStyle(style.stroke(0.8))
		p.Stroke(p.path(l.Region.Outline()))
	}), nil
}

// Wireframe draws the edges of a mesh, grey by default.
type Wireframe struct {
	Mesh *mesh.Mesh
	Style
}

func (l Wireframe) draft(Axis) (sketch, error) {
	if l.Mesh == nil {
		return sketch{}, fault.Input("report: a Wireframe layer has no mesh")
	}
	nodes := l.Mesh.Nodes()
	l.Color = cmp.Or(l.Color, Gray)
	return mapOf(nodes, l.Style, func(p *panel, style Style) {
		var path vg.Path
		drawn := map[[2]int]bool{}
		for _, triangle := range l.Mesh.Triangles() {
			for k, a := range triangle {
				b := triangle[(k+1)%3]
				from, okFrom := p.at(nodes[a].X, nodes[a].Y)
				to, okTo := p.at(nodes[b].X, nodes[b].Y)
				if drawn[[2]int{b, a}] || !okFrom || !okTo {
					continue
				}
				drawn[[2]int{a, b}] = true
				for _, line := range p.ClipLinesXY([]vg.Point{from, to}) {
					path.Move(line[0])
					path.Line(line[len(line)-1])
				}
			}
		}
		p.SetLineStyle(style.stroke(0.3))
		p.Stroke(path)
	}), nil
}
