package prior

import (
	"math"

	"github.com/latentgo/latent/internal/special"
)

// Fixed holds a hyperparameter at a value on its natural scale, so that it is not estimated.
func Fixed(value float64) Prior {
	name := spell("fixed", value)
	if !special.Finite(value) {
		return invalid{name, "the value must be finite"}
	}
	return fixed{name, value}
}

type fixed struct {
	spelling
	value float64
}

func (d fixed) LogProb(x float64) float64 {
	if x != d.value {
		return math.Inf(-1)
	}
	return 0
}

func (fixed) Score(float64) float64       { return 0 }
func (d fixed) Quantile(float64) float64  { return d.value }
func (d fixed) Support() (lo, hi float64) { return d.value, d.value }
