package ccd

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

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
		values := s.values(func(x []float64) float64 { return x[k] })
		warps[k] = fitWarp(newQuantiles(values, s.Weight).atScore)
		for i, x := range values {
			y[i*d+k] = warps[k].inverse(x)
		}
	}
	mean, covariance := (&Sample{Dim: d, X: y, Weight: s.Weight}).Moments()
	for k := range d {
		covariance.SetSym(k, k, covariance.At(k, k)+1e-6)
	}
	return newChart(warps, mean, covariance)
}

// shifted returns the chart moved as from one point to another.
func (c *chart) shifted(from, to []float64) *chart {
	moved := *c
	moved.warps = slices.Clone(c.warps)
	for k := range moved.warps {
		moved.warps[k].center += to[k] - from[k]
	}
	return &moved
}

// place sets x to the point with coordinates z, and returns the logarithm of the Jacobian there.
func (c *chart) place(z, x []float64) float64 {
	volume := 1.0
	for k, w := range c.warps {
		y := c.mean[k]
		for j, r := range c.root.RawRowView(k) {
			y += r * z[j]
		}
		var slope float64
		x[k], slope, _ = w.at(y)
		volume *= slope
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
		_, slope, bend := w.at(own)
		logJacobian += math.Log(slope)
		if gradient != nil {
			inY[k] = gradient[k]*slope + bend/slope
		}
	}
	clear(gradient)
	for k := range z {
		z[k] = 0
		for j, weight := range c.inverse.RawRowView(k) {
			z[k] += weight * y[j]
		}
		if gradient != nil {
			for j, weight := range c.root.RawRowView(k) {
				gradient[j] += weight * inY[k]
			}
		}
	}
	return logJacobian
}
