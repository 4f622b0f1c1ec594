package prior

import (
	"math"

	"github.com/latentgo/latent/internal/special"
)

// Uniform is the uniform distribution between lo and hi.
func Uniform(lo, hi float64) Prior {
	name := spell("uniform", lo, hi)
	if !positive(hi - lo) {
		return invalid{name, "the ends must be finite and in increasing order"}
	}
	return uniform{name, lo, hi}
}

type uniform struct {
	spelling
	lo, hi float64
}

func (d uniform) LogProb(x float64) float64 {
	if x < d.lo || x > d.hi {
		return math.Inf(-1)
	}
	return -math.Log(d.hi - d.lo)
}

func (d uniform) Quantile(p float64) float64 {
	if !special.IsProbability(p) {
		return math.NaN()
	}
	return d.lo + p*(d.hi-d.lo)
}

func (uniform) Score(float64) float64       { return 0 }
func (d uniform) Support() (lo, hi float64) { return d.lo, d.hi }
func (uniform) moments() (lo, hi float64)   { return -1, math.Inf(1) }
