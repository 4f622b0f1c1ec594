package ccd

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/kernel"
)

// Importance integrates by importance sampling from a mixture of Student t distributions, which it fits anew after each round
// to the draws. It takes thousands of evaluations where Adapt takes tens, and follows thin, curved ridges that Adapt
// cannot. See Cappé, Douc, Guillin, Marin and Robert (2008), "Adaptive importance sampling in general mixture classes",
// Statistics and Computing 18.
//
// Its draws are points of a search, with an Index of zero. At the end it evaluates some of them again as the design.
// The default of MaxPoints is 200,000. Its random numbers are fixed. An earlier result of Adapt, which may be nil, tells it
// where else to look.
func Importance(ctx context.Context, density Density, modes []*Mode, earlier *Integral, options AdaptOptions) (*Integral, error) {
	d, err := options.check(modes, 200_000)
	if err != nil {
		return nil, err
	}
	p := &population{rng: rand.New(rand.NewPCG(7, 8)), modes: modes, sample: Sample{Dim: d}}
	proposal := &proposal{}
	for _, mode := range modes {
		proposal.bent = append(proposal.bent, newBump(1/float64(len(modes)), mode.X, mode.Covariance()))
	}
	outposts, err := walkRidges(ctx, density, modes)
	if err != nil {
		return nil, err
	}
	if earlier != nil {
		outposts = outposts.join(earlier.outposts())
	}
	in := &Integral{}
	for batch := 100 * d; ; batch = min(batch+batch/3, 20_000) {
		proposal.add(outposts, max(0.15, 0.6-float64(p.evaluations)/float64(3000*d)))
		count := max(min(batch, options.MaxPoints-p.evaluations), 10*d)
		if err := p.extend(ctx, density, proposal, count); err != nil {
			return nil, err
		}
		before := in.LogMass
		if len(p.rounds) == 1 {
			before = math.Inf(-1)
		}
		in.LogMass = p.pool()
		effective := 1 / squaredNorm(p.sample.Weight)
		proposal = p.refit(effective, options.Across)
		// Mass that is still being found shows as a rise of the total.
		const bound = 1.5 // times 1/√ESS; a distribution function strays further one time in fifty
		in.Error = min(bound/math.Sqrt(effective)+max(in.LogMass-before-2/math.Sqrt(effective), 0)+p.unknown, 1)
		if in.Error <= options.Tolerance || p.evaluations >= options.MaxPoints {
			break
		}
	}
	proposal.add(outposts, 0.15)
	in.proposal, in.Sample = proposal, p.sample.without(1e-5/float64(p.evaluations))
	if err := in.addDesign(ctx, density, p, options.MaxDesign); err != nil {
		return nil, err
	}
	in.divide(modes)
	return in, nil
}

// divide gives each mode its part of the sample.
func (in *Integral) divide(modes []*Mode) {
	for k := range modes {
		own := Sample{Dim: in.Sample.Dim, X: in.Sample.X, Weight: slices.Clone(in.Sample.Weight)}
		if share := shareOf(modes, k); share != nil {
			floats.Mul(own.Weight, own.values(func(x []float64) float64 { return math.Exp(share(x)) }))
		}
		if mass := kernel.Sum(own.Weight); mass > 1e-4 {
			floats.Scale(1/mass, own.Weight)
			in.parts = append(in.parts, part{&own, mass})
		}
	}
}

// addDesign evaluates points that stand for the sample, and applies their corrections to it.
func (in *Integral) addDesign(ctx context.Context, density Density, p *population, count int) error {
	in.Points = in.Sample.pick(min(count, 150+30*in.Sample.Dim), p.rng)
	for _, point := range in.Points {
		p.pointAt(point)
	}
	if err := density.Evaluate(ctx, in.Points...); err != nil {
		return err
	}
	white, places := in.Sample.whiten(in.Points)
	correction := fitPlane(in.Points)
	if err := correction.fitRest(ctx, in.Points, places); err != nil {
		return err
	}
	in.corrections = white.values(correction.restAt)
	floats.Add(in.corrections, in.Sample.values(correction.plane))
	for i, weight := range in.Sample.Weight {
		in.Sample.Weight[i] = math.Log(weight) + in.corrections[i]
	}
	in.LogMass += normalize(in.Sample.Weight)
	unknown, err := weighPoints(ctx, in.Points, places, (*Point).failed, white, 1)
	in.Error += unknown
	return err
}

// without returns the sample less the points whose weight is under a floor.
func (s *Sample) without(floor float64) Sample {
	kept := Sample{Dim: s.Dim}
	for i, weight := range s.Weight {
		if weight >= floor {
			kept.X, kept.Weight = append(kept.X, s.At(i)...), append(kept.Weight, weight)
		}
	}
	floats.Scale(1/kernel.Sum(kept.Weight), kept.Weight)
	return kept
}
