package ccd

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/fault"
)

// walkRidges walks from each mode along both ends of each coordinate, keeping to the crest, until the density is negligible.
// It returns a bump for each stop, shaped by the curvature there. A mixture that is only fitted to its own draws would creep
// along a thin ridge, and take the end of what it has seen for the end of the ridge.
func walkRidges(ctx context.Context, density Density, modes []*Mode) (bumps mixture, err error) {
	best, total := math.Inf(-1), 0.0
	for _, mode := range modes {
		best = max(best, mode.LogProb)
	}
	for _, mode := range modes {
		for k := range 2 * len(mode.X) {
			stops, err := walk(ctx, density, mode, k/2, float64(1-2*(k%2)))
			if err != nil {
				return nil, err
			}
			for _, stop := range stops {
				weight := math.Exp(min(stop.LogProb-best, 0) / 3) // the tails get more than their due
				bumps, total = append(bumps, newBump(weight, stop.X, stop.Covariance())), total+weight
			}
		}
	}
	for k := range bumps {
		bumps[k].weight /= total
	}
	return bumps, nil
}

func walk(ctx context.Context, density Density, mode *Mode, k int, side float64) (stops []*Mode, err error) {
	const (
		mostStops = 25
		depth     = 7
	)
	hold := make([]bool, len(mode.X))
	hold[k] = true
	stride := min(math.Sqrt(mode.Covariance().At(k, k)), 0.5)
	before, last, top := mode.X, mode, math.Inf(-1)
	for range mostStops {
		// The others go on as they went, which keeps near a ridge that is straight.
		start, lastStride := slices.Clone(last.X), math.Abs(last.X[k]-before[k])
		for j := range start {
			if lastStride > 0 {
				start[j] += (last.X[j] - before[j]) * stride / lastStride
			}
		}
		start[k] = last.X[k] + side*stride
		c, err := newClimber(ctx, holding(density, hold), start, without(last.Curvature, k))
		if err == nil {
			_, err = c.climb(ctx, 0.05, func(*Point) bool { return c.steps > 30 })
		}
		if errors.Is(err, fault.ErrConvergence) {
			break
		} else if err != nil {
			return nil, err
		}
		stop := &Mode{Point: NewPoint(c.at.X)}
		if err := density.Evaluate(ctx, stop.Point); err != nil {
			return nil, err
		}
		if top = max(top, stop.LogProb); !(stop.LogProb > top-depth) {
			break
		}
		if err := stop.measure(ctx, density, last.Curvature, true); err != nil {
			return nil, err
		}
		for j := range start { // no bump is much longer than a stride
			stop.Curvature.SetSym(j, j, stop.Curvature.At(j, j)+1/max(stride*stride, 0.25))
		}
		stops, before, last, stride = append(stops, stop), last.X, stop, min(1.25*stride, 1.5)
	}
	return stops, nil
}

// without returns a curvature in which coordinate k is independent of the others.
func without(curvature *mat.SymDense, k int) *mat.SymDense {
	apart := mat.NewSymDense(curvature.SymmetricDim(), nil)
	apart.CopySym(curvature)
	for j := range apart.SymmetricDim() {
		if j != k {
			apart.SetSym(j, k, 0)
		}
	}
	return apart
}

// holding returns the density without its slopes in the coordinates that are held.
func holding(density Density, hold []bool) Density {
	return Density{Eval: func(worker int, p *Point) error {
		err := density.Eval(worker, p)
		for k, held := range hold {
			if held {
				p.Grad[k] = 0
			}
		}
		return err
	}}
}
