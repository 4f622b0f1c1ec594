package ccd

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// An arm of the density can reach where a chart's sample does not, and so go uncounted however well it is interpolated.
// The signs of one are high points far out.

// massAround estimates the region's share of mass around a place with that log density in the chart, as that of a bump as
// wide as the chart's own. It also returns the squared distance from the chart's centre.
func (r *region) massAround(p *Point, offset float64) (mass, distance float64) {
	z := make([]float64, len(p.X))
	height := r.inChartAt(p, z, nil) + offset - r.level
	return math.Exp(height), squaredNorm(z)
}

// outOfReach reports whether too few points of the sample fall on such a bump at a squared radius.
func (r *region) outOfReach(square float64) bool {
	d := r.sample.Dim
	return square > 2*float64(d) && 3 > float64(len(r.logDrawn))*math.Exp(logSampleDensity(d, square)+float64(d)/2*math.Log(2*math.Pi))
}

// strayMass estimates the mass out of the sample's reach.
func (r *region) strayMass() (largest float64) {
	for _, p := range r.points {
		if mass, distance := r.massAround(p, 0); r.outOfReach(distance) {
			largest = max(largest, mass)
		}
	}
	return min(2*largest, 1)
}

const noticeable = 0.001 // a share of the mass

// sightings returns the places, at most two, where the search for other modes passed the most mass that the interpolant
// does not know of.
func (r *region) sightings() (places [][]float64) {
	offset := 0.0 // the search may have run on an approximation
	if floats.Distance(r.points[0].X, r.mode.X, 2) < 1e-9 {
		offset = r.points[0].LogProb - r.mode.LogProb
	}
	for range 2 {
		var best []float64
		most := noticeable
		for _, p := range r.mode.trail {
			mass, _ := r.massAround(p, offset)
			z := r.place(p)
			known, _ := r.at(z)
			near := func(place []float64) bool { return squaredDistance(z, place) < 1 }
			if mass > most && mass > 3*math.Exp(known-r.level) && !slices.ContainsFunc(r.places, near) && !slices.ContainsFunc(places, near) {
				best, most = z, mass
			}
		}
		if best != nil {
			places = append(places, best)
		}
	}
	return places
}

// outposts returns a bump on each point that is far out and has some mass, for a sampler to start from.
func (in *Integral) outposts() (bumps mixture) {
	for _, r := range in.regions {
		for _, p := range r.points {
			if mass, distance := r.massAround(p, 0); mass > noticeable && distance > 8+float64(r.sample.Dim) {
				bumps = append(bumps, newBump(1, p.X, r.mode.Covariance()))
			}
		}
	}
	for k := range bumps {
		bumps[k].weight /= float64(len(bumps))
	}
	return bumps
}
