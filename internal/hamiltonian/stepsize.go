package hamiltonian

import (
	"context"
	"math"

	"github.com/latentgo/latent/internal/special"
)

// dualAverage steers a step size to a target acceptance, by Nesterov's dual averaging with the
// constants of Hoffman and Gelman (2014).
type dualAverage struct {
	target, centre   float64
	count, shortfall float64
	averaged         float64 // of the log step sizes
}

const (
	shrinkage = 0.05 // γ
	delay     = 10   // t₀
	forgetful = 0.75 // κ
)

// newDualAverage starts from the given step size.
func newDualAverage(step, targetAccept float64) dualAverage {
	return dualAverage{target: targetAccept, centre: math.Log(step), averaged: math.Log(step)}
}

// update takes the acceptance of a transition and returns the step size for the next.
func (d *dualAverage) update(accept float64) float64 {
	d.count++
	d.shortfall += (d.target - accept - d.shortfall) / (d.count + delay)
	logStep := d.centre - math.Sqrt(d.count)/shrinkage*d.shortfall
	logStep = special.Clamp(logStep, maxLogStep)
	d.averaged += math.Pow(d.count, -forgetful) * (logStep - d.averaged)
	return math.Exp(logStep)
}

// final returns the step size to sample with.
func (d *dualAverage) final() float64 { return math.Exp(d.averaged) }

// maxLogStep keeps steps finite and positive on targets that accept everything or nothing.
const maxLogStep = 100

// searchStep doubles or halves a step until one leapfrog step from p crosses an acceptance of one half.
// It starts from 1, which suits a good metric: from an old, tiny step far from the mode, it would see only
// rounding errors. It returns the last size that was accepted and the number of evaluations.
func (h *System) searchStep(ctx context.Context, s *State, p *Point) (float64, int) {
	step, evaluations := 1.0, 0
	accepted := func(step float64) bool {
		h.Launch(s, p)
		h.Leapfrog(s, step)
		evaluations++
		return s.EnergyError() < math.Ln2
	}
	searching := func() bool { return ctx.Err() == nil && math.Abs(math.Log(step)) < maxLogStep }
	if accepted(step) {
		for searching() && accepted(2*step) {
			step *= 2
		}
	} else {
		for step /= 2; searching() && !accepted(step); {
			step /= 2
		}
	}
	return step, evaluations
}
