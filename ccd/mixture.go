package ccd

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/kernel"
)

// freedom is the degrees of freedom of a bump. Its heavy tails are what let a mixture creep along a ridge.
const freedom = 8

// bump is a multivariate Student t with a weight.
type bump struct {
	weight  float64
	frame   *chart // without warps
	logPeak float64
}

func newBump(weight float64, mean []float64, scale mat.Symmetric) bump {
	d := float64(len(mean))
	b := bump{weight: weight, frame: newChart(slices.Repeat([]warp{{scale: 1}}, len(mean)), mean, scale)}
	above, _ := math.Lgamma((freedom + d) / 2)
	below, _ := math.Lgamma(freedom / 2)
	b.logPeak = above - below - d/2*math.Log(freedom*math.Pi) - b.frame.logVolume
	return b
}

// distance returns the squared distance of x from the centre, in units of the scale.
func (b bump) distance(x []float64) (sum float64) {
	inverse, mean := b.frame.inverse.RawMatrix().Data, b.frame.mean[:len(x)]
	for ; len(inverse) >= len(x) && len(x) > 0; inverse = inverse[len(x):] {
		z := 0.0
		for j, weight := range inverse[:len(x)] {
			z += weight * (x[j] - mean[j])
		}
		sum += z * z
	}
	return sum
}

// distances is distance for each point of a sample. It turns a run of points on its side, so that the products run on vector code.
func (b bump) distances(s *Sample, out []float64) {
	const run = 128
	inverse, centered := b.frame.inverse.RawMatrix().Data, make([]float64, (s.Dim+1)*run)
	for first := 0; first < len(out); first += run {
		sums := out[first:min(first+run, len(out))]
		for i := range sums {
			for j, x := range s.At(first + i) {
				centered[j*run+i] = x - b.frame.mean[j]
			}
		}
		clear(sums)
		z := centered[s.Dim*run:][:len(sums)]
		for row := range slices.Chunk(inverse, s.Dim) {
			clear(z)
			for j, weight := range row {
				kernel.Axpy(weight, centered[j*run:][:len(z)], z)
			}
			for i, own := range z {
				sums[i] += own * own
			}
		}
	}
}

// mixture is a sum of bumps, whose weights sum to one.
type mixture []bump

// join returns the bumps of both mixtures, with three quarters of the weight on the first.
func (m mixture) join(other mixture) mixture {
	all := slices.Concat(m, other)
	if m == nil || other == nil {
		return all
	}
	for k := range all {
		if all[k].weight /= 4; k < len(m) {
			all[k].weight *= 3
		}
	}
	return all
}

// addDensity adds scale times the mixture's density at each point of a sample to sums.
func (m mixture) addDensity(s *Sample, scale float64, sums []float64) {
	parts := make([]float64, len(sums))
	for _, b := range m {
		b.densities(s, parts)
		floats.AddScaled(sums, scale, parts)
	}
}

// densities sets out to the weighted density at each point of a sample.
func (b bump) densities(s *Sample, out []float64) {
	b.distances(s, out)
	floats.Scale(1.0/freedom, out)
	kernel.Log1p(out, out)
	floats.Scale(-(freedom+float64(s.Dim))/2, out)
	floats.AddConst(b.logPeak+math.Log(b.weight), out)
	kernel.Exp(out, out)
}

func (m mixture) density(x []float64) (sum float64) {
	for _, b := range m {
		sum += b.weight * math.Exp(b.logPeak-(freedom+float64(len(x)))/2*math.Log1p(b.distance(x)/freedom))
	}
	return sum
}

// drawAt sets x to a draw from the bump that a uniform number picks.
func (m mixture) drawAt(u float64, x []float64, rng *rand.Rand) {
	k := 0
	for ; k < len(m)-1 && u >= m[k].weight; k++ {
		u -= m[k].weight
	}
	chiSquared := 0.0
	for range freedom / 2 {
		chiSquared += 2 * rng.ExpFloat64()
	}
	var room [MaxDim]float64
	z := room[:len(x)]
	for j := range z {
		z[j] = rng.NormFloat64() * math.Sqrt(freedom/chiSquared)
	}
	m[k].frame.place(z, x)
}

// fitMixture fits at most count bumps to a weighted sample by expectation and maximisation, and adds a wide one for safety.
func fitMixture(s *Sample, count int, rng *rand.Rand) mixture {
	const (
		rounds     = 12
		wideWeight = 0.12
	)
	d, size := s.Dim, len(s.Weight)
	mean, covariance := s.Moments()
	for k := range d {
		covariance.SetSym(k, k, covariance.At(k, k)*(1+1e-6)+1e-16)
	}
	var scale mat.SymDense
	scale.ScaleSym(math.Pow(float64(count), -2/float64(d)), covariance)
	var m mixture
	for _, i := range s.resample(count, rng) {
		m = append(m, newBump(1/float64(count), s.At(i), &scale))
	}
	own, total := Sample{Dim: d, X: s.X, Weight: make([]float64, size)}, make([]float64, size)
	for range rounds {
		clear(total)
		m.addDensity(s, 1, total)
		var next mixture
		for _, b := range m {
			b.densities(s, own.Weight)
			floats.Div(own.Weight, total)
			floats.Mul(own.Weight, s.Weight)
			weight := kernel.Sum(own.Weight)
			if !(weight > 0.02/float64(count)) {
				continue
			}
			floats.Scale(1/weight, own.Weight)
			center, spread := own.Moments()
			// With few effective points, the old scale makes up for what they cannot tell.
			trust := 1 / (1 + float64(d+2)*squaredNorm(own.Weight))
			scale.SymOuterK(1-trust, b.frame.root)
			spread.ScaleSym(0.85*trust, spread)
			spread.AddSym(spread, &scale)
			next = append(next, newBump(weight, center, spread))
		}
		if next != nil {
			m = next
		}
	}
	// Light bumps get more than their due, since they hold the frontier.
	sum := 0.0
	for k := range m {
		m[k].weight += 0.2 / float64(len(m))
		sum += m[k].weight
	}
	for k := range m {
		m[k].weight *= (1 - wideWeight) / sum
	}
	covariance.ScaleSym(2, covariance)
	return append(m, newBump(wideWeight, mean, covariance))
}

// resample returns count indices, drawn systematically in proportion to the weights.
func (s *Sample) resample(count int, rng *rand.Rand) (indices []int) {
	credit := rng.Float64()
	for i, weight := range s.Weight {
		for credit += weight * float64(count); credit >= 1 && len(indices) < count; credit-- {
			indices = append(indices, i)
		}
	}
	return indices
}
