package ccd

import (
	"context"
	"math"

	"github.com/latentgo/latent/cholesky"
)

// datum is what is known of a function at a place, with the standard deviation of its noise.
type datum struct {
	z, gradient  []float64 // the gradient is nil for all data of a fit, or for none
	value, noise float64
}

// interpolant is a sum of inverse multiquadrics, φ = (1 + |z - c|²/ℓ²)^-½, and of their derivatives in the
// centres c. It is the mean of a Gaussian process with the covariance φ, given values and gradients.
type interpolant struct {
	dim      int
	sharp    float64 // 1/ℓ²
	constant float64
	terms    []float64 // for each centre: its place, the weight of φ, and those of the derivatives
}

// levelVariance is the prior variance of the constant, which is the interpolant's value far from all data.
const levelVariance = 1

func fitInterpolant(ctx context.Context, data []datum, length float64) (*interpolant, error) {
	d := len(data[0].z)
	each := 1 + len(data[0].gradient)
	n := each * len(data)
	f := &interpolant{dim: d, sharp: 1 / (length * length)}
	pattern := cholesky.Pattern{ColumnStart: make([]int, n+1), Row: make([]int32, 0, n*(n+1)/2)}
	for j := range n {
		for i := j; i < n; i++ {
			pattern.Row = append(pattern.Row, int32(i))
		}
		pattern.ColumnStart[j+1] = len(pattern.Row)
	}
	gram, weights, gap := make([]float64, len(pattern.Row)), make([]float64, n), make([]float64, d)
	for a, left := range data {
		weights[a*each] = left.value
		copy(weights[a*each+1:], left.gradient)
		for b := a; b < len(data); b++ {
			for k := range gap {
				gap[k] = f.sharp * (data[b].z[k] - left.z[k])
			}
			phi := 1 / math.Sqrt(1+f.sharp*squaredDistance(left.z, data[b].z))
			cube := phi * phi * phi
			for j := range each {
				column := a*each + j
				block := gram[pattern.ColumnStart[column]-column+b*each:]
				for i := range each {
					switch {
					case a == b && i < j:
					case i == 0 && j == 0:
						block[i] = phi + levelVariance
					case i == 0:
						block[i] = cube * gap[j-1]
					case j == 0:
						block[i] = -cube * gap[i-1]
					case i == j:
						block[i] = cube * (f.sharp - 3*phi*phi*gap[i-1]*gap[j-1])
					default:
						block[i] = -3 * cube * phi * phi * gap[i-1] * gap[j-1]
					}
				}
			}
		}
		for j := range each {
			gram[pattern.ColumnStart[a*each+j]] += left.noise * left.noise
		}
	}
	symbolic, err := cholesky.AnalyzePattern(ctx, pattern, cholesky.Options{Threads: 1})
	if err != nil {
		return nil, err
	}
	factor := symbolic.NewFactor()
	if err := factor.FactorizeValues(ctx, gram); err != nil {
		return nil, err
	}
	factor.Solve(weights)
	for a, center := range data {
		f.constant += levelVariance * weights[a*each]
		f.terms = append(append(f.terms, center.z...), weights[a*each])
		for k := range d {
			weight := 0.0
			if each > 1 {
				weight = f.sharp * weights[a*each+1+k]
			}
			f.terms = append(f.terms, weight)
		}
	}
	return f, nil
}

func (f *interpolant) at(z []float64) float64 {
	d, sum := len(z), f.constant
	for term := f.terms; len(term) > 2*d; term = term[2*d+1:] {
		center, slopes := term[:d], term[d+1:][:d]
		var square, along float64
		for k, x := range z {
			gap := x - center[k]
			square += gap * gap
			along += gap * slopes[k]
		}
		inverse := 1 / (1 + f.sharp*square)
		sum += math.Sqrt(inverse) * (term[d] + along*inverse)
	}
	return sum
}
