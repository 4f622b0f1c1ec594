package report

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// keyShape is how a layer appears in a legend.
type keyShape int

const (
	lineKey keyShape = iota
	markerKey
	patchKey
)

// drawLegend writes the named layers in rows along the top of c, and returns the height that they took.
func drawLegend(c draw.Canvas, text pen, sketches []sketch) vg.Length {
	const keyWidth, rowHeight, gap, mostRows = 14, 13, 14, 4
	var rows vg.Length
	x := c.Max.X
	for _, s := range sketches {
		if s.name == "" {
			continue
		}
		name := text.fit(s.name, c.Size().X-keyWidth-4)
		width := keyWidth + 4 + text.width(name)
		if x+width > c.Max.X {
			if rows == mostRows {
				break
			}
			x, rows = c.Min.X, rows+1
		}
		y := c.Max.Y - (rows-0.5)*rowHeight
		style := s.style
		switch s.key {
		case lineKey:
			style.Size, style.Opacity = 0, 0
			c.StrokeLine2(style.stroke(1.6), x, y, x+keyWidth, y)
		case markerKey:
			style.Size, style.Opacity = 2.8, 0
			drawMarker(c, style, vg.Point{X: x + keyWidth - 4, Y: y})
		case patchKey:
			c.SetColor(style.Color.faded(style.Opacity))
			c.Fill(vg.Rectangle{Min: vg.Point{X: x, Y: y - 4}, Max: vg.Point{X: x + keyWidth, Y: y + 4}}.Path())
		}
		text.write(c, vg.Point{X: x + keyWidth + 4, Y: y}, alignLeft, name)
		x += width + gap
	}
	return rows * rowHeight
}
