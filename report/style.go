package report

import (
	"cmp"
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Color is a colour as 0xRRGGBB. Zero stands for the next colour of the plot's palette.
type Color uint32

// The palette, after Okabe and Ito, which most colour-blind readers can tell apart.
const (
	Blue   Color = 0x0072b2
	Orange Color = 0xe69f00
	Green  Color = 0x009e73
	Pink   Color = 0xcc79a7
	Sky    Color = 0x56b4e9
	Red    Color = 0xd55e00
	Gray   Color = 0x8a9099
	Black  Color = 0x1f2328

	white      Color = 0xffffff
	gridColor  Color = 0xe9ebee
	frameColor Color = 0xc4c9d0
	tickColor  Color = 0x59636e
)

func paletteColor(i int) Color {
	return [...]Color{Blue, Orange, Green, Pink, Sky, Red, Gray, Black}[i%8]
}

// RGBA implements color.Color.
func (c Color) RGBA() (r, g, b, a uint32) { return c.faded(1).RGBA() }

func (c Color) faded(opacity float64) color.NRGBA {
	return color.NRGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: uint8(255*min(max(opacity, 0), 1) + 0.5)}
}

// Marker is the shape of a point.
type Marker int

// The shapes of points.
const (
	Dot Marker = iota
	Ring
	Cross
	Diamond
)

// Style is the look of a layer. The zero value suits each kind of layer.
type Style struct {
	Color   Color
	Size    float64 // the width of a line or the radius of a marker, in points
	Opacity float64 // from 0 to 1; by default, points fade as they grow in number
	Dashed  bool
	Marker  Marker
}

func (s Style) stroke(defaultWidth float64) draw.LineStyle {
	line := draw.LineStyle{Color: s.Color.faded(cmp.Or(s.Opacity, 1)), Width: vg.Length(cmp.Or(s.Size, defaultWidth))}
	if s.Dashed {
		line.Dashes = []vg.Length{4, 3}
	}
	return line
}
