package report

import (
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/latentgo/latent/internal/special"
)

// Axis describes one axis of a plot. The zero value is a linear axis that spans the layers.
type Axis struct {
	Label    string
	Log      bool
	Min, Max float64  // the span shown, if Min < Max
	Dates    bool     // values are seconds since 1970 in UTC, and are shown as dates
	Names    []string // if given, the values 0, 1, 2 … are shown as these names
}

// span is an interval that grows to hold values.
type span struct{ low, high float64 }

func emptySpan() span { return span{math.Inf(1), math.Inf(-1)} }

func (s *span) add(v float64) { s.low, s.high = min(s.low, v), max(s.high, v) }
func (s span) width() float64 { return s.high - s.low }
func (s span) empty() bool    { return s.low > s.high }

// largestShown keeps the width of every span finite.
const largestShown = 1e300

func showable(v float64) bool { return math.Abs(v) <= largestShown }

// warp returns the place of a value along the axis, before scaling.
func (a Axis) warp(v float64) float64 {
	if a.Log {
		return math.Log10(v)
	}
	return v
}

func (a Axis) unwarp(w float64) float64 {
	if a.Log {
		return math.Pow(10, w)
	}
	return w
}

// limits returns the warped span that the user gave, or false if there is none that can be shown.
func (a Axis) limits() (span, bool) {
	s := span{a.warp(a.Min), a.warp(a.Max)}
	return s, s.width() > 0 && showable(s.low) && showable(s.high)
}

// reach returns the axis's limits, or else the warped span of the data.
func (a Axis) reach(columns [][]float64) span {
	s, given := a.limits()
	if given {
		return s.opened()
	}
	s = emptySpan()
	for _, column := range columns {
		for _, v := range column {
			if w := a.warp(v); showable(w) {
				s.add(w)
			}
		}
	}
	return s.opened()
}

// cover is reach with a margin around the data.
func (a Axis) cover(columns [][]float64) span {
	s := a.reach(columns)
	if _, given := a.limits(); given {
		return s
	}
	return s.resized(1.08 * s.width())
}

func (s span) resized(width float64) span {
	margin := (width - s.width()) / 2
	return span{s.low - margin, s.high + margin}
}

// opened gives some width to a span that has none.
func (s span) opened() span {
	size := max(-s.low, s.high)
	switch {
	case s.empty():
		return span{0, 1}
	case size < 1/largestShown:
		return span{-1, 1}
	case s.width() <= 1e-12*size:
		return span{s.low - size/10, s.high + size/10}
	}
	return s
}

// scale maps the values of an axis to places on the page.
type scale struct {
	Axis
	shown    span
	from, to vg.Length
}

func (s scale) place(v float64) (at vg.Length, ok bool) {
	w := s.warp(v)
	// Far beyond the panel, a place serves only as a direction.
	share := special.Clamp((w-s.shown.low)/s.shown.width(), 1e6)
	return s.from + vg.Length(share)*(s.to-s.from), showable(w)
}

func (s scale) unitsPerPoint() float64 { return s.shown.width() / float64(s.to-s.from) }
