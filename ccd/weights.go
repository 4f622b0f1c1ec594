package ccd

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/kernel"
)

// features appends the polynomials in z whose means the points' weights are to get right. The higher ones are
// scaled down, since they matter less and few points cannot serve them all.
func features(out, z []float64) []float64 {
	for k, x := range z {
		out = append(out, x, x*x*x/20, x*x*x*x/200)
		for _, y := range z[:k+1] {
			out = append(out, x*y/2)
		}
	}
	return out
}

// weighPoints gives the points weights that sum to the mass, from their places and a weighted sample in coordinates
// that are nearly standard normal. It returns the share of the sample that is nearest to a point that is to get none.
//
// Each point starts with the part of the sample that is nearest to it. The weights are then tilted exponentially,
// which changes them least and keeps them positive, until they reproduce the sample's moments.
func weighPoints(ctx context.Context, points []*Point, places [][]float64, skip func(*Point) bool, sample Sample, mass float64) (unknown float64, _ error) {
	cells := make([]float64, len(points))
	row := features(nil, sample.At(0))
	count := len(row)
	target := make([]float64, count)
	for i, weight := range sample.Weight {
		if i%256 == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		z, nearest, least := sample.At(i), 0, math.Inf(1)
		for k, place := range places {
			if distance := squaredDistance(z, place); distance < least {
				nearest, least = k, distance
			}
		}
		cells[nearest] += weight
		kernel.Axpy(weight, features(row[:0], z), target)
	}
	var (
		good       []*Point
		logs, gaps []float64
	)
	for k, p := range points {
		if skip(p) {
			unknown += cells[k]
			continue
		}
		good, logs, gaps = append(good, p), append(logs, math.Log(cells[k]+1e-9)), features(gaps, places[k])
		floats.Sub(gaps[len(gaps)-count:], target)
	}
	for k, weight := range tilt(ctx, logs, mat.NewDense(len(good), count, gaps)) {
		good[k].Weight = mass * weight
	}
	return unknown, ctx.Err()
}

// Represent returns at most count of the points of a sample, such as a chain's draws, weighted so as to stand for all of it.
// They are not evaluated.
func (s *Sample) Represent(ctx context.Context, count int) (_ []*Point, err error) {
	const mostDim = 12 // past which so few points cannot match all second moments
	points := s.pick(count, rand.New(rand.NewPCG(9, 10)))
	if s.Dim <= mostDim && len(points) < len(s.Weight) {
		white, places := s.whiten(points)
		_, err = weighPoints(ctx, points, places, func(*Point) bool { return false }, white, 1)
	}
	return points, err
}

// pick returns at most count distinct points of the sample as a design, drawn by their weights.
func (s *Sample) pick(count int, rng *rand.Rand) (points []*Point) {
	if count >= len(s.Weight) {
		for i, weight := range s.Weight {
			points = append(points, NewPoint(s.At(i)))
			points[i].Index, points[i].Weight = i+1, weight
		}
		return points
	}
	indices := s.resample(count, rng)
	for k, i := range indices {
		if k == 0 || i != indices[k-1] {
			points = append(points, NewPoint(s.At(i)))
		}
		last := points[len(points)-1]
		last.Index, last.Weight = len(points), last.Weight+1/float64(len(indices))
	}
	return points
}

// whiten returns the sample, and the places of some points, in coordinates in which it has unit covariance.
func (s *Sample) whiten(points []*Point) (white Sample, places [][]float64) {
	c := chartOf(s)
	white = Sample{Dim: s.Dim, X: make([]float64, len(s.X)), Weight: s.Weight}
	for i := range s.Weight {
		c.locate(s.At(i), white.At(i), nil)
	}
	for _, p := range points {
		places = append(places, make([]float64, s.Dim))
		c.locate(p.X, places[len(places)-1], nil)
	}
	return white, places
}

// tilt returns weights proportional to exp(logs + gaps·λ) under which the columns of gaps have means near zero.
// It minimises the logarithm of their sum, plus a ridge on λ in case no weights can, by Newton's method.
// It stops short when ctx is done.
func tilt(ctx context.Context, logs []float64, gaps *mat.Dense) []float64 {
	const ridge = 1e-3
	points, count := gaps.Dims()
	weights, lambda, trial, step := make([]float64, points), make([]float64, count), make([]float64, count), make([]float64, count)
	objective := func(lambda []float64) float64 {
		for k := range weights {
			weights[k] = logs[k] + floats.Dot(gaps.RawRowView(k), lambda)
		}
		return normalize(weights) + ridge*squaredNorm(lambda)/2
	}
	value := objective(lambda)
	for round := 0; round < 30 && ctx.Err() == nil; round++ {
		mean, hessian := (&Sample{Dim: count, X: gaps.RawMatrix().Data, Weight: weights}).Moments()
		floats.AddScaled(mean, ridge, lambda)
		for k := range count {
			hessian.SetSym(k, k, hessian.At(k, k)+ridge)
		}
		if solveDefinite(step, hessian, mat.NewVecDense(count, mean)); floats.Dot(step, mean) < 1e-6 {
			break
		}
		for share := 1.0; ; share /= 2 {
			if next := objective(floats.AddScaledTo(trial, lambda, -share, step)); next < value || share < 1e-6 {
				value, lambda, trial = next, trial, lambda
				break
			}
		}
	}
	return weights
}
