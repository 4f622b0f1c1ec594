package report

import (
	"io"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/latentgo/latent/internal/fault"
)

// Plot is a pair of axes with layers on them. To set its size, put it in a Figure.
type Plot struct {
	Title    string
	X, Y     Axis
	Layers   []Layer
	NoLegend bool
}

// Add appends layers to the plot.
func (p *Plot) Add(layers ...Layer) { p.Layers = append(p.Layers, layers...) }

// Save writes the plot to a file whose name ends in .svg or .png.
func (p Plot) Save(path string) error { return Figure{Plots: []Plot{p}}.Save(path) }

// WriteSVG writes the plot as SVG.
func (p Plot) WriteSVG(w io.Writer) error { return Figure{Plots: []Plot{p}}.WriteSVG(w) }

// WritePNG writes the plot as PNG.
func (p Plot) WritePNG(w io.Writer) error { return Figure{Plots: []Plot{p}}.WritePNG(w) }

// chart is a plot with its colours and spans settled.
type chart struct {
	sketches []sketch
	x, y     scale
	isMap    bool
	colors   *colorScale
}

func (p Plot) settle() (chart, error) {
	c := chart{x: scale{Axis: p.X}, y: scale{Axis: p.Y}}
	var xs, ys [][]float64
	colorsTaken, onZero := 0, false
	for i, layer := range p.Layers {
		if layer == nil {
			return c, fault.Input("report: layer %d of the plot %q is nil", i+1, p.Title)
		}
		s, err := layer.draft(p.X)
		if err != nil {
			return c, err
		}
		if s.style.Color == 0 {
			s.style.Color = paletteColor(colorsTaken)
			colorsTaken++
		}
		if c.y.Names == nil {
			c.y.Names = s.rows
		}
		if s.colors != nil {
			c.colors = s.colors
		}
		c.sketches, xs, ys = append(c.sketches, s), append(xs, s.x...), append(ys, s.y...)
		c.isMap, onZero = c.isMap || s.isMap, onZero || s.onZero
	}
	if onZero {
		ys = append(ys, []float64{0})
	}
	c.x.shown, c.y.shown = p.X.cover(xs), p.Y.cover(ys)
	if onZero && !p.Y.Log && p.Y.reach(ys).low == 0 {
		c.y.shown.low = 0
	}
	return c, nil
}

func (p Plot) draw(c draw.Canvas, text *pens) error {
	chart, err := p.settle()
	if err != nil {
		return err
	}
	c = draw.Crop(c, 6, -12, 4, -6)
	if p.Title != "" {
		text.title.write(c, vg.Point{X: c.Min.X, Y: c.Max.Y - 7}, alignLeft, text.title.fit(p.Title, c.Size().X))
		c.Max.Y -= 17
	}
	if !p.NoLegend {
		c.Max.Y -= drawLegend(c, text.tick, chart.sketches)
	}
	c.Max.Y -= 3
	area := chart.drawAxes(c, text)
	for _, s := range chart.sketches {
		s.paint(area, s.style)
	}
	if chart.colors != nil {
		chart.colors.drawBar(area.Canvas, text.tick)
	}
	return nil
}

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
	if ch.isMap {
		area.equalizeScales()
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
		text.label.writeUpwards(c, vg.Point{X: area.Min.X - tickWidth - labelRoom, Y: middle.Y}, text.label.fit(ch.y.Label, c.Size().Y))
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

// equalizeScales shrinks the panel towards its top left corner until a unit has the same length on both axes.
// A very narrow map gets a wider span instead.
func (p *panel) equalizeScales() {
	size := p.Size()
	unit := max(p.x.shown.width()/float64(size.X), p.y.shown.width()/float64(size.Y))
	width, height := max(vg.Length(p.x.shown.width()/unit), size.X/4), max(vg.Length(p.y.shown.width()/unit), size.Y/4)
	p.x.shown, p.y.shown = p.x.shown.resized(unit*float64(width)), p.y.shown.resized(unit*float64(height))
	p.Max.X, p.Min.Y = p.Min.X+width, p.Max.Y-height
}
