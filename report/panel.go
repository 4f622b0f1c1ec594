package report

import (
	"cmp"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// panel is the rectangle within the axes, on which layers paint.
type panel struct {
	draw.Canvas
	x, y scale
}

func (p *panel) at(x, y float64) (at vg.Point, ok bool) {
	px, okX := p.x.place(x)
	py, okY := p.y.place(y)
	return vg.Point{X: px, Y: py}, okX && okY
}

// line joins the points, with a gap wherever one cannot be shown.
func (p *panel) line(style draw.LineStyle, x, y []float64) {
	var run []vg.Point
	for i := range x {
		at, ok := p.at(x[i], y[i])
		if ok {
			run = append(run, at)
		}
		if (!ok || i == len(x)-1) && len(run) > 0 {
			p.StrokeLines(style, p.ClipLinesXY(run)...)
			run = nil
		}
	}
}

// band fills between two curves. On a logarithmic axis, a lower curve at zero or less runs along the bottom.
func (p *panel) band(fill color.Color, x, lower, upper []float64) {
	var top, bottom []vg.Point
	for i := range x {
		high, ok := p.at(x[i], upper[i])
		low, okLow := p.at(x[i], lower[i])
		if !okLow {
			low.Y, ok = p.Min.Y, ok && lower[i] <= 0
		}
		if ok {
			top, bottom = append(top, high), append(bottom, low)
		}
		if !ok || i == len(x)-1 {
			for k := len(bottom) - 1; k >= 0; k-- {
				top = append(top, bottom[k])
			}
			p.FillPolygon(fill, p.ClipPolygonXY(top))
			top, bottom = nil, nil
		}
	}
}

func (p *panel) marker(style Style, x, y float64) {
	if at, ok := p.at(x, y); ok && p.Contains(at) {
		drawMarker(p.Canvas, style, at)
	}
}

func drawMarker(c draw.Canvas, style Style, at vg.Point) {
	r, ink := vg.Length(cmp.Or(style.Size, 2.4)), style.Color.faded(cmp.Or(style.Opacity, 1))
	line := draw.LineStyle{Color: ink, Width: 1.2}
	switch style.Marker {
	case Cross:
		c.StrokeLine2(line, at.X-r, at.Y-r, at.X+r, at.Y+r)
		c.StrokeLine2(line, at.X-r, at.Y+r, at.X+r, at.Y-r)
	case Diamond:
		r *= 1.3
		c.FillPolygon(ink, []vg.Point{{X: at.X - r, Y: at.Y}, {X: at.X, Y: at.Y - r}, {X: at.X + r, Y: at.Y}, {X: at.X, Y: at.Y + r}})
	default:
		var circle vg.Path
		circle.Move(vg.Point{X: at.X + r, Y: at.Y})
		circle.Arc(at, r, 0, 2*math.Pi)
		circle.Close()
		if style.Marker == Ring {
			c.SetLineStyle(line)
			c.Stroke(circle)
		} else {
			c.SetColor(ink)
			c.Fill(circle)
		}
	}
}
