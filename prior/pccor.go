package prior

import (
	"math"

	"github.com/latentgo/latent/internal/special"
)

// PCCor is the penalised-complexity prior of a correlation that shrinks towards 0 (Sørbye and Rue, 2017):
// the distance √(-log(1-ρ²)) is exponential, with P(|ρ| > u) = a, and either sign is as likely.
func PCCor(u, a float64) Prior { return newPCCor(spell("pc_cor0", u, a), -1, u, a) }

// PCPositiveCor is [PCCor] for a correlation that is known to be positive.
func PCPositiveCor(u, a float64) Prior {
	return newPCCor(spell("pc_cor0", u, a).with(optionPositive), 0, u, a)
}

const optionPositive = "positive=true"

func newPCCor(name spelling, lo, u, a float64) Prior {
	if !fraction(u) || !fraction(a) {
		return invalid{name, "in P(|rho| > u) = a, both u and a must be between 0 and 1"}
	}
	return pcCor{name, lo, -math.Log(a) / math.Sqrt(-math.Log1p(-u*u))}
}

type pcCor struct {
	spelling
	lo, rate float64
}

// workingLogProb returns the log density of w = atanh ρ and its derivative. The distance is √(2 log cosh w).
func (d pcCor) workingLogProb(w float64) (logProb, score float64) {
	distance, slope, bend := math.Abs(w), math.Copysign(1, w), -w/2
	if distance > 1e-5 {
		distance = math.Sqrt(2 * special.LogCosh(w))
		slope = math.Tanh(w) / distance
		bend = 2/math.Sinh(2*w) - slope/distance
	}
	return math.Log(d.rate*math.Abs(slope)/(1-d.lo)) - d.rate*distance, bend - d.rate*slope
}

func (d pcCor) LogitLogProb(z float64) (logProb, score float64) {
	if d.lo < 0 {
		logProb, score = d.workingLogProb(z / 2)
		return logProb - math.Ln2, score / 2
	}
	// With ρ the logistic function of z, atanh ρ = ½ log(1 + 2eᶻ).
	z += math.Ln2
	logProb, score = d.workingLogProb(special.Softplus(z) / 2)
	slope := special.Logistic(z)
	return logProb - special.Softplus(-z) - math.Ln2, score*slope/2 + 1 - slope
}

func (d pcCor) Quantile(p float64) float64 {
	if !special.IsProbability(p) {
		return math.NaN()
	}
	signed := d.lo + (1-d.lo)*p
	distance := math.Log1p(-math.Abs(signed)) / d.rate
	return math.Copysign(math.Sqrt(-math.Expm1(-distance*distance)), signed)
}

func (d pcCor) Support() (lo, hi float64) { return d.lo, 1 }
func (pcCor) moments() (lo, hi float64)   { return -1, math.Inf(1) }

func (d pcCor) LogProb(x float64) float64 {
	logProb, _ := boundedLogProb(d, x)
	return logProb
}

func (d pcCor) Score(x float64) float64 {
	_, score := boundedLogProb(d, x)
	return score
}

// pcCorChart is the free scale of the two-sided prior. On atanh ρ its density has a cusp at 0, where a
// mode would stick and have no curvature. With distance = |free| + log cosh(λ·free)/λ the free number
// is logistic instead, and the map keeps a continuous slope.
type pcCorChart struct{ rate float64 }

func (c pcCorChart) at(free float64) Point {
	logCosh, tanh := special.LogCosh(c.rate*free), math.Tanh(c.rate*free)
	distance := math.Abs(free) + logCosh/c.rate
	working, slope := distance, 1+math.Abs(tanh)
	if distance > 1e-9 {
		rho := math.Sqrt(-math.Expm1(-distance * distance))
		working, slope = distance*distance/2+math.Log1p(rho), slope*distance/rho
	}
	return Point{math.Copysign(working, free), slope, math.Log(c.rate/2) - 2*logCosh, -2 * c.rate * tanh}
}

func (c pcCorChart) free(rho float64) float64 {
	scaled := c.rate * math.Sqrt(-math.Log1p(rho)-math.Log1p(-rho))
	if math.Abs(rho) < 0.5 {
		scaled = c.rate * math.Sqrt(-math.Log1p(-rho*rho))
	}
	return math.Copysign((scaled+math.Log1p(-math.Expm1(-scaled)))/(2*c.rate), rho)
}
