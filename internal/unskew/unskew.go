// Package unskew runs NUTS on coordinates in which each marginal is nearly symmetric.
//
// The posterior of a log scale typically has a long tail towards zero and a steep wall on the other side.
// No metric suits both, so the sampler takes small steps, mixes slowly and now and then diverges. For a
// few such coordinates, taking the skew out doubles the effective draws for each gradient.
package unskew

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/nuts"
)

// Method spends a third of warm-up on a pilot run, which shows the skews. Its kernel must have the chain
// to itself: nothing else may change the point or the target between steps.
type Method struct{ nuts.Method }

const (
	leastPilot = 100 // a shorter one cannot tell a skew from noise
	mostDraws  = 400 // that are kept of it
)

// NewKernel implements mcmc.Method.
func (m Method) NewKernel(target mcmc.Target, warmup int, rng *rand.Rand) (mcmc.Kernel, error) {
	pilot := warmup / 3
	if pilot < leastPilot {
		return m.Method.NewKernel(target, warmup, rng)
	}
	dim := target.Dim()
	k := &chain{
		left: pilot, kept: min(pilot*9/10, mostDraws), draws: make([][]float64, dim), derivatives: make([][]float64, dim),
		target: &unskewed{target, make([]skew, dim), make([]float64, dim), make([]float64, dim), make([]float64, dim)},
	}
	var err error
	if k.pilot, err = m.Method.NewKernel(target, pilot, rng); err != nil {
		return nil, err
	}
	m.InverseMetric = nil // the new coordinates are standardised
	k.main, err = m.Method.NewKernel(k.target, warmup-pilot, rng)
	return k, err
}

type chain struct {
	pilot, main        mcmc.Kernel
	left, kept         int         // the pilot's transitions still to come, and how many of its last count
	draws, derivatives [][]float64 // of those, by coordinate
	target             *unskewed
	point              *mcmc.Point // the main kernel's
}

func (k *chain) Step(ctx context.Context, p *mcmc.Point) (mcmc.Transition, error) {
	if k.left > 0 {
		if k.left--; k.left < k.kept {
			for j, x := range p.X {
				k.draws[j], k.derivatives[j] = append(k.draws[j], x), append(k.derivatives[j], p.Grad[j])
			}
		}
		return k.pilot.Step(ctx, p)
	}
	u := k.target
	if k.point == nil {
		k.point = mcmc.NewPoint(p.X)
		for j, x := range p.X {
			u.skews[j] = fitSkew(k.draws[j], k.derivatives[j])
			k.point.X[j] = u.skews[j].inverse(x)
		}
		k.point.LogProb = p.LogProb + u.place(k.point.X)
		u.pull(k.point.Grad, p.Grad)
	}
	t, err := k.main.Step(ctx, k.point)
	if t.DivergedAt != nil {
		u.place(t.DivergedAt)
		copy(t.DivergedAt, u.x)
	}
	p.LogProb = k.point.LogProb - u.place(k.point.X)
	for j, x := range u.x {
		p.X[j], p.Grad[j] = x, (k.point.Grad[j]-u.bend[j])/u.slope[j]
	}
	t.LogProb = p.LogProb
	return t, err
}

// unskewed is a target on the coordinates y of its skews.
type unskewed struct {
	mcmc.Target
	skews          []skew
	x, slope, bend []float64 // at the last y placed
}

// place applies the skews, and returns the logarithm of their Jacobian.
func (u *unskewed) place(y []float64) (logVolume float64) {
	for j, s := range u.skews {
		u.x[j], u.slope[j], u.bend[j] = s.at(y[j])
		logVolume += math.Log(u.slope[j])
	}
	return logVolume
}

// pull turns the gradient in x into that in y.
func (u *unskewed) pull(dst, grad []float64) {
	for j, g := range grad {
		dst[j] = g*u.slope[j] + u.bend[j]
	}
}

func (u *unskewed) LogProbGrad(y, grad []float64) float64 {
	logVolume := u.place(y)
	logProb := u.Target.LogProbGrad(u.x, grad)
	u.pull(grad, grad)
	return logProb + logVolume
}
