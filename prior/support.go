package prior

import (
	"math"

	"github.com/latentgo/latent/internal/special"
)

func positive(x float64) bool { return x > 0 && special.Finite(x) }
func fraction(x float64) bool { return x > 0 && x < 1 }

// halfLine is embedded by the priors on positive numbers.
type halfLine struct{}

func (halfLine) Support() (lo, hi float64) { return 0, math.Inf(1) }

// boundedLogProb returns LogProb and Score at x from the density of the logit.
func boundedLogProb[P Bounded](p P, x float64) (logProb, score float64) {
	lo, hi := p.Support()
	if x <= lo || x >= hi {
		return math.Inf(-1), 0
	}
	below, above := x-lo, hi-x
	logProb, score = p.LogitLogProb(math.Log(below / above))
	slope := 1/below + 1/above
	return logProb + math.Log(slope), score*slope - 1/below + 1/above
}
