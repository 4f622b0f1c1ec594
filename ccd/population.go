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
		if fresh.Weight[i] = point.LogProb - math.Log(fresh.Weight[i]); point.failed() {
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
