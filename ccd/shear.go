package ccd

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/kernel"
)

// shear straightens a ridge. It slides each point along one direction, by a smooth function of its place across that
// direction, and so preserves volume whatever the function is. The zero value moves nothing.
type shear struct {
	direction []float64 // of unit length
	centers   [][]float64
	weights   []float64 // of the features
}

// features appends those of a place: one, its coordinates across the direction, and a multiquadric for each centre.
// They grow linearly, as a ridge between variances does far from its bend.
func (s *shear) features(out, x []float64) []float64 {
	along := 0.0
	for k, u := range s.direction {
		along += u * x[k]
	}
	first := len(out) + 1
	out = append(out, 1)
	for k, u := range s.direction {
		out = append(out, x[k]-along*u)
	}
	across := out[first:]
	for _, center := range s.centers {
		out = append(out, math.Sqrt(1+squaredDistance(across, center)))
	}
	return out
}

const mostCenters = 60

// slide moves x by the sign times the ridge's height.
func (s *shear) slide(x []float64, sign float64) {
	if s.weights == nil {
		return
	}
	var room [1 + MaxDim + mostCenters]float64
	height := 0.0
	for j, feature := range s.features(room[:0], x) {
		height += s.weights[j] * feature
	}
	for k, u := range s.direction {
		x[k] += sign * height * u
	}
}

// straighten returns the sample with the ridge made level.
func (s *shear) straighten(sample *Sample) *Sample {
	straight := &Sample{Dim: sample.Dim, X: slices.Clone(sample.X), Weight: sample.Weight}
	for i := range len(sample.X) / sample.Dim {
		s.slide(straight.At(i), -1)
	}
	return straight
}

// fitShear regresses the sample's position along a direction, which may be nil, on its place across it.
func fitShear(sample *Sample, direction []float64) (s shear) {
	d, size := sample.Dim, len(sample.Weight)
	if direction == nil || d == 1 {
		return s
	}
	s.direction = floats.ScaleTo(make([]float64, d), 1/floats.Norm(direction, 2), direction)
	places := make([][]float64, size)
	for i := range places {
		places[i] = s.features(nil, sample.At(i))[1:]
	}
	// Each centre is the place furthest from those before, so that the tails get their share.
	gaps, next := slices.Repeat([]float64{math.Inf(1)}, size), floats.MaxIdx(sample.Weight)
	for range min(int(0.2/squaredNorm(sample.Weight)), mostCenters) {
		s.centers = append(s.centers, places[next])
		for i, place := range places {
			gaps[i] = min(gaps[i], squaredDistance(place, places[next]))
		}
		next = floats.MaxIdx(gaps)
	}
	count := 1 + d + len(s.centers)
	gram, moments := mat.NewSymDense(count, nil), make([]float64, count)
	var row []float64
	for i, weight := range sample.Weight {
		row = s.features(row[:0], sample.At(i))
		for j, feature := range row {
			kernel.Axpy(weight*feature, row[j:], gram.RawSymmetric().Data[j*count+j:])
		}
		kernel.Axpy(weight*floats.Dot(s.direction, sample.At(i)), row, moments)
	}
	for j := range count {
		gram.SetSym(j, j, gram.At(j, j)+0.01*squaredNorm(sample.Weight))
	}
	s.weights = make([]float64, count)
	solveDefinite(s.weights, gram, mat.NewVecDense(count, moments))
	return s
}
