package report

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/mesh"
)

// raster colours each pixel of the panel by the value at its centre. Row gives the values along one height.
func (p *panel) raster(colors *colorScale, row func(y float64) func(x float64) float64) {
	width, height := int(p.Size().X*pixelsPerPoint), int(p.Size().Y*pixelsPerPoint)
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for j := range height {
		at := row(p.y.unwarp(p.y.shown.high - (float64(j)+0.5)/float64(height)*p.y.shown.width()))
		for i := range width {
			if c, known := colors.of(at(p.x.unwarp(p.x.shown.low + (float64(i)+0.5)/float64(width)*p.x.shown.width()))); known {
				picture.SetNRGBA(i, j, c.faded(1))
			}
		}
	}
	p.DrawImage(p.Rectangle, picture)
}

// Surface colours a mesh by a field with a value at each node.
type Surface struct {
	Mesh   *mesh.Mesh
	Values []float64
	Within mesh.Region // if not nil, only this part is shown, and sets the scale of colours
	Colors Colors
}

func (l Surface) draft(Axis) (sketch, error) {
	if l.Mesh == nil || l.Mesh.Len() != len(l.Values) {
		return sketch{}, fault.Input("report: a Surface layer needs a mesh with a node for each of its %d values", len(l.Values))
	}
	if l.Within == nil {
		l.Within = mesh.Region{l.Mesh.Bounds().Polygon()}
	}
	rings := l.Within.Rings()
	row := func(y float64) func(x float64) float64 {
		within := insideAlong(rings, y)
		return func(x float64) float64 {
			if within(x) {
				if location, inside := l.Mesh.Locate(mesh.Point{X: x, Y: y}); inside {
					return location.Interpolate(l.Values)
				}
			}
			return math.NaN()
		}
	}
	corners := slices.Concat(rings...)
	colors := l.Colors.fit(sample(mesh.BoundsOf(corners), row))
	s := mapOf(corners, Style{Color: Gray}, func(p *panel, _ Style) { p.raster(colors, row) })
	s.colors = colors
	return s, nil
}

// sample returns values on a lattice over the box.
func sample(box mesh.Box, row func(y float64) func(x float64) float64) (values []float64) {
	const side = 200
	for j := range side {
		at := row(box.Min.Y + (float64(j)+0.5)/side*(box.Max.Y-box.Min.Y))
		for i := range side {
			values = append(values, at(box.Min.X+(float64(i)+0.5)/side*(box.Max.X-box.Min.X)))
		}
	}
	return values
}

// insideAlong returns a test of whether the rings wind around a point at the height y.
func insideAlong(rings [][]mesh.Point, y float64) func(x float64) bool {
	var up, down []float64
	for _, ring := range rings {
		for i, a := range ring {
			b := ring[(i+1)%len(ring)]
			switch x := a.X + (y-a.Y)/(b.Y-a.Y)*(b.X-a.X); {
			case a.Y <= y && y < b.Y:
				up = append(up, x)
			case b.Y <= y && y < a.Y:
				down = append(down, x)
			}
		}
	}
	slices.Sort(up)
	slices.Sort(down)
	return func(x float64) bool {
		ups, _ := slices.BinarySearch(up, x)
		downs, _ := slices.BinarySearch(down, x)
		return ups != downs
	}
}

// Cells colours the cells of a regular grid, given by their centres in any order. The grid may have gaps.
type Cells struct {
	X, Y, Values []float64
	Colors       Colors
}

func (l Cells) draft(Axis) (sketch, error) {
	if err := sameLength("Cells", "", len(l.Values), l.X, l.Y); err != nil {
		return sketch{}, err
	}
	x, y := latticeOf(l.X), latticeOf(l.Y)
	values := make(map[[2]float64]float64, len(l.Values))
	for i, value := range l.Values {
		values[[2]float64{x.cell(l.X[i]), y.cell(l.Y[i])}] = value
	}
	colors := l.Colors.fit(l.Values)
	corners := []mesh.Point{{X: x.low - x.step/2, Y: y.low - y.step/2}, {X: x.high + x.step/2, Y: y.high + y.step/2}}
	s := mapOf(corners, Style{Color: Gray}, func(p *panel, _ Style) {
		p.raster(colors, func(height float64) func(float64) float64 {
			return func(along float64) float64 {
				if value, found := values[[2]float64{x.cell(along), y.cell(height)}]; found {
					return value
				}
				return math.NaN()
			}
		})
	})
	s.colors = colors
	return s, nil
}

// lattice is evenly spaced values.
type lattice struct {
	span
	step float64
}

func latticeOf(values []float64) lattice {
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(v float64) bool { return !showable(v) })
	if len(sorted) == 0 {
		return lattice{step: 1}
	}
	l := lattice{span: span{sorted[0], sorted[len(sorted)-1]}}
	l.step = cmp.Or(l.width(), 1)
	for i := 1; i < len(sorted); i++ {
		if gap := sorted[i] - sorted[i-1]; gap > 1e-6*l.width() {
			l.step = min(l.step, gap)
		}
	}
	return l
}

func (l lattice) cell(v float64) float64 { return math.Round((v - l.low) / l.step) }
