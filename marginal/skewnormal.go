package marginal

import (
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/special"
)

// skewNormal is location + scale·z, where z has the density 2φ(z)Φ(shape·z). A scale of 0 makes it a point.
type skewNormal struct{ location, scale, shape float64 }

// A skew-normal's skewness cannot reach 0.9953, and near there it has a cliff that no posterior has.
const (
	matchedSkewness = 0.9
	largestSkewness = 0.96
)

// attainable leaves a skewness as it is up to matchedSkewness, and bends it smoothly towards largestSkewness beyond.
func attainable(skewness float64) float64 {
	const room = largestSkewness - matchedSkewness
	if excess := math.Abs(skewness) - matchedSkewness; excess > 0 {
		return math.Copysign(largestSkewness-room*room/(room+excess), skewness)
	}
	return skewness
}

// matchMoments returns the skew-normal with the given moments, and its excess kurtosis.
func matchMoments(mean, sd, skewness float64) (d skewNormal, kurtosis float64) {
	shift := math.Cbrt(2 * skewness / (4 - math.Pi)) // of the mean from the location, in deviations
	stretch := math.Sqrt(1 + shift*shift)
	delta := shift / stretch * math.Sqrt(math.Pi/2)
	return skewNormal{mean - sd*shift, sd * stretch, delta / math.Sqrt(1-delta*delta)}, 2 * (math.Pi - 3) * shift * shift * shift * shift
}

func (d skewNormal) logProb(x float64) float64 {
	if d.scale == 0 {
		return PointMass(d.location).LogProb(x)
	}
	z := (x - d.location) / d.scale
	logProb := -z*z/2 - special.LogSqrt2Pi - math.Log(d.scale)
	if d.shape == 0 || !special.Finite(logProb) {
		return logProb
	}
	return logProb + math.Ln2 + special.LogNormalCDF(d.shape*z).Value
}

func (d skewNormal) prob(x float64) float64 {
	if d.scale == 0 || !special.Finite(x) {
		return math.Exp(d.logProb(x))
	}
	z := (x - d.location) / d.scale
	return 2 * math.Exp(-z*z/2-special.LogSqrt2Pi) * special.NormalCDF(d.shape*z) / d.scale
}

func (d skewNormal) cdf(x float64) float64 {
	if d.scale == 0 {
		return PointMass(d.location).CDF(x)
	}
	z := (x - d.location) / d.scale
	return min(max(special.NormalCDF(z)-2*math.Copysign(owenT(math.Abs(z), math.Abs(d.shape)), d.shape), 0), 1)
}

var owenRule = lazyLegendre(20)

// owenT returns Owen's function T(h, a) = ∫₀ᵃ exp(-h²(1+x²)/2)/(2π(1+x²)) dx, for h and a that are not negative.
func owenT(h, a float64) float64 {
	switch {
	case a == 0 || h > 39:
		return 0
	case a > 1:
		p, q := special.NormalCDF(-h), special.NormalCDF(-a*h)
		return (p+q)/2 - p*q - owenT(a*h, 1/a)
	}
	rule, end, sum := owenRule(), min(a, 8/h), 0.0
	for i, node := range rule.nodes {
		v := 1 + end*end*node*node
		sum += rule.weights[i] * math.Exp(-h*h*v/2) / v
	}
	return sum * end / (2 * math.Pi)
}

func (d skewNormal) rand(src rand.Source) float64 {
	half, whole := special.NormalQuantile(uniform(src)), special.NormalQuantile(uniform(src))
	return d.location + d.scale*(d.shape*math.Abs(half)+whole)/math.Hypot(1, d.shape)
}

// visit is the trapezoid rule, which converges very fast for so smooth a density.
func (d skewNormal) visit(weight float64, f func(x, weight float64)) {
	step, standard := 0.4/math.Hypot(1, d.shape/2), skewNormal{0, 1, d.shape}
	for z := -14.0; z <= 14; z += step {
		f(d.location+d.scale*z, weight*step*standard.prob(z))
	}
}
