package ccd

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"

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
func Importance(ctx context.Context, density Density, modes []*Mode, earlier *Integral, options Adaptation) (*Integral, error) {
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

// population holds the draws of the last few rounds. A draw is weighted against its own round's proposal only, since a later
// one, being fitted to it, would bias its weight. Rounds count by their effective sizes.
type population struct {
	rng         *rand.Rand
	modes       []*Mode
	rounds      []round
	evaluations int
	sample      Sample  // of all these rounds
	unknown     float64 // the mass, in the last, where the density failed
}

type round struct {
	Sample
	logMass float64
}

const keptRounds = 4

// pointAt returns a point that starts from the nearest mode.
func (p *population) pointAt(point *Point) *Point {
	point.From = slices.MinFunc(p.modes, func(a, b *Mode) int { return cmp.Compare(a.distance(point.X), b.distance(point.X)) }).Point
	return point
}

func (p *population) extend(ctx context.Context, density Density, proposal *proposal, count int) error {
	d := p.sample.Dim
	fresh, points, offset := Sample{Dim: d, X: make([]float64, count*d)}, make([]*Point, count), p.rng.Float64()
	for i := range points {
		proposal.drawAt((float64(i)+offset)/float64(count), fresh.At(i), p.rng)
		points[i] = p.pointAt(NewPoint(fresh.At(i)))
	}
	if err := density.Evaluate(ctx, points...); err != nil {
		return err
	}
	p.evaluations += count
	fresh.Weight = make([]float64, count)
	proposal.addDensity(&fresh, float64(count), fresh.Weight)
	for i, point := range points {
		if fresh.Weight[i] = point.LogDensity - math.Log(fresh.Weight[i]); point.failed() {
			fresh.Weight[i] = math.Inf(-1)
		}
	}
	if math.IsInf(floats.Max(fresh.Weight), 0) {
		return fault.Convergence("the density fails at every draw")
	}
	failed := slices.Clone(fresh.Weight)
	logMass := normalize(fresh.Weight)
	p.unknown = fresh.massNear(failed)
	p.rounds = append(p.rounds[max(len(p.rounds)+1-keptRounds, 0):], round{fresh, logMass})
	return nil
}

// pool joins the rounds, and returns the logarithm of the total mass.
func (p *population) pool() float64 {
	p.sample.X, p.sample.Weight = nil, nil
	total := 0.0
	for _, r := range p.rounds {
		effective := 1 / squaredNorm(r.Weight)
		total += effective
		p.sample.X = append(p.sample.X, r.X...)
		for _, weight := range r.Weight {
			p.sample.Weight = append(p.sample.Weight, math.Log(weight*effective)+r.logMass)
		}
	}
	return normalize(p.sample.Weight) - math.Log(total)
}

// massNear estimates the mass at the points whose logarithms are -Inf, by giving each the weight of the nearest other.
func (s *Sample) massNear(logs []float64) (mass float64) {
	const most = 100 // points that are looked at
	var failed []int
	for i, log := range logs {
		if math.IsInf(log, -1) {
			failed = append(failed, i)
		}
	}
	stride := len(failed)/most + 1
	for k := 0; k < len(failed); k += stride {
		x, least, weight := s.At(failed[k]), math.Inf(1), 0.0
		for i, log := range logs {
			if distance := squaredDistance(x, s.At(i)); distance < least && !math.IsInf(log, -1) {
				least, weight = distance, s.Weight[i]
			}
		}
		mass += weight * float64(stride)
	}
	return mass
}

// refit returns the next proposal.
func (p *population) refit(effective float64, across []float64) *proposal {
	const mostBumps = 16
	d := p.sample.Dim
	size := max(2000, 300*d)
	tempered := p.sample.tempered(20 * float64(d))
	thinned := Sample{Dim: d}
	indices := tempered.resample(size, p.rng)
	for k, i := range indices {
		if k == 0 || i != indices[k-1] {
			thinned.X, thinned.Weight = append(thinned.X, tempered.At(i)...), append(thinned.Weight, 0)
		}
		thinned.Weight[len(thinned.Weight)-1] += 1 / float64(len(indices))
	}
	bumps := int(min(effective, float64(size))/float64(4+d*d)) + len(p.modes)
	return fitProposal(&thinned, p.onRidge(&thinned, across), min(bumps, mostBumps), p.rng)
}

// onRidge returns a direction less the coordinates that are well determined on their own, which a shear would only bend.
// It returns nil if none of the others is much tighter given the rest than alone, so that there is no ridge.
func (p *population) onRidge(s *Sample, direction []float64) []float64 {
	_, covariance := s.Moments()
	kept, ridge := slices.Clone(direction), false
	for k := range kept {
		variance := covariance.At(k, k)
		tightening := variance * p.modes[0].Curvature.At(k, k)
		if variance < 0.1 && tightening < 2 {
			kept[k] = 0
		}
		ridge = ridge || kept[k] != 0 && tightening > 8
	}
	if !ridge {
		return nil
	}
	return kept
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
