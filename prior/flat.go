package prior

import (
	"math"

	"github.com/latentgo/latent/internal/special"
)

// Flat is the improper prior that adds nothing to the objective, not even a Jacobian.
// On a hyperparameter only the mode engine accepts it.
func Flat() Prior { return flat{spell("flat")} }

// IsFlat reports whether [Flat] made p.
func IsFlat(p Prior) bool {
	_, ok := p.(flat)
	return ok
}

type flat struct{ spelling }

func (flat) LogProb(float64) float64   { return 0 }
func (flat) Score(float64) float64     { return 0 }
func (flat) Support() (lo, hi float64) { return math.Inf(-1), math.Inf(1) }

// Quantile is the standard normal's: a flat prior has none, but a search must start somewhere.
func (flat) Quantile(p float64) float64 { return special.NormalQuantile(p) }
