package prior

import "math"

// Exponential is the exponential distribution with mean 1/rate.
func Exponential(rate float64) Prior {
	name := spell("exponential", rate)
	if !positive(rate) {
		return invalid{name, "the rate must be positive"}
	}
	return exponential{spelling: name, rate: rate, logRate: math.Log(rate)}
}

type exponential struct {
	spelling
	halfLine
	rate, logRate float64
}

func (d exponential) LogProb(x float64) float64 {
	if x < 0 {
		return math.Inf(-1)
	}
	return d.logRate - d.rate*x
}

func (d exponential) Quantile(p float64) float64 {
	if p < 0 {
		return math.NaN()
	}
	return -math.Log1p(-p) / d.rate
}

func (d exponential) Score(float64) float64   { return -d.rate }
func (exponential) moments() (lo, hi float64) { return -1, math.Inf(1) }
