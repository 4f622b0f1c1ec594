package report

import (
	"image"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Colors says how a map turns values into colours. The zero value runs from dark to light over the values.
type Colors struct {
	Min, Max  float64 // the values at the ends of the scale, if Min < Max
	Log       bool
	Diverging bool    // blue below Center and red above it
	Center    float64 // 0 by default, or 1 with Log
}

// colorScale is Colors fitted to values.
type colorScale struct {
	scale
	ramp []Color
}

func (c Colors) fit(values []float64) *colorScale {
	axis := Axis{Log: c.Log, Min: c.Min, Max: c.Max}
	// Samples of viridis, by Smith and van der Walt, and of ColorBrewer's RdBu, by Brewer.
	s := &colorScale{scale{Axis: axis, shown: axis.reach([][]float64{values}), to: 1},
		[]Color{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}}
	if c.Diverging {
		s.ramp = []Color{0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xf4a582, 0xd6604d, 0xb2182b}
		center := axis.warp(c.Center)
		if !showable(center) {
			center = 0
		}
		half := max(s.shown.high-center, center-s.shown.low)
		s.shown = span{center - half, center + half}
	}
	return s
}

// of returns the colour of a value, or false if it has none.
func (s *colorScale) of(value float64) (Color, bool) {
	share, ok := s.place(value)
	if !ok {
		return 0, false
	}
	return s.along(float64(share)), true
}

func (s *colorScale) along(share float64) (blend Color) {
	place := min(max(share, 0), 1) * float64(len(s.ramp)-1)
	i := min(int(place), len(s.ramp)-2)
	for shift := 0; shift < 24; shift += 8 {
		from, to := float64(s.ramp[i]>>shift&0xff), float64(s.ramp[i+1]>>shift&0xff)
		blend |= Color(math.Round(from+(to-from)*(place-float64(i)))) << shift
	}
	return blend
}

const colorBarRoom = 52

// drawBar draws the scale to the right of a panel.
func (s *colorScale) drawBar(c draw.Canvas, text pen) {
	const steps, width = 256, 9
	inset := max(0, c.Size().Y-170) / 2
	bar := vg.Rectangle{Min: vg.Point{X: c.Max.X + 8, Y: c.Min.Y + inset}, Max: vg.Point{X: c.Max.X + 8 + width, Y: c.Max.Y - inset}}
	gradient := image.NewNRGBA(image.Rect(0, 0, 2*width, steps))
	for y := range steps {
		for x := range 2 * width {
			gradient.Set(x, y, s.along(1-float64(y)/(steps-1)))
		}
	}
	c.DrawImage(bar, gradient)
	ruler := s.scale
	ruler.from, ruler.to = bar.Min.Y, bar.Max.Y
	for _, t := range ruler.ticks(float64(bar.Size().Y / 35)) {
		y, _ := ruler.place(t.value)
		c.StrokeLine2(draw.LineStyle{Color: tickColor, Width: 0.5}, bar.Max.X, y, bar.Max.X+2, y)
		text.write(c, vg.Point{X: bar.Max.X + 4, Y: y}, alignLeft, t.text)
	}
}
