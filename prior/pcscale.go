package prior

import (
	"math"

	"github.com/latentgo/latent/internal/special"
)

// PCPrecision is the penalised-complexity prior of a precision (Simpson and others, 2017): the standard
// deviation is exponential, with P(sd > u) = a. Its methods take the precision 1/sd².
func PCPrecision(u, a float64) Prior {
	name := spell("pc_prec", u, a)
	if !positive(u) || !fraction(a) {
		return invalid{name, "in P(sd > u) = a, u must be positive and a between 0 and 1"}
	}
	return newFrechet(name, 0.5, -math.Log(a)/u)
}

// PCRange is the penalised-complexity prior of a Matérn field's range in two dimensions (Fuglstad and
// others, 2019): 1/range is exponential, with P(range < r) = p.
func PCRange(r, p float64) Prior { return pcRange(spell("pc_range", r, p), 1, r, p) }

// PCRange1D is [PCRange] in one dimension, where 1/√range is exponential.
func PCRange1D(r, p float64) Prior {
	return pcRange(spell("pc_range", r, p).with(optionLine), 0.5, r, p)
}

const optionLine = "dim=1"

func pcRange(name spelling, power, r, p float64) Prior {
	if !positive(r) || !fraction(p) {
		return invalid{name, "in P(range < r) = p, r must be positive and p between 0 and 1"}
	}
	return newFrechet(name, power, -math.Log(p)*math.Pow(r, power))
}

// frechet is the distribution of x when x^-power is exponential.
type frechet struct {
	spelling
	halfLine
	power, rate float64
}

func newFrechet(name spelling, power, rate float64) Prior {
	return frechet{spelling: name, power: power, rate: rate}
}

func (d frechet) LogProb(x float64) float64 {
	if x <= 0 {
		return math.Inf(-1)
	}
	logX := math.Log(x)
	return math.Log(d.rate*d.power) - (d.power+1)*logX - d.rate*math.Exp(-d.power*logX)
}

func (d frechet) Score(x float64) float64 {
	return (d.rate*d.power*math.Pow(x, -d.power) - d.power - 1) / x
}

func (d frechet) Quantile(p float64) float64 {
	if !special.IsProbability(p) {
		return math.NaN()
	}
	return math.Pow(d.rate/math.Abs(math.Log(p)), 1/d.power)
}

func (d frechet) moments() (lo, hi float64) { return math.Inf(-1), d.power }
