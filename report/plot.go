package report

import (
	"cmp"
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
	aspect   float64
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
		c.aspect, onZero = cmp.Or(c.aspect, s.aspect), onZero || s.onZero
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
