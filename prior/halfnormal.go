package prior

import (
	"math"

	"github.com/latentgo/latent/internal/special"
)

// HalfNormal is the distribution of |x| for a normal x with mean 0 and standard deviation s.
func HalfNormal(s float64) Prior {
	name := spell("half_normal", s)
	if !positive(s) {
		return invalid{name, "the scale must be positive"}
	}
	return halfNormal{spelling: name, scale: s, logNorm: math.Log(s/2) + special.LogSqrt2Pi}
}

type halfNormal struct {
	spelling
	halfLine
	scale, logNorm float64
}

func (d halfNormal) LogProb(x float64) float64 {
	if x < 0 {
		return math.Inf(-1)
	}
	z := x / d.scale
	return -z*z/2 - d.logNorm
}

func (d halfNormal) Quantile(p float64) float64 {
	if p < 0 {
		return math.NaN()
	}
	return d.scale * math.Sqrt2 * math.Erfinv(p)
}

func (d halfNormal) Score(x float64) float64 { return -x / d.scale / d.scale }
func (halfNormal) moments() (lo, hi float64) { return -1, math.Inf(1) }
