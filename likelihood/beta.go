package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// Beta is the family of proportions strictly between 0 and 1, with mean p = 1/(1+exp(-η)) and variance
// p(1-p)/(1+phi). Its hyperparameter is obs.phi.
type Beta struct {
	Y []float64
	// Phi is the prior of the precision. The default is PCPrecision(3, 0.05).
	Phi prior.Prior
}

// Compile implements Family.
func (f Beta) Compile() (*Likelihood, error) {
	data, err := readResponses(f.Y, proportion)
	if err != nil {
		return nil, err
	}
	logY, logRest := data.logs(), make([]float64, len(data.y))
	for row, y := range data.y {
		logRest[row] = -y
	}
	kernel.Log1p(logRest, logRest)
	return model{
		spec: Spec{Name: "beta"}, responses: data,
		hypers: []prior.Hyper{hyper("phi", prior.Positive, f.Phi, dispersionPrior())},
		guess:  func(row int) float64 { return clamp(logY[row]-logRest[row], 8) },
		newLaw: func() law { return &betaLaw{logY: logY, logRest: logRest} },
	}.compile()
}

// betaLaw is a sum of one term for each shape s and its side u of the response, y or 1-y:
// ½ log(s/phi) - s·log(s/(phi·u)) - Stirling(s) - log u.
type betaLaw struct {
	logY, logRest                []float64
	phi, constant, constantSlope float64
}

func (l *betaLaw) set(working []float64) {
	l.phi = math.Exp(working[0])
	stirling := special.StirlingJet(l.phi)
	l.constant, l.constantSlope = working[0]/2-special.LogSqrt2Pi+stirling[0], 0.5+stirling[1]
}

// logChances returns log p and log(1-p) from the results of chances.
func logChances(eta, tail float64) (logP, logQ float64) {
	eta = clamp(eta, linearBeyond)
	return logitLogProb(1, 0, eta, tail), logitLogProb(0, 1, eta, tail)
}

// betaTerm returns one shape's term and its derivatives in log p. It includes +s, which makes them vanish together
// near the peak; the two shapes' sum, phi, does not depend on η.
func betaTerm(shape, logP, logSide float64) jet {
	stirling, gap := special.StirlingJet(shape), logSide-logP
	return jet{logP/2 + shape*gap - stirling[0], 0.5 + shape*gap - stirling[1], shape*(gap-1) - stirling[2], shape*(gap-2) - stirling[3]}
}

func (l *betaLaw) eval(first int, eta []float64, out Batch) {
	var tail, p, q scratch
	chances(eta, &tail, &p, &q)
	for i, x := range eta {
		logY, logRest, a, b := l.logY[first+i], l.logRest[first+i], l.phi*p[i], l.phi*q[i]
		logP, logQ := logChances(x, tail[i])
		if out.D1 == nil && math.Abs(x) <= linearBeyond {
			out.LogProb[i] = (logP+logQ)/2 + a*(logY-logP) + b*(logRest-logQ) - special.Stirling(a) - special.Stirling(b)
		} else {
			out.put(i, extend(overShapes(betaTerm(a, logP, logY), betaTerm(b, logQ, logRest), p[i], q[i]), x))
		}
		out.LogProb[i] += l.constant - logY - logRest
	}
}

func (l *betaLaw) evalHyper(_, first int, eta []float64, out Batch) {
	var tail, p, q scratch
	chances(eta, &tail, &p, &q)
	for i, x := range eta {
		logP, logQ := logChances(x, tail[i])
		f, g := betaTerm(l.phi*p[i], logP, l.logY[first+i]), betaTerm(l.phi*q[i], logQ, l.logRest[first+i])
		out.put(i, overShapes(slopeOf(f), slopeOf(g), p[i], q[i]))
		out.LogProb[i] += l.constantSlope - 1
	}
}

func (*betaLaw) meanForm() (MeanForm, float64) { return MeanOther, 0 }
func (*betaLaw) toMean(eta []float64)          { Logit.toChance(eta) }

func (l *betaLaw) rand(_ int, eta float64, rng *rand.Rand) float64 {
	return min(max(drawBeta(l.phi, eta, rng), 1e-300), 1-0x1p-53)
}

func (l *betaLaw) cdf(row int, eta float64) (below, upTo float64) {
	a, b := shapes(l.phi, eta)
	p, _ := special.BetaCDF(a, b, l.logY[row]-l.logRest[row])
	return p, p
}

func shapes(phi, eta float64) (a, b float64) {
	eta = clamp(eta, linearBeyond)
	return phi * special.Logistic(eta), phi * special.Logistic(-eta)
}

func drawBeta(phi, eta float64, rng *rand.Rand) float64 {
	a, b := shapes(phi, eta)
	return special.Logistic(drawLogGamma(a, rng) - drawLogGamma(b, rng))
}
