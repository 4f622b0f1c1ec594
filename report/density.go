package report

import (
	"cmp"
	"math"

	"github.com/latentgo/latent/internal/fault"
)

// Distribution is what Density draws. The marginals of a fit and gonum's distributions are such.
type Distribution interface {
	Prob(x float64) float64
	Quantile(p float64) float64
}

// Density is the density curve of a distribution, between its 0.1% and 99.9% quantiles or the limits of the axis.
// On a logarithmic axis it is the density of log₁₀ x, so that areas are still probabilities.
type Density struct {
	Name string
	Of   Distribution
	Fill bool // shades the area under the curve
	Style
}

func (l Density) draft(axis Axis) (sketch, error) {
	if l.Of == nil {
		return sketch{}, fault.Input("report: the Density layer %q has no distribution", l.Name)
	}
	if !(axis.Min < axis.Max) {
		axis.Min, axis.Max = l.Of.Quantile(0.001), l.Of.Quantile(0.999)
	}
	x, y := densityCurve(l.Of.Prob, axis)
	curve := Line{Name: l.Name, X: x, Y: y, Style: l.Style}
	if l.Fill {
		curve.Lower, curve.Upper = make([]float64, len(x)), y
	}
	s, err := curve.draft(axis)
	s.onZero = true
	return s, err
}

// densityCurve evaluates a density between the limits of an axis, as a density along that axis.
func densityCurve(density func(float64) float64, axis Axis) (x, y []float64) {
	const points = 241
	low, high := axis.warp(axis.Min), axis.warp(axis.Max)
	if !showable(low) || !showable(high) {
		return nil, nil
	}
	for i := range points {
		at, jacobian := low+(high-low)*float64(i)/(points-1), 1.0
		if axis.Log {
			at = math.Pow(10, at)
			jacobian = at * math.Ln10
		}
		x, y = append(x, at), append(y, density(at)*jacobian)
	}
	return x, y
}

// Histogram shows values as bars whose total area is 1, so that it compares with a Density.
// On a logarithmic axis the bins are of equal width in the logarithm.
type Histogram struct {
	Name   string
	Values []float64
	Bins   int // at most 1000; by default it grows with the cube root of the number of values
	Style
}

func (l Histogram) draft(axis Axis) (sketch, error) {
	if l.Bins < 0 || l.Bins > 1000 {
		return sketch{}, fault.Input("report: the Histogram layer %q asks for %d bins: give from 1 to 1000", l.Name, l.Bins)
	}
	var values []float64
	for _, v := range l.Values {
		if showable(axis.warp(v)) {
			values = append(values, axis.warp(v))
		}
	}
	bins, covered := cmp.Or(l.Bins, min(5+int(2*math.Cbrt(float64(len(values)))), 80)), axis.reach([][]float64{l.Values})
	width := covered.width() / float64(bins)
	heights := make([]float64, bins)
	for _, v := range values {
		if place := (v - covered.low) / width; -1e-9 < place && place < float64(bins)+1e-9 {
			heights[min(int(place), bins-1)] += 1 / (width * float64(len(values)))
		}
	}
	var x, y []float64
	for i, height := range heights {
		left := covered.low + float64(i)*width
		x, y = append(x, axis.unwarp(left), axis.unwarp(left+width)), append(y, height, height)
	}
	l.Opacity = cmp.Or(l.Opacity, 0.4)
	s, err := Band{Name: l.Name, X: x, Lower: make([]float64, len(x)), Upper: y, Style: l.Style}.draft(axis)
	s.onZero = true
	return s, err
}
