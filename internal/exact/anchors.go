package exact

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/laplace"
)

// anchors are approximations of the likelihood, each taken at a point of the hyperparameters. Where their posterior is wide,
// no single one suits all of it.
type anchors struct {
	all    []*laplace.Anchor
	points [][]float64
	scales []float64 // one over the posterior variance of each hyperparameter
}

func newAnchors(ctx context.Context, job *engine.Job, guide Guide) (anchors, error) {
	a := anchors{all: []*laplace.Anchor{guide.Anchor}}
	if guide.Integral == nil || job.System.Likelihood.Quadratic {
		return a, nil
	}
	a.points = [][]float64{guide.Modes[0].X}
	_, covariance := guide.Integral.Sample.Moments()
	for k := range covariance.SymmetricDim() {
		a.scales = append(a.scales, 1/covariance.At(k, k))
	}
	const bytes, most = 64 << 20, 100
	room := min(min(bytes, job.Room()/4)/(3*job.ComponentBytes()), most)
	e, gradient := job.Evaluator(0), make([]float64, len(a.scales))
	for _, c := range guide.Components {
		const apart = 0.4 // on the free scale, within which one anchor serves
		if int64(len(a.all)) > room || !c.State.Propagated() || floats.Distance(c.Free, a.points[a.index(c.Free)], 2) < apart {
			continue
		}
		e.Restart(c.State)
		_, err := e.Propagate(ctx, c.Free, gradient)
		if job.Spend(e.Spent()); engine.Fatal(ctx, err) {
			return a, err
		}
		if err == nil {
			a.all, a.points = append(a.all, e.NewAnchor()), append(a.points, c.Free)
		}
	}
	return a, nil
}

func (a anchors) index(free []float64) (best int) {
	least := math.Inf(1)
	for i, point := range a.points {
		distance := 0.0
		for k, x := range point {
			distance += a.scales[k] * (x - free[k]) * (x - free[k])
		}
		if distance < least {
			best, least = i, distance
		}
	}
	return best
}

func (a anchors) nearest(free []float64) *laplace.Anchor { return a.all[a.index(free)] }

func (a anchors) stiffest() (stiffness float64) {
	for _, anchor := range a.all {
		stiffness = max(stiffness, anchor.Stiffness)
	}
	return stiffness
}
