package likelihood

import (
	"math"
	"slices"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
)

// tweedieSeries sums the series of the Tweedie density (Dunn and Smyth, 2005) in a form without large terms.
// With α the gamma shape and m the number of amounts at which the terms peak, term j has the logarithm
//
//	-(1+α)(j log(j/m) + m - j) - Stirling(j) - Stirling(jα) + ½ log α - log 2π.
type tweedieSeries struct {
	shape, logFactor  float64
	terms             []tweedieTerm // by j, filled as they are needed
	pieces            []special.Piece
	lo, piecesPerUnit float64
}

// tweedieTerm holds what does not depend on m.
type tweedieTerm struct {
	shape                 float64 // for which the rest was computed
	logJ, stirling, slope float64 // slope is the derivative of stirling in log α
}

const keptTerms = 4096

// reset prepares for a number of sums with log m between lo and hi. If they are many it interpolates the sum,
// which as a function of log m has no singularity within π/(1+α) of the real line.
func (t *tweedieSeries) reset(shape, lo, hi float64, sums int) {
	t.shape, t.logFactor = shape, math.Log(shape)/2-2*special.LogSqrt2Pi
	t.pieces, t.lo, t.piecesPerUnit = t.pieces[:0], lo, 3*(1+shape)
	pieces := math.Floor((hi-lo)*t.piecesPerUnit) + 1
	if !(pieces > 0 && 2*special.PieceNodes*pieces < float64(sums)) {
		return
	}
	t.pieces = slices.Grow(t.pieces, int(pieces))[:int(pieces)]
	for i := range t.pieces {
		t.pieces[i].Fit(func(logM float64) (j special.Jet) {
			j.Value, j.D1, j.D2 = t.sum(logM)
			return j
		}, lo+float64(i)/t.piecesPerUnit, 1/t.piecesPerUnit)
	}
}

// at returns what sum does.
func (t *tweedieSeries) at(logM float64) (value, byPeak, byShape float64) {
	if len(t.pieces) == 0 {
		return t.sum(logM)
	}
	position := (logM - t.lo) * t.piecesPerUnit
	i := min(int(position), len(t.pieces)-1)
	j := t.pieces[i].At(2*(position-float64(i)) - 1)
	return j.Value, j.D1, j.D2
}

func (t *tweedieSeries) compute(j float64) tweedieTerm {
	stirling := special.StirlingJet(j * t.shape)
	return tweedieTerm{t.shape, math.Log(j), special.Stirling(j) + stirling.Value, stirling.D1}
}

// term returns term j's deviance j log(j/m) + m - j, and the parts that do not depend on m.
func (t *tweedieSeries) term(j, m, logM float64) (deviance, stirling, slope float64) {
	if j >= keptTerms {
		term := t.compute(j)
		return j*math.Log1p((j-m)/m) + (m - j), term.stirling, term.slope
	}
	for len(t.terms) <= int(j) {
		t.terms = append(t.terms, tweedieTerm{})
	}
	term := &t.terms[int(j)]
	if term.shape != t.shape {
		*term = t.compute(j)
	}
	return j*(term.logJ-logM) + (m - j), term.stirling, term.slope
}

// tweedieRange returns the terms that matter in Σⱼ exp(-sharpness·(j log(j/m) + m - j)). Where the summand is a
// smooth bump, of at least the given variance, every stride-th term gives the sum to within rounding.
func tweedieRange(m, sharpness, variance float64) (lo, hi, stride float64) {
	depth := 34 / sharpness
	lo = math.Floor(m - math.Sqrt(2*depth*m))
	hi = math.Ceil(m + depth/3 + math.Sqrt(depth*depth/9+2*depth*m))
	if lo < 1 {
		return 1, max(hi, 2), 1
	}
	return lo, hi, max(1, math.Floor(math.Sqrt(variance)/1.4))
}

// sum returns the logarithm of the series and its derivatives in log m and log α.
func (t *tweedieSeries) sum(logM float64) (value, byPeak, byShape float64) {
	m, sharpness := math.Exp(logM), 1+t.shape
	if !(m*min(1, t.shape) < 1e10) { // Laplace's approximation of the sum has become exact
		return t.logFactor + (logM-math.Log(sharpness))/2 + special.LogSqrt2Pi, 0.5, 0.5 / sharpness
	}
	lo, hi, stride := tweedieRange(m, sharpness, m/sharpness)
	var weights, slopes scratch
	n, largest := 0, math.Inf(-1)
	for j := lo; j <= hi && n < block; j, n = j+stride, n+1 {
		deviance, stirling, slope := t.term(j, m, logM)
		weights[n], slopes[n] = -sharpness*deviance-stirling, -t.shape*deviance-slope
		if weights[n] > largest {
			largest = weights[n]
		}
	}
	for i := range n {
		weights[i] -= largest
	}
	kernel.Exp(weights[:], weights[:n])
	total := 0.0
	for i, w := range weights[:n] {
		total += w
		byPeak += w * (lo - m + float64(i)*stride)
		byShape += w * slopes[i]
	}
	return t.logFactor + largest + math.Log(total*stride), sharpness * byPeak / total, byShape/total + 0.5
}
