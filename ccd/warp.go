package ccd

import "math"

// warp is an increasing map x = center + scale·(y + skew·h(y)), where h is a hyperbola with h(0) = h'(0) = 0 that
// grows steep on the side of the skew's sign. With a skew of -2 it takes the standard normal nearly to the logarithm of an
// exponential, which is how a variance looks that the data cannot tell from zero.
type warp struct {
	center, scale, skew float64
}

// The hyperbola is √((y - vertex)² + width²) less its tangent at zero.
const (
	vertex, width = 2.0, 2.5
	atZero        = 3.2015621187164243 // √(vertex² + width²)
	mostSkew      = 2.2                // the slope then stays above a sixth of the scale
)

// at returns the map and its first two derivatives.
func (w warp) at(y float64) (x, slope, bend float64) {
	side := math.Copysign(1, w.skew)
	gap := side*y - vertex
	root := math.Sqrt(gap*gap + width*width)
	x = w.center + w.scale*(y+w.skew*(root-atZero+side*y*vertex/atZero))
	return x, w.scale * (1 + w.skew*side*(gap/root+vertex/atZero)), w.scale * w.skew * width * width / (root * root * root)
}

// inverse solves the quadratic equation that the map becomes when its root is isolated and squared.
func (w warp) inverse(x float64) float64 {
	side, skew := math.Copysign(1, w.skew), math.Abs(w.skew)
	// With g = side·y - vertex: skew·√(g² + width²) = rest - linear·g.
	linear := 1 + skew*vertex/atZero
	rest := side*(x-w.center)/w.scale + skew*atZero - linear*vertex
	leading := linear*linear - skew*skew
	gap := (rest*linear - skew*math.Sqrt(rest*rest+leading*width*width)) / leading
	return side * (gap + vertex)
}

// fitWarp returns the warp that has a distribution's median, and its quantiles at the normal scores ±2 as far as it can.
func fitWarp(quantile func(score float64) float64) warp {
	const score = 2
	center := quantile(0)
	long, short, side := quantile(score)-center, center-quantile(-score), 1.0
	if long < short {
		long, short, side = short, long, -1
	}
	unit := warp{scale: 1, skew: 1}
	steep, _, _ := unit.at(score)
	gentle, _, _ := unit.at(-score)
	steep, gentle = steep-score, gentle+score // h(±score)
	skew := min(score*(long-short)/(short*steep+long*gentle), mostSkew)
	if !(skew >= 0) { // a single value
		return warp{center: center, scale: 1e-9}
	}
	return warp{center, (long + short) / (2*score + skew*(steep-gentle)), side * skew}
}
