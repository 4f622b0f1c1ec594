package report

import (
	"cmp"
	"fmt"
	"math"

	"github.com/latentgo/latent/internal/fault"
)

// Layer is something drawn on a plot. Later layers cover earlier ones.
type Layer interface {
	draft(x Axis) (sketch, error)
}

// sketch is what a plot needs to know of a layer.
type sketch struct {
	name   string
	style  Style
	key    keyShape
	x, y   [][]float64 // the values that the axes must span
	paint  func(p *panel, style Style)
	rows   []string // the names along the vertical axis
	onZero bool     // the layer stands on the horizontal axis
	aspect float64  // on a map, the length of a unit of x beside one of y
	colors *colorScale
}

// sameLength checks that each column has n values.
func sameLength(kind, name string, n int, columns ...[]float64) error {
	for _, column := range columns {
		if len(column) != n {
			return fault.Input("report: the columns of the %s layer %q differ in length: %d and %d", kind, name, n, len(column))
		}
	}
	return nil
}

// orCounting returns x, or 1, 2 … n if x is nil.
func orCounting(x []float64, n int) []float64 {
	if x != nil {
		return x
	}
	x = make([]float64, n)
	for i := range x {
		x[i] = float64(i + 1)
	}
	return x
}

// Points is a scatter of markers.
type Points struct {
	Name string
	X, Y []float64 // a nil X counts from 1
	// Weights, if not nil, set the markers' areas. The heaviest has the size of the style.
	Weights []float64
	Style
}

func (l Points) draft(Axis) (sketch, error) {
	x, crowd := orCounting(l.X, len(l.Y)), float64(len(l.Y))
	l.Size = cmp.Or(l.Size, min(max(9/math.Pow(crowd, 0.27), 1.1), 3))
	l.Opacity = cmp.Or(l.Opacity, min(max(12/math.Sqrt(crowd), 0.15), 1))
	columns, heaviest := [][]float64{l.Y}, Axis{}.reach([][]float64{l.Weights}).high
	if l.Weights != nil {
		columns = append(columns, l.Weights)
	}
	paint := func(p *panel, style Style) {
		for i := range x {
			if l.Weights != nil {
				style.Size = 0.7
				if radius := l.Size * math.Sqrt(l.Weights[i]/heaviest); radius > style.Size && showable(radius) {
					style.Size = radius
				}
			}
			p.marker(style, x[i], l.Y[i])
		}
	}
	return sketch{name: l.Name, style: l.Style, key: markerKey, x: [][]float64{x}, y: [][]float64{l.Y}, paint: paint},
		sameLength("Points", l.Name, len(x), columns...)
}

// Line joins points in the order given, over a band from Lower to Upper if those are not nil.
type Line struct {
	Name         string
	X, Y         []float64 // a nil X counts from 1
	Lower, Upper []float64
	Style
}

const bandOpacity = 0.2

func (l Line) draft(Axis) (sketch, error) {
	x, columns := orCounting(l.X, len(l.Y)), [][]float64{l.Y}
	banded := l.Lower != nil || l.Upper != nil
	if banded {
		columns = append(columns, l.Lower, l.Upper)
	}
	paint := func(p *panel, style Style) {
		if banded {
			p.band(style.Color.faded(bandOpacity), x, l.Lower, l.Upper)
		}
		p.line(style.stroke(1.5), x, l.Y)
	}
	return sketch{name: l.Name, style: l.Style, key: lineKey, x: [][]float64{x}, y: columns, paint: paint},
		sameLength("Line", l.Name, len(x), columns...)
}

// Band fills the space between two curves.
type Band struct {
	Name            string
	X, Lower, Upper []float64 // a nil X counts from 1
	Style
}

func (l Band) draft(Axis) (sketch, error) {
	x := orCounting(l.X, len(l.Lower))
	l.Opacity = cmp.Or(l.Opacity, bandOpacity)
	paint := func(p *panel, style Style) { p.band(style.Color.faded(style.Opacity), x, l.Lower, l.Upper) }
	return sketch{name: l.Name, style: l.Style, key: patchKey, x: [][]float64{x}, y: [][]float64{l.Lower, l.Upper}, paint: paint},
		sameLength("Band", l.Name, len(x), l.Lower, l.Upper)
}

// Traces returns a thin line for each chain of draws, against the number of the draw.
func Traces(chains ...[]float64) []Layer {
	layers := make([]Layer, len(chains))
	for i, chain := range chains {
		layers[i] = Line{Name: fmt.Sprint("chain ", i+1), Y: chain, Style: traceStyle()}
	}
	return layers
}

func traceStyle() Style { return Style{Size: 0.5, Opacity: 0.75} }

// HRule is a horizontal line across the plot, grey by default.
type HRule struct {
	Name string
	Y    float64
	Style
}

func (l HRule) draft(Axis) (sketch, error) {
	l.Color = cmp.Or(l.Color, Gray)
	paint := func(p *panel, style Style) {
		if y, ok := p.y.place(l.Y); ok && p.ContainsY(y) {
			p.StrokeLine2(style.stroke(0.9), p.Min.X, y, p.Max.X, y)
		}
	}
	return sketch{name: l.Name, style: l.Style, key: lineKey, y: [][]float64{{l.Y}}, paint: paint}, nil
}

// VRule is a vertical line across the plot, grey by default.
type VRule struct {
	Name string
	X    float64
	Style
}

func (l VRule) draft(Axis) (sketch, error) {
	l.Color = cmp.Or(l.Color, Gray)
	paint := func(p *panel, style Style) {
		if x, ok := p.x.place(l.X); ok && p.ContainsX(x) {
			p.StrokeLine2(style.stroke(0.9), x, p.Min.Y, x, p.Max.Y)
		}
	}
	return sketch{name: l.Name, style: l.Style, key: lineKey, x: [][]float64{{l.X}}, paint: paint}, nil
}

// Intervals draws a horizontal interval with a marker for each row, from the top down.
type Intervals struct {
	Name                 string
	Labels               []string // may be nil; if they do not all fit, some are shown
	Center, Lower, Upper []float64
	Shift                float64 // moves the intervals down by a share of a row, to set two layers side by side
	Style
}

func (l Intervals) draft(Axis) (sketch, error) {
	n := len(l.Center)
	rows := make([]string, n)
	for i := range min(n, len(l.Labels)) {
		rows[n-1-i] = l.Labels[i]
	}
	if l.Labels != nil && len(l.Labels) != n {
		return sketch{}, fault.Input("report: the Intervals layer %q has %d labels for %d rows", l.Name, len(l.Labels), n)
	}
	paint := func(p *panel, style Style) {
		spacing := 1 / p.y.unitsPerPoint()
		line := Style{Color: style.Color, Opacity: cmp.Or(style.Opacity, 0.55), Dashed: style.Dashed}.stroke(min(max(0.6*spacing, 0.3), 1.6))
		style.Size = cmp.Or(style.Size, min(max(0.4*spacing, 0.8), 2.6))
		for i := range n {
			y := float64(n-1-i) - l.Shift
			p.line(line, []float64{l.Lower[i], l.Upper[i]}, []float64{y, y})
			p.marker(style, l.Center[i], y)
		}
	}
	return sketch{name: l.Name, style: l.Style, key: markerKey, rows: rows, paint: paint,
			x: [][]float64{l.Center, l.Lower, l.Upper}, y: [][]float64{{-0.5, float64(n) - 0.5}}},
		sameLength("Intervals", l.Name, n, l.Lower, l.Upper)
}
