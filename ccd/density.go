package ccd

import (
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/internal/special"
)

// Density is a density on all of ℝᵈ, known up to a constant.
type Density struct {
	// Eval sets the point's LogProb and fills its Grad. Where it cannot, it leaves LogProb at -Inf.
	// An error ends the work. Calls with different workers run at the same time.
	Eval func(worker int, p *Point) error
	// Threads is how many calls may run at once; the default is 1. It changes no result.
	Threads int
}

// Point is a place where the density is evaluated.
type Point struct {
	X, Grad []float64
	LogProb float64
	// Correction is a small, smooth part of the log density that has no gradient, and is not included in
	// LogProb. Eval may set it at some points or at all; elsewhere it is NaN, and is interpolated.
	Correction float64
	// Weight is the point's share in an average over the density.
	Weight float64

	// Index counts the points of a design, from 1. It is zero for those of a search, which get no weight.
	Index int
	// From is a point nearby that has been evaluated, from which Eval may start its own iterations.
	// It is nil for the steps of a search, each of which follows the one before on worker 0.
	From *Point
}

// NewPoint returns a point at a copy of x, not yet evaluated.
func NewPoint(x []float64) *Point {
	return &Point{X: slices.Clone(x), Grad: make([]float64, len(x)), LogProb: math.Inf(-1), Correction: math.NaN()}
}

func (p *Point) failed() bool { return !special.Finite(p.LogProb) }

// Evaluate evaluates the points, side by side if there are workers.
func (d Density) Evaluate(ctx context.Context, points ...*Point) error {
	return parallel.For(ctx, max(d.Threads, 1), len(points), func(worker, i int) error { return d.Eval(worker, points[i]) })
}
