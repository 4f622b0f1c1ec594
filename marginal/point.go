package marginal

import (
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/special"
)

// PointMass is the distribution of a quantity that is known, such as a fixed hyperparameter.
type PointMass float64

// Prob is +Inf at the value and 0 elsewhere.
func (m PointMass) Prob(x float64) float64 { return math.Exp(m.LogProb(x)) }

// LogProb returns the logarithm of Prob.
func (m PointMass) LogProb(x float64) float64 {
	if x == float64(m) {
		return math.Inf(1)
	}
	return math.Inf(-1)
}

// CDF is 1 from the value on.
func (m PointMass) CDF(x float64) float64 {
	switch {
	case x < float64(m):
		return 0
	case x >= float64(m):
		return 1
	}
	return math.NaN()
}

// Quantile returns the value, or NaN unless p is between 0 and 1.
func (m PointMass) Quantile(p float64) float64 {
	if !special.IsProbability(p) {
		return math.NaN()
	}
	return float64(m)
}

// Mean returns the value.
func (m PointMass) Mean() float64 { return float64(m) }

// StdDev returns 0.
func (PointMass) StdDev() float64 { return 0 }

// Mode returns the value.
func (m PointMass) Mode() float64 { return float64(m) }

// HDI returns the value twice.
func (m PointMass) HDI(mass float64) (lo, hi float64) { return m.Quantile(mass), m.Quantile(mass) }

// Rand returns the value.
func (m PointMass) Rand(rand.Source) float64 { return float64(m) }
