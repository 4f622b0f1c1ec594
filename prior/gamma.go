package prior

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/latentgo/latent/internal/special"
)

// Gamma is the gamma distribution with mean shape/rate.
func Gamma(shape, rate float64) Prior {
	name := spell("gamma", shape, rate)
	if !positive(shape) || !positive(rate) {
		return invalid{name, "the shape and the rate must be positive"}
	}
	return gamma{spelling: name, shape: shape, rate: rate, logNorm: special.LogGamma(shape) - shape*math.Log(rate)}
}

type gamma struct {
	spelling
	halfLine
	shape, rate, logNorm float64
}

func (d gamma) LogProb(x float64) float64 {
	if !positive(x) {
		return math.Inf(-1)
	}
	return (d.shape-1)*math.Log(x) - d.rate*x - d.logNorm
}

func (d gamma) Quantile(p float64) float64 {
	if !special.IsProbability(p) {
		return math.NaN()
	}
	// Near zero P(x) = xˢ/Γ(s+1), where vague priors have most of their mass and the general inverse fails.
	if x := math.Exp((math.Log(p) + special.LogGamma(d.shape+1)) / d.shape); x < 1e-12 {
		return x / d.rate
	}
	return mathext.GammaIncRegInv(d.shape, p) / d.rate
}

func (d gamma) Score(x float64) float64   { return (d.shape-1)/x - d.rate }
func (d gamma) moments() (lo, hi float64) { return -d.shape, math.Inf(1) }
