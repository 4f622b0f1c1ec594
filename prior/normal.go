package prior

import (
	"math"

	"github.com/latentgo/latent/internal/special"
)

// Normal is the normal distribution with mean m and standard deviation s.
func Normal(m, s float64) Prior {
	name := spell("normal", m, s)
	if !special.Finite(m) || !positive(s) {
		return invalid{name, "the mean must be finite and the standard deviation positive"}
	}
	return normal{name, m, s, math.Log(s) + special.LogSqrt2Pi}
}

// AsNormal returns the mean and standard deviation of a prior that [Normal] made.
func AsNormal(p Prior) (m, s float64, ok bool) {
	d, ok := p.(normal)
	return d.mean, d.sd, ok
}

type normal struct {
	spelling
	mean, sd, logNorm float64
}

func (d normal) LogProb(x float64) float64 {
	z := (x - d.mean) / d.sd
	return -z*z/2 - d.logNorm
}

func (d normal) Score(x float64) float64    { return (d.mean - x) / d.sd / d.sd }
func (d normal) Quantile(p float64) float64 { return d.mean + d.sd*special.NormalQuantile(p) }
func (normal) Support() (lo, hi float64)    { return math.Inf(-1), math.Inf(1) }
func (normal) moments() (lo, hi float64)    { return -1, math.Inf(1) }
