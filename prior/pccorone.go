package prior

import (
	"math"

	"github.com/latentgo/latent/internal/special"
)

// PCCorNearOne is the penalised-complexity prior of a correlation that shrinks towards 1 (Sørbye and Rue, 2017):
// √(1-ρ) is a truncated exponential, with P(ρ > u) = a. That needs a > √((1-u)/2).
func PCCorNearOne(u, a float64) Prior {
	name := spell("pc_cor1", u, a)
	reach := math.Sqrt((1 - u) / 2)
	if !fraction(reach) || !(a > reach && a < 1) {
		return invalid{name, "in P(rho > u) = a, u must be between -1 and 1, and a between sqrt((1-u)/2) and 1"}
	}
	rate := special.Bisect(0, -math.Log1p(-a)/reach, func(rate float64) bool {
		return math.Expm1(-rate*reach)/math.Expm1(-rate) < a
	})
	return pcCorNearOne{name, rate, -math.Expm1(-rate)}
}

// pcCorNearOne has its rate on the distance √((1-ρ)/2), which ends at 1, and mass is the exponential's up to there.
type pcCorNearOne struct {
	spelling
	rate, mass float64
}

func (d pcCorNearOne) LogitLogProb(z float64) (logProb, score float64) {
	logDistance, share := -special.Softplus(z)/2, special.Logistic(z)
	distance := math.Exp(logDistance)
	logProb = math.Log(d.rate/d.mass/2) - d.rate*distance + logDistance - special.Softplus(-z)
	return logProb, (d.rate*distance-3)*share/2 + 1
}

func (d pcCorNearOne) Quantile(p float64) float64 {
	if !special.IsProbability(p) {
		return math.NaN()
	}
	distance := min(1, -math.Log1p(-(1-p)*d.mass)/d.rate)
	return 1 - 2*distance*distance
}

func (pcCorNearOne) Support() (lo, hi float64) { return -1, 1 }
func (pcCorNearOne) moments() (lo, hi float64) { return -1, math.Inf(1) }

func (d pcCorNearOne) LogProb(x float64) float64 {
	logProb, _ := boundedLogProb(d, x)
	return logProb
}

func (d pcCorNearOne) Score(x float64) float64 {
	_, score := boundedLogProb(d, x)
	return score
}
