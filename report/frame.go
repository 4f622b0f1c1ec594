package report

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// drawAxes draws the grid, ticks and labels within c, and returns the panel that is left for the layers.
func (ch chart) drawAxes(c draw.Canvas, text *pens) *panel {
	const tickRoom, labelRoom, smallestSide = 14, 14, 10
	area := &panel{Canvas: c, x: ch.x, y: ch.y}
	area.Min.Y += tickRoom
	if ch.x.Label != "" {
		area.Min.Y += labelRoom
	}
	area.Max.Y = max(area.Max.Y, area.Min.Y+smallestSide)
	yCount := float64(area.Size().Y / 38)
	if ch.y.Names != nil {
		yCount = float64(area.Size().Y / 9.5)
	}
	yTicks, tickWidth := ch.y.ticks(yCount), vg.Length(16)
	for i, t := range yTicks {
		yTicks[i].text = text.tick.fit(t.text, 0.35*c.Size().X)
		tickWidth = max(tickWidth, text.tick.width(yTicks[i].text))
	}
	area.Min.X += tickWidth + 5
	if ch.y.Label != "" {
		area.Min.X += labelRoom
	}
	if ch.colors != nil {
		area.Max.X -= colorBarRoom - 10
	}
	area.Max.X = max(area.Max.X, area.Min.X+smallestSide)
	if ch.aspect > 0 {
		area.equalizeScales(ch.aspect)
		if area.Size().Y < 100 {
			yTicks = ch.y.ticks(2)
		}
	}
	area.x.from, area.x.to, area.y.from, area.y.to = area.Min.X, area.Max.X, area.Min.Y, area.Max.Y

	grid := draw.LineStyle{Color: gridColor, Width: 0.6}
	for _, t := range yTicks {
		if y, _ := area.y.place(t.value); t.text != "" {
			c.StrokeLine2(grid, area.Min.X, y, area.Max.X, y)
			text.tick.write(c, vg.Point{X: area.Min.X - 4, Y: y}, alignRight, t.text)
		}
	}
	for _, t := range area.horizontalTicks(text.tick) {
		x, _ := area.x.place(t.value)
		c.StrokeLine2(grid, x, area.Min.Y, x, area.Max.Y)
		text.tick.write(c, vg.Point{X: x, Y: area.Min.Y - 8}, alignCenter, t.text)
	}
	c.SetLineStyle(draw.LineStyle{Color: frameColor, Width: 0.6})
	c.Stroke(area.Rectangle.Path())
	middle := area.Center()
	text.label.write(c, vg.Point{X: middle.X, Y: area.Min.Y - tickRoom - 7}, alignCenter, text.label.fit(ch.x.Label, area.Size().X))
	if ch.y.Label != "" {
		text.label.writeUpwards(c, vg.Point{X: area.Min.X - tickWidth - labelRoom, Y: middle.Y}, text.label.fit(ch.y.Label, area.Size().Y+6))
	}
	return area
}

// horizontalTicks returns as many ticks as have room for their text.
func (p *panel) horizontalTicks(text pen) []tick {
	for count := float64(p.Size().X / 48); ; count *= 0.8 {
		ticks := p.x.ticks(count)
		var widest vg.Length
		for i, t := range ticks {
			ticks[i].text = text.fit(t.text, p.Size().X/2.5)
			widest = max(widest, text.width(ticks[i].text))
		}
		if count <= 2 || vg.Length(len(ticks))*(widest+10) <= p.Size().X {
			return ticks
		}
	}
}

// equalizeScales shrinks the panel towards its top left corner until a unit of x is aspect times as long as one of y.
// A very narrow map gets a wider span instead.
func (p *panel) equalizeScales(aspect float64) {
	size, across, up := p.Size(), aspect*p.x.shown.width(), p.y.shown.width()
	unit := max(across/float64(size.X), up/float64(size.Y))
	width, height := max(vg.Length(across/unit), size.X/4), max(vg.Length(up/unit), size.Y/4)
	p.x.shown, p.y.shown = p.x.shown.resized(unit*float64(width)/aspect), p.y.shown.resized(unit*float64(height))
	p.Max.X, p.Min.Y = p.Min.X+width, p.Max.Y-height
}
