package prior

import (
	"math"
)

// LogNormal is the distribution of exp(x) for a normal x with mean m and standard deviation s.
func LogNormal(m, s float64) Prior {
	name := spell("lognormal", m, s)
	switch d := Normal(m, s).(type) {
	case invalid:
		return invalid{name, d.reason}
	default:
		return logNormal{spelling: name, log: d}
	}
}

type logNormal struct {
	spelling
	halfLine
	log Prior
}

func (d logNormal) LogProb(x float64) float64 {
	if x <= 0 {
		return math.Inf(-1)
	}
	logX := math.Log(x)
	return d.log.LogProb(logX) - logX
}

func (d logNormal) Score(x float64) float64    { return (d.log.Score(math.Log(x)) - 1) / x }
func (d logNormal) Quantile(p float64) float64 { return math.Exp(d.log.Quantile(p)) }
func (logNormal) moments() (lo, hi float64)    { return math.Inf(-1), math.Inf(1) }
