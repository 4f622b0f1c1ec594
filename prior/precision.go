package prior

import "math"

// OnPrecision marks p as a prior on the precision 1/sd² of a scale, in place of its standard deviation.
func OnPrecision(p Prior) Prior {
	if p == nil || IsOnPrecision(p) || IsFlat(p) {
		return p
	}
	return onPrecision{p}
}

// IsOnPrecision reports whether a scale takes p as a prior on its precision.
func IsOnPrecision(p Prior) bool {
	switch p := p.(type) {
	case onPrecision:
		return true
	case frechet:
		return p.name == "pc_prec"
	}
	return false
}

type onPrecision struct{ Prior }

// onDeviation restates a scale's prior as one on its standard deviation.
func onDeviation(p Prior) Prior {
	if !IsOnPrecision(p) {
		return p
	}
	if pc, ok := p.(frechet); ok {
		return Exponential(pc.rate)
	}
	inner := p.(onPrecision).Prior
	if f, ok := inner.(fixed); ok {
		return fixed{f.spelling, 1 / math.Sqrt(f.value)}
	}
	return inverseRoot{inner}
}

// inverseRoot is the distribution of 1/√x. Its mass is P(x > 0), and the rest stands at infinity.
type inverseRoot struct{ Prior }

func (d inverseRoot) LogProb(sd float64) float64 {
	return d.Prior.LogProb(1/(sd*sd)) + math.Ln2 - 3*math.Log(sd)
}

func (d inverseRoot) Score(sd float64) float64 {
	precision := 1 / (sd * sd)
	return (-2*precision*d.Prior.Score(precision) - 3) / sd
}

func (d inverseRoot) Quantile(p float64) float64 { return 1 / math.Sqrt(max(0, d.Prior.Quantile(1-p))) }

func (d inverseRoot) Support() (lo, hi float64) {
	lo, hi = d.Prior.Support()
	return 1 / math.Sqrt(max(hi, 0)), 1 / math.Sqrt(max(lo, 0))
}

func (d inverseRoot) moments() (lo, hi float64) {
	if t, ok := d.Prior.(tailed); ok {
		lo, hi = t.moments()
	}
	return -2 * hi, -2 * lo
}
