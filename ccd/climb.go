package ccd

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/fault"
)

// climber maximises by a trust region around a quadratic model, whose curvature it learns from the gradients.
// Near the top it stops by the gain that the model still promises, which noise in the density cannot upset.
type climber struct {
	density   Density
	at        *Point
	curvature *mat.SymDense // of minus the log density
	radius    float64
	steps     int
}

const longestStep = 3

func newClimber(ctx context.Context, density Density, start []float64, curvature *mat.SymDense) (*climber, error) {
	c := &climber{density: density, at: NewPoint(start), curvature: mat.NewSymDense(len(start), nil), radius: 1.5}
	if err := density.Evaluate(ctx, c.at); err != nil {
		return nil, err
	}
	if c.at.failed() {
		return nil, fault.Convergence("the density cannot be evaluated at the start")
	}
	if curvature != nil {
		c.curvature.CopySym(curvature)
		return c, nil
	}
	// On a logarithmic scale, slope and curvature are of one size far from the top.
	for k, slope := range c.at.Grad {
		c.curvature.SetSym(k, k, 1+1.5*math.Abs(slope))
	}
	return c, nil
}

// climb steps until less than the tolerance is left to gain, or until done says so, and reports whether it got there.
func (c *climber) climb(ctx context.Context, tolerance float64, done func(*Point) bool) (bool, error) {
	for maxSteps := 150 + 20*len(c.at.X); c.steps < maxSteps; c.steps++ {
		if done != nil && done(c.at) {
			return false, nil
		}
		step, gain, inside := trustStep(c.curvature, c.at.Grad, c.radius)
		if gain < tolerance && (inside || c.radius > 1) {
			return true, nil
		}
		if c.radius < 1e-7 {
			return gain < 1e-4, nil // noise, or an edge past which the density fails
		}
		next := NewPoint(c.at.X)
		floats.Add(next.X, step)
		if err := c.density.Evaluate(ctx, next); err != nil {
			return false, err
		}
		length := floats.Norm(step, 2)
		if next.failed() {
			c.radius = length / 4
			continue
		}
		rise := next.LogProb - c.at.LogProb
		if gain < 1e-3 { // the gradients measure a small rise better than the values do
			rise = (floats.Dot(step, next.Grad) + floats.Dot(step, c.at.Grad)) / 2
		}
		switch {
		case rise < 0.1*gain:
			c.radius = length / 2
		case rise > 0.6*gain:
			c.radius = min(max(c.radius, 2*length), longestStep)
		}
		if rise < -10*gain-10 { // a cliff says little of the curvature here
			c.radius = length / 4
			continue
		}
		c.learn(step, next, rise)
		if rise > 0 {
			c.at = next
		}
	}
	return false, nil
}

// learn makes the BFGS update, for the curvature at the higher end of the step as a cubic through both ends gives it.
func (c *climber) learn(step []float64, next *Point, rise float64) {
	d := len(step)
	s, change := mat.NewVecDense(d, step), mat.NewVecDense(d, floats.SubTo(make([]float64, d), c.at.Grad, next.Grad))
	var expected mat.VecDense
	expected.MulVec(c.curvature, s)
	modelled, seen := mat.Dot(s, &expected), mat.Dot(s, change)
	if seen > 0 {
		cubic := 6*rise - 3*(floats.Dot(step, next.Grad)+floats.Dot(step, c.at.Grad))
		factor := min(max(1+math.Copysign(1, rise)*cubic/seen, 0.4), 2.5)
		change.ScaleVec(factor, change)
		seen *= factor
	}
	if least := 0.1 * modelled; seen < least { // Powell's damping keeps the model concave
		share := (modelled - least) / (modelled - seen)
		change.ScaleVec(share, change)
		change.AddScaledVec(change, 1-share, &expected)
		seen = least
	}
	c.curvature.SymRankOne(c.curvature, -1/modelled, &expected)
	c.curvature.SymRankOne(c.curvature, 1/seen, change)
}

// trustStep maximises gᵀs - ½ sᵀBs within the radius. It reports the gain, and whether the maximum lies inside.
func trustStep(curvature *mat.SymDense, gradient []float64, radius float64) (step []float64, gain float64, inside bool) {
	d := len(gradient)
	values, vectors := eigen(curvature)
	var along mat.VecDense
	along.MulVec(vectors.T(), mat.NewVecDense(d, gradient))
	rotated, shift := make([]float64, d), max(0, 1e-12*values[d-1]-values[0])
	for try := range 50 {
		var square, cube float64
		for k, value := range values {
			rotated[k] = along.AtVec(k) / (value + shift)
			square += rotated[k] * rotated[k]
			cube += rotated[k] * rotated[k] / (value + shift)
		}
		length := math.Sqrt(square)
		if length <= 1.01*radius {
			inside = try == 0
			break
		}
		shift += square / cube * (length/radius - 1) // Newton's method on 1/length
	}
	for k, value := range values {
		gain += rotated[k] * (along.AtVec(k) - value*rotated[k]/2)
	}
	step = make([]float64, d)
	mat.NewVecDense(d, step).MulVec(vectors, mat.NewVecDense(d, rotated))
	return step, gain, inside
}

// eigen returns the ascending eigenvalues of a finite matrix, and its eigenvectors as columns.
func eigen(a mat.Symmetric) ([]float64, *mat.Dense) {
	var (
		decomposition mat.EigenSym
		vectors       mat.Dense
	)
	if !decomposition.Factorize(a, true) {
		return eigen(identity(a.SymmetricDim()))
	}
	decomposition.VectorsTo(&vectors)
	return decomposition.Values(nil), &vectors
}

func identity(d int) *mat.SymDense {
	a := mat.NewSymDense(d, nil)
	for k := range d {
		a.SetSym(k, k, 1)
	}
	return a
}
