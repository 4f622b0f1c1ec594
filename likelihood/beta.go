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
		guess:  func(row int) float64 { return special.Clamp(logY[row]-logRest[row], 8) },
		newLaw: func() law { return &betaLaw{logY: logY, logRest: logRest} },
	}.compile()
}

// betaLaw is a sum of one term for each shape s and its side u of the response, y or 1-y:
// ½ log(s/phi) - s·log(s/(phi·u)) - Stirling(s) - log u.
type betaLaw struct {
	logY, logRest                        []float64
	logPhi, phi, constant, constantSlope float64
}

func (l *betaLaw) set(working []float64) {
	l.logPhi, l.phi = working[0], math.Exp(working[0])
	stirling := special.StirlingJet(l.phi)
	l.constant, l.constantSlope = working[0]/2-special.LogSqrt2Pi+stirling.Value, 0.5+stirling.D1
}

// term returns one shape's term and its derivatives in log p. They leave out the derivatives of -s, since the
// two shapes' sum does not depend on η.
func (l *betaLaw) term(p, logP, logSide float64) jet {
	stirling, shape, gap := special.StirlingOfLog.Jet(l.logPhi+logP), l.phi*p, logSide-logP
	return jet{logP/2 + shape*gap - stirling.Value, 0.5 + shape*gap - stirling.D1, shape*(gap-1) - stirling.D2, shape*(gap-2) - stirling.D3}
}

func (l *betaLaw) eval(first int, eta []float64, out Batch) {
	var c chances
	c.set(eta)
	for i, x := range eta {
		logY, logRest := l.logY[first+i], l.logRest[first+i]
		j := c.combine(i, l.term(c.p[i], c.logP[i], logY), l.term(c.q[i], c.logQ[i], logRest))
		j.Value += l.constant - logY - logRest
		out.put(i, extend(j, x))
	}
}

func (l *betaLaw) evalHyper(_, first int, eta []float64, out Batch) {
	var c chances
	c.set(eta)
	for i := range eta {
		f, g := l.term(c.p[i], c.logP[i], l.logY[first+i]), l.term(c.q[i], c.logQ[i], l.logRest[first+i])
		out.put(i, c.combine(i, slopeOf(f), slopeOf(g)))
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
