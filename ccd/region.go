package ccd

import (
	"context"
	"math"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
)

// region is the part of a density that belongs to one mode, with what is known of it.
type region struct {
	mode   *Mode
	share  func(x []float64) float64 // the logarithm of the part of the density at x that is this region's; nil for all
	points []*Point

	chart      *chart
	places     [][]float64 // of the points, in the chart
	level      float64     // the log density of z is about level - ½|z|² + residual, which includes the correction's plane
	ceiling    float64     // of the residual, which must not invent peaks where there are no points
	residual   *interpolant
	correction correction

	z           []float64 // the sample in the chart
	sample      Sample
	logDrawn    []float64 // the density from which it comes
	logDensity  []float64 // of z there
	corrections []float64
	logMass     float64

	change, err float64 // that the last points made, and the error that they leave
	wary        bool    // its tails are to be followed
	tails       []tail
	searched    int // evaluations beside those of the points
}

func newRegion(mode *Mode, share func(x []float64) float64, sampleSize int) *region {
	r := &region{mode: mode, share: share, chart: chartAt(mode)}
	r.drawSample(sampleSize)
	return r
}

// drawSample gives the region a sample of that size, not yet weighed.
func (r *region) drawSample(size int) {
	d := len(r.mode.X)
	r.z, r.sample = quasiNormal(d, size), Sample{Dim: d, X: make([]float64, size*d), Weight: make([]float64, size)}
	r.logDrawn, r.logDensity, r.corrections = make([]float64, size), make([]float64, size), make([]float64, size)
	for i := 0; i < size; i += 2 {
		r.logDrawn[i] = logSampleDensity(d, squaredNorm(r.zAt(i)))
		r.logDrawn[i+1] = r.logDrawn[i]
	}
	r.setChart(r.chart)
}

func (r *region) zAt(i int) []float64 { return r.z[i*r.sample.Dim : (i+1)*r.sample.Dim] }

// inChart returns the sample in the chart's coordinates.
func (r *region) inChart() Sample { return Sample{Dim: r.sample.Dim, X: r.z, Weight: r.sample.Weight} }

func (r *region) setChart(c *chart) {
	r.chart = c
	for i := range r.logDrawn {
		c.place(r.zAt(i), r.sample.At(i))
	}
}

// inChartAt returns a point's log density in the chart, with the correction's plane and the region's share. It sets the place, and the gradient
// unless that is nil.
func (r *region) inChartAt(p *Point, z, gradient []float64) float64 {
	logDensity := r.correction.tilt(p, gradient)
	if r.share != nil {
		logDensity += r.share(p.X)
		if gradient != nil {
			floats.Add(gradient, fd.Gradient(nil, r.share, p.X, nil))
		}
	}
	return logDensity + r.chart.locate(p.X, z, gradient)
}

// maxEquations bounds the values and derivatives that are interpolated.
const maxEquations = 3000

// fit interpolates the points in the present chart, and weighs the sample.
func (r *region) fit(ctx context.Context) error {
	d := r.sample.Dim
	var data []datum
	r.places, r.level, r.correction = r.places[:0], math.Inf(-1), fitPlane(r.points)
	for _, p := range r.points {
		at := datum{z: make([]float64, d), gradient: make([]float64, d)}
		at.value = r.inChartAt(p, at.z, at.gradient)
		if r.places = append(r.places, at.z); !p.failed() && (len(data)+1)*(d+1) <= maxEquations {
			data, r.level = append(data, at), max(r.level, at.value)
		}
	}
	if data == nil {
		return fault.Convergence("the density fails at every point of the design")
	}
	r.ceiling = math.Inf(-1)
	for i := range data {
		at := &data[i]
		fall, slope := r.flatten(r.level - at.value)
		trend, trendSlope := r.flatten(squaredNorm(at.z) / 2)
		at.value = trend - fall
		r.ceiling = max(r.ceiling, at.value+1.5)
		floats.Scale(slope, at.gradient)
		floats.AddScaled(at.gradient, trendSlope, at.z)
		at.noise = 0.003 * math.Exp(min(max(fall-float64(d)/2, 0)/2, 6)) // loose where the density is low
	}
	length := 2.5 * math.Sqrt(float64(d))
	var err error
	if r.residual, err = fitInterpolant(ctx, data, length); err != nil {
		return err
	}
	if err := r.correction.fitRest(ctx, r.points, r.places); err != nil {
		return err
	}
	return r.weigh(ctx)
}

// A fall in the log density turns logarithmic, on the scale of softness, from deepFall plus the number of dimensions.
const deepFall, softness = 6, 3

// flatten compresses a deep fall, and returns the slope of doing so. Such a fall matters only in being deep, and would
// make ripples higher up.
func (r *region) flatten(fall float64) (flat, slope float64) {
	deep := deepFall + float64(r.sample.Dim)
	if fall <= deep {
		return fall, 1
	}
	return deep + softness*math.Asinh((fall-deep)/softness), 1 / math.Hypot(1, (fall-deep)/softness)
}

// at returns the interpolated log density of z, and the part of it that is the correction's rest.
func (r *region) at(z []float64) (logDensity, rest float64) {
	trend, _ := r.flatten(squaredNorm(z) / 2)
	fall := trend - min(r.residual.at(z), r.ceiling)
	if deep := deepFall + float64(len(z)); fall > deep {
		fall = deep + softness*math.Sinh(min((fall-deep)/softness, 10))
	}
	// The interpolant may promise more than any point has shown, but not without bound.
	rest = r.correction.restAt(z)
	return r.level - max(fall, -3) + rest, rest
}

func (r *region) weigh(ctx context.Context) error {
	weights := r.sample.Weight
	for i := range weights {
		if i%256 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		z := r.zAt(i)
		r.logDensity[i], r.corrections[i] = r.at(z)
		r.corrections[i] += r.correction.plane(r.sample.At(i))
		weights[i] = r.logDensity[i] - r.logDrawn[i]
	}
	r.logMass = normalize(weights) - math.Log(float64(len(weights)))
	return nil
}

// normalize turns logarithms into weights that sum to one, and returns the logarithm of what they summed to.
func normalize(weights []float64) float64 {
	top := floats.Max(weights)
	floats.AddConst(-top, weights)
	kernel.Exp(weights, weights)
	sum := kernel.Sum(weights)
	floats.Scale(1/sum, weights)
	return top + math.Log(sum)
}

// misfit says how far the weighted sample is from standard normal in the chart; below 1 is near enough.
func (r *region) misfit() float64 {
	d := r.sample.Dim
	sample := r.inChart()
	mean, covariance := sample.Moments()
	values, _ := eigen(covariance)
	return max(floats.Norm(mean, math.Inf(1))/0.15, math.Abs(math.Log(values[0]))/0.3, math.Abs(math.Log(values[d-1]))/0.2)
}

// settle renews the chart, at most that many times, until it suits the density that is interpolated in it.
func (r *region) settle(ctx context.Context, renewals int) error {
	for range renewals {
		if r.misfit() < 1 {
			break
		}
		tempered := r.sample.tempered(float64(len(r.sample.Weight)) / 20)
		r.setChart(chartOf(&tempered))
		if err := r.fit(ctx); err != nil {
			return err
		}
	}
	return nil
}

// add evaluates the density at new places, each from the nearest good point that it has.
func (r *region) add(ctx context.Context, density Density, places [][]float64) error {
	known := r.points
	for _, z := range places {
		p := NewPoint(z)
		r.chart.place(z, p.X)
		p.Index, p.From = len(r.points)+1, r.mode.Point
		nearest := math.Inf(1)
		for i, at := range r.places {
			if distance := squaredDistance(z, at); distance < nearest && !known[i].failed() {
				nearest, p.From = distance, known[i]
			}
		}
		r.points = append(r.points, p)
	}
	r.places = append(r.places, places...)
	return density.Evaluate(ctx, r.points[len(known):]...)
}
