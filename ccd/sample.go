package ccd

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Sample is a weighted sample.
type Sample struct {
	Dim    int
	X      []float64 // one point after another
	Weight []float64 // they sum to one
}

// At returns point i.
func (s *Sample) At(i int) []float64 { return s.X[i*s.Dim : (i+1)*s.Dim] }

func (s *Sample) values(f func(x []float64) float64) []float64 {
	values := make([]float64, len(s.Weight))
	for i := range values {
		values[i] = f(s.At(i))
	}
	return values
}

// Moments returns the mean and the covariance.
func (s *Sample) Moments() ([]float64, *mat.SymDense) {
	d := s.Dim
	mean, sums := make([]float64, d), make([]float64, d*d)
	for i, weight := range s.Weight {
		for k, x := range s.At(i) {
			mean[k] += weight * x
		}
	}
	for i, weight := range s.Weight {
		x := s.At(i)
		for j := range d {
			own := weight * (x[j] - mean[j])
			for k := j; k < d; k++ {
				sums[j*d+k] += own * (x[k] - mean[k])
			}
		}
	}
	return mean, mat.NewSymDense(d, sums)
}

// tempered returns the sample with its weights flattened until it has that effective size. Where a few points hold all the
// weight, a fit to it leads towards them without collapsing on them.
func (s *Sample) tempered(effective float64) Sample {
	flat := Sample{Dim: s.Dim, X: s.X, Weight: slices.Clone(s.Weight)}
	for try := 0; try < 20 && 1/squaredNorm(flat.Weight) < effective; try++ {
		for i, weight := range flat.Weight {
			flat.Weight[i] = 0.7 * math.Log(weight)
		}
		normalize(flat.Weight)
	}
	return flat
}

// spread is the standard deviation of the normal distribution from which a chart's sample comes. It is as wide as
// it can be while the weights stay even.
func spread(dim int) float64 { return math.Sqrt(1 + 3/float64(dim)) }

// A share of the sample comes from a distribution that is wider still by a factor, for the sake of heavy tails.
const farShare, farFactor = 0.25, 2

// logSampleDensity returns the log density of a chart's sample at a squared radius.
func logSampleDensity(dim int, square float64) float64 {
	d, variance := float64(dim), math.Pow(spread(dim), 2)
	far := math.Log(farShare) - d*math.Log(farFactor) - square/(2*variance*farFactor*farFactor)
	return far + math.Log1p((1-farShare)*math.Exp(-square/(2*variance)-far)) - d/2*math.Log(2*math.Pi*variance)
}

// quasiNormal returns count points of that density, one after another: a Halton sequence with scrambled digits, and its
// mirror image.
func quasiNormal(dim, count int) []float64 {
	half := count / 2
	z, rng := make([]float64, 2*half*dim), rand.New(rand.NewPCG(5, 6))
	base, scale := 1, spread(dim)*math.Sqrt2
	uniform := make([]float64, half)
	for k := range dim {
		base = nextPrime(base)
		// The first size points have all their digits; the next digit splits each one's interval again.
		uniform[0] = 0
		width, size := 1.0, 1
		for ; size < half; size *= base {
			width /= float64(base)
			digits := rng.Perm(base)
			for i := min(size*base, half) - 1; i >= 0; i-- {
				uniform[i] = uniform[i%size] + width*float64(digits[i/size])
			}
		}
		for i, u := range uniform {
			if u += width / 2; dim == 1 {
				u = (1 + u) / 2 // the mirror image would repeat the points
			}
			value := scale * math.Erfinv(2*u-1)
			if float64(i) >= (1-farShare)*float64(half) {
				value *= farFactor
			}
			z[2*i*dim+k], z[(2*i+1)*dim+k] = value, -value
		}
	}
	return z
}

func nextPrime(n int) int {
	for n++; ; n++ {
		divisor := 2
		for divisor*divisor <= n && n%divisor != 0 {
			divisor++
		}
		if divisor*divisor > n {
			return n
		}
	}
}

func squaredDistance(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for k, x := range a {
		sum += (x - b[k]) * (x - b[k])
	}
	return sum
}

func squaredNorm(a []float64) (sum float64) {
	for _, x := range a {
		sum += x * x
	}
	return sum
}
