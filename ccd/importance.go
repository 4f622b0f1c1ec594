package ccd

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
)

// Importance integrates by importance sampling from a mixture of Student t distributions, which it fits anew after each round
// to all draws so far. It takes thousands of evaluations where Adapt takes tens, and follows thin, curved ridges that Adapt
// cannot. See Cornuet, Marin, Mira and Robert (2012), "Adaptive multiple importance sampling", Scandinavian Journal of
// Statistics 39.
//
// Its draws are points of a search, with an Index of zero. At the end it evaluates some of them again as the design.
// The default of MaxPoints is 200,000. Its random numbers are fixed.
func Importance(ctx context.Context, density Density, modes []*Mode, options Adaptation) (*Integral, error) {
	d, err := options.check(modes, 200_000)
	if err != nil {
		return nil, err
	}
	p := &population{rng: rand.New(rand.NewPCG(7, 8)), modes: modes, sample: Sample{Dim: d}}
	var proposal mixture
	for _, mode := range modes {
		proposal = append(proposal, newBump(1/float64(len(modes)), mode.X, mode.Covariance()))
	}
	in := &Integral{}
	for batch := 100 * d; ; batch += batch / 3 {
		count := max(min(batch, options.MaxPoints-len(p.logDensity)), 10*d)
		if err := p.extend(ctx, density, proposal, count); err != nil {
			return nil, err
		}
		before := in.LogMass
		in.LogMass = p.weigh()
		if math.IsInf(in.LogMass, -1) || math.IsNaN(in.LogMass) {
			return nil, fault.Convergence("the density fails at every draw")
		}
		effective := 1 / squaredNorm(p.sample.Weight)
		proposal = p.refit(effective)
		// Mass that is still being found shows as a rise of the total.
		const bound = 1.5 // times 1/√ESS; a distribution function strays further one time in fifty
		in.Error = min(bound/math.Sqrt(effective)+max(in.LogMass-before-2/math.Sqrt(effective), 0)+p.unknown(), 1)
		if in.Error <= options.Tolerance || len(p.logDensity) >= options.MaxPoints {
			break
		}
	}
	in.proposal, in.Sample = proposal, p.sample.without(1e-5/float64(len(p.logDensity)))
	in.parts = []part{{&in.Sample, 1}}
	return in, in.addDesign(ctx, density, p, options.MaxDesign)
}

// population holds the draws of all rounds, weighted as if from the mixture of all their proposals.
type population struct {
	rng        *rand.Rand
	modes      []*Mode
	sample     Sample
	logDensity []float64
	proposals  []mixture
	counts     []float64
	expected   []float64 // the density of all draws at each of them
}

// pointAt returns a point that starts from the nearest mode.
func (p *population) pointAt(point *Point) *Point {
	point.From = slices.MinFunc(p.modes, func(a, b *Mode) int { return cmp.Compare(a.distance(point.X), b.distance(point.X)) }).Point
	return point
}

func (p *population) extend(ctx context.Context, density Density, proposal mixture, count int) error {
	d := p.sample.Dim
	fresh, points, offset := Sample{Dim: d, X: make([]float64, count*d)}, make([]*Point, count), p.rng.Float64()
	for i := range points {
		proposal.drawAt((float64(i)+offset)/float64(count), fresh.At(i), p.rng)
		points[i] = p.pointAt(NewPoint(fresh.At(i)))
	}
	if err := density.Evaluate(ctx, points...); err != nil {
		return err
	}
	proposal.addDensity(&p.sample, float64(count), p.expected)
	p.proposals, p.counts = append(p.proposals, proposal), append(p.counts, float64(count))
	expected := make([]float64, count)
	for round, earlier := range p.proposals {
		if earlier.addDensity(&fresh, p.counts[round], expected); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	p.sample.X, p.expected = append(p.sample.X, fresh.X...), append(p.expected, expected...)
	for _, point := range points {
		if point.failed() {
			point.LogDensity = math.Inf(-1)
		}
		p.logDensity = append(p.logDensity, point.LogDensity)
	}
	return nil
}

// weigh sets the weights and returns the logarithm of the total mass.
func (p *population) weigh() float64 {
	p.sample.Weight = make([]float64, len(p.logDensity))
	for i, logDensity := range p.logDensity {
		p.sample.Weight[i] = logDensity - math.Log(p.expected[i])
	}
	return normalize(p.sample.Weight)
}

// unknown estimates the mass where the density failed, by giving each failed draw the weight of the nearest good one.
func (p *population) unknown() (mass float64) {
	const most = 100 // failed draws that are looked at
	var failed []int
	for i, logDensity := range p.logDensity {
		if math.IsInf(logDensity, -1) {
			failed = append(failed, i)
		}
	}
	stride := len(failed)/most + 1
	for k := 0; k < len(failed); k += stride {
		x, least, weight := p.sample.At(failed[k]), math.Inf(1), 0.0
		for i, logDensity := range p.logDensity {
			if distance := squaredDistance(x, p.sample.At(i)); distance < least && !math.IsInf(logDensity, -1) {
				least, weight = distance, p.sample.Weight[i]
			}
		}
		mass += weight * float64(stride)
	}
	return mass
}

// refit returns the next proposal.
func (p *population) refit(effective float64) mixture {
	const size, mostBumps = 2000, 30
	d := p.sample.Dim
	tempered := p.sample.tempered(20 * float64(d))
	thinned := Sample{Dim: d}
	indices := tempered.resample(size, p.rng)
	for k, i := range indices {
		if k == 0 || i != indices[k-1] {
			thinned.X, thinned.Weight = append(thinned.X, tempered.At(i)...), append(thinned.Weight, 0)
		}
		thinned.Weight[len(thinned.Weight)-1] += 1 / float64(len(indices))
	}
	bumps := int(min(effective, size)/float64(4+d*d)) + 2*len(p.modes)
	return fitMixture(&thinned, min(bumps, mostBumps), p.rng)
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
	correction, err := fitCorrection(ctx, in.Points, places, math.Sqrt(float64(white.Dim)))
	if err != nil {
		return err
	}
	in.corrections = white.values(correction.at)
	for i, weight := range in.Sample.Weight {
		in.Sample.Weight[i] = math.Log(weight) + in.corrections[i]
	}
	in.LogMass += normalize(in.Sample.Weight)
	in.Error += weighPoints(in.Points, places, (*Point).failed, white, 1)
	return nil
}

// without returns the sample less the points whose weight is under a floor.
func (s *Sample) without(floor float64) Sample {
	kept := Sample{Dim: s.Dim}
	for i, weight := range s.Weight {
		if weight >= floor {
			kept.X, kept.Weight = append(kept.X, s.At(i)...), append(kept.Weight, weight)
		}
	}
	floats.Scale(1/floats.Sum(kept.Weight), kept.Weight)
	return kept
}
