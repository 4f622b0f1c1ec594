package ccd

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// correction interpolates the points' corrections, as a plane in x and what is left of it in a chart. The zero value is none.
type correction struct {
	origin, slopes []float64
	height         float64
	rest           *interpolant
}

func (p *Point) corrected() bool { return !p.failed() && !math.IsNaN(p.Correction) }

// fitPlane fits by least squares.
func fitPlane(points []*Point) (c correction) {
	known := Sample{Dim: len(points[0].X) + 1}
	for _, p := range points {
		if p.corrected() {
			known.X, known.Weight = append(append(known.X, p.X...), p.Correction), append(known.Weight, p.LogProb/2)
		}
	}
	if known.X == nil {
		return c
	}
	normalize(known.Weight)
	d := known.Dim - 1
	mean, covariance := known.Moments()
	c.origin, c.height, c.slopes = mean[:d], mean[d], make([]float64, d)
	for k := range d {
		covariance.SetSym(k, k, covariance.At(k, k)*(1+1e-6)+1e-20)
	}
	solveDefinite(c.slopes, covariance.SliceSym(0, d), mat.NewVecDense(d, mat.Col(nil, d, covariance)[:d]))
	return c
}

func (c *correction) plane(x []float64) float64 {
	sum := c.height
	for k, slope := range c.slopes {
		sum += slope * (x[k] - c.origin[k])
	}
	return sum
}

// tilt adds the plane to a point's log density, which it returns, and to a copy of its gradient.
func (c *correction) tilt(p *Point, gradient []float64) float64 {
	if copy(gradient, p.Grad); c.slopes != nil && gradient != nil {
		floats.Add(gradient, c.slopes)
	}
	return p.LogProb + c.plane(p.X)
}

func (c *correction) fitRest(ctx context.Context, points []*Point, places [][]float64) (err error) {
	var data []datum
	for i, p := range points {
		if p.corrected() {
			data = append(data, datum{z: places[i], value: p.Correction - c.plane(p.X), noise: 0.03})
		}
	}
	if data != nil {
		c.rest, err = fitInterpolant(ctx, data, 1.5*math.Sqrt(float64(len(places[0]))))
	}
	return err
}

func (c *correction) restAt(z []float64) float64 {
	if c.rest == nil {
		return 0
	}
	return c.rest.at(z)
}

// solveDefinite sets x to a⁻¹b, or leaves it if a is not positive definite.
func solveDefinite(x []float64, a mat.Symmetric, b *mat.VecDense) {
	var factor mat.Cholesky
	if factor.Factorize(a) {
		_ = factor.SolveVecTo(mat.NewVecDense(len(x), x), b) // the error only tells of a large condition number
	}
}
