package ccd

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// warp is the increasing cubic x = center + scale·(y + skew·y² + tails·y³).
type warp struct {
	center, scale, skew, tails float64
}

func (w warp) at(y float64) float64    { return w.center + w.scale*y*(1+y*(w.skew+y*w.tails)) }
func (w warp) slope(y float64) float64 { return w.scale * (1 + y*(2*w.skew+3*y*w.tails)) }
func (w warp) bend(y float64) float64  { return w.scale * (2*w.skew + 6*y*w.tails) }

func (w warp) inverse(x float64) float64 {
	y := 0.0
	if w.tails > 0 {
		y = -w.skew / (3 * w.tails) // from the inflection Newton's method overshoots once, and then descends
	}
	for range 100 {
		step := (x - w.at(y)) / w.slope(y)
		if y += step; math.Abs(step) < 1e-12 {
			break
		}
	}
	return y
}

// fitWarp returns a warp that takes the standard normal nearly to the distribution with these quantiles.
func fitWarp(quantile func(score float64) float64) warp {
	const inner, outer = 1.0, 2.5
	center := quantile(0)
	odd := func(t float64) float64 { return (quantile(t) - quantile(-t)) / (2 * t) }
	even := func(t float64) float64 { return ((quantile(t)+quantile(-t))/2 - center) / (t * t) }
	cubic := max((odd(outer)-odd(inner))/(outer*outer-inner*inner), 0)
	scale := max(odd(inner)-cubic*inner*inner, odd(inner)/2, odd(outer)/3)
	skew := min(max((even(inner)+2*even(outer))/3/scale, -0.35), 0.35)
	// The slope then stays above a third of the scale.
	return warp{center, scale, skew, min(max(cubic/scale, skew*skew/2), 0.3)}
}

// chart gives coordinates z in which a density is nearly standard normal: xₖ = warpₖ(yₖ), with y = mean + root·z.
type chart struct {
	warps         []warp
	mean          []float64
	root, inverse *mat.Dense
	logVolume     float64 // log|root|
}

func newChart(warps []warp, mean []float64, covariance mat.Symmetric) *chart {
	d := len(mean)
	c := &chart{warps: warps, mean: mean, root: mat.NewDense(d, d, nil), inverse: mat.NewDense(d, d, nil)}
	values, vectors := eigen(covariance)
	for k, value := range values {
		sd := math.Sqrt(max(value, 1e-14*values[d-1]))
		c.logVolume += math.Log(sd)
		for i := range d {
			c.root.Set(i, k, vectors.At(i, k)*sd)
			c.inverse.Set(k, i, vectors.At(i, k)/sd)
		}
	}
	return c
}

// chartAt returns the chart of the Gaussian at a mode.
func chartAt(m *Mode) *chart {
	d, covariance := len(m.X), m.Covariance()
	warps, correlation := make([]warp, d), mat.NewSymDense(d, nil)
	for k := range warps {
		warps[k] = warp{center: m.X[k], scale: math.Sqrt(covariance.At(k, k))}
		for j := range k + 1 {
			correlation.SetSym(j, k, covariance.At(j, k)/(warps[j].scale*warps[k].scale))
		}
	}
	return newChart(warps, make([]float64, d), correlation)
}

// chartOf returns the chart that suits a sample.
func chartOf(s *Sample) *chart {
	d := s.Dim
	warps, y := make([]warp, d), make([]float64, len(s.X))
	for k := range warps {
		q := newQuantiles(s.values(func(x []float64) float64 { return x[k] }), s.Weight)
		warps[k] = fitWarp(q.atScore)
		// A table of the inverse is enough for moments.
		const steps, reach = 64, 8.0
		var table [steps + 1]float64
		for i := range table {
			table[i] = warps[k].at(reach * (2*float64(i)/steps - 1))
		}
		i := 0
		for _, m := range q.order {
			x := s.X[int(m)*d+k]
			for i < steps-1 && table[i+1] < x {
				i++
			}
			y[int(m)*d+k] = min(max(reach*(2*(float64(i)+(x-table[i])/(table[i+1]-table[i]))/steps-1), -reach), reach)
		}
	}
	mean, covariance := (&Sample{Dim: d, X: y, Weight: s.Weight}).Moments()
	for k := range d {
		covariance.SetSym(k, k, covariance.At(k, k)+1e-6)
	}
	return newChart(warps, mean, covariance)
}

// place sets x to the point with coordinates z, and returns the logarithm of the Jacobian there.
func (c *chart) place(z, x []float64) float64 {
	volume := 1.0
	for k, w := range c.warps {
		y := c.mean[k]
		for j, r := range c.root.RawRowView(k) {
			y += r * z[j]
		}
		x[k] = w.at(y)
		volume *= w.slope(y)
	}
	return c.logVolume + math.Log(volume)
}

// locate sets z to the coordinates of x, and returns the logarithm of the Jacobian there. Unless gradient is nil,
// it also replaces that, the gradient of a log density in x, with the gradient of the log density of z.
func (c *chart) locate(x, z, gradient []float64) float64 {
	var room [2 * MaxDim]float64
	y, inY := room[:len(x)], room[MaxDim:][:len(x)]
	logJacobian := c.logVolume
	for k, w := range c.warps {
		own := w.inverse(x[k])
		y[k] = own - c.mean[k]
		logJacobian += math.Log(w.slope(own))
		if gradient != nil {
			inY[k] = gradient[k]*w.slope(own) + w.bend(own)/w.slope(own)
		}
	}
	clear(gradient)
	for k := range z {
		z[k] = floats.Dot(c.inverse.RawRowView(k), y)
		if gradient != nil {
			floats.AddScaled(gradient, inY[k], c.root.RawRowView(k))
		}
	}
	return logJacobian
}
