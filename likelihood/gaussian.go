package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// Gaussian is the normal family with mean η. Its hyperparameter is obs.sd, unless the deviations are known.
type Gaussian struct {
	Y []float64
	// SD is the prior of the standard deviation. The default is exponential, with a 5% chance of
	// exceeding three times the responses' own deviation.
	SD prior.Prior
	// KnownSD gives each row's standard deviation in place of SD, as in a meta-analysis.
	KnownSD []float64
}

// Compile implements Family.
func (f Gaussian) Compile() (*Likelihood, error) {
	data, err := readResponses(f.Y, anyNumber)
	if err != nil {
		return nil, err
	}
	m := model{spec: Spec{Name: "gaussian"}, responses: data, guess: data.at, unit: data.spread(), quadratic: true, logConcave: true}
	if f.KnownSD == nil {
		m.hypers = []prior.Hyper{noiseHyper(f.SD, m.unit)}
		m.newLaw = func() law { return &gaussianLaw{y: data.y} }
		return m.compile()
	}
	if f.SD != nil {
		return nil, fault.Input("a Gaussian family takes a prior for its standard deviation or known ones, not both")
	}
	sd, err := readColumn("KnownSD", f.KnownSD, data.observed, positive)
	if err != nil {
		return nil, err
	}
	known := &knownLaw{y: data.y, sd: sd, precision: make([]float64, len(sd)), logSD: make([]float64, len(sd))}
	kernel.Log(known.logSD, sd)
	for row, s := range sd {
		known.precision[row] = 1 / (s * s)
	}
	m.unit = max(m.unit, math.Exp(data.average(func(row int) float64 { return known.logSD[row] })))
	m.spec.KnownSD, m.newLaw = true, func() law { return known }
	return m.compile()
}

func noiseHyper(given prior.Prior, spread float64) prior.Hyper {
	return hyper("sd", prior.Scale, given, prior.PCPrecision(3*spread, 0.05))
}

type gaussianLaw struct {
	y                    []float64
	logSD, sd, precision float64
}

func (l *gaussianLaw) set(working []float64) {
	l.logSD, l.sd = working[0], math.Exp(working[0])
	l.precision = 1 / (l.sd * l.sd)
}

// quadratic fills out with constant - ½ weight·(y-η)².
func quadratic(y, eta []float64, weight, constant float64, out Batch) {
	y, logProb := y[:len(eta)], out.LogProb[:len(eta)]
	for i, x := range eta {
		r := y[i] - x
		logProb[i] = constant - weight/2*r*r
	}
	for i := range out.D1 {
		out.D1[i] = weight * (y[i] - eta[i])
	}
	fill(out.D2, -weight)
	clear(out.D3)
}

func (l *gaussianLaw) eval(first int, eta []float64, out Batch) {
	quadratic(l.y[first:], eta, l.precision, -l.logSD-special.LogSqrt2Pi, out)
}

func (l *gaussianLaw) evalHyper(_, first int, eta []float64, out Batch) {
	quadratic(l.y[first:], eta, -2*l.precision, -1, out)
}

func (*gaussianLaw) meanForm() (MeanForm, float64) { return MeanIdentity, 1 }

func (l *gaussianLaw) rand(_ int, eta float64, rng *rand.Rand) float64 {
	return eta + l.sd*rng.NormFloat64()
}

func (l *gaussianLaw) cdf(row int, eta float64) (below, upTo float64) {
	p := special.NormalCDF((l.y[row] - eta) / l.sd)
	return p, p
}

type knownLaw struct{ y, sd, precision, logSD []float64 }

func (*knownLaw) set([]float64) {}

func (l *knownLaw) eval(first int, eta []float64, out Batch) {
	y, precision, logSD := l.y[first:], l.precision[first:], l.logSD[first:]
	for i, x := range eta {
		r := y[i] - x
		out.LogProb[i] = -precision[i]/2*r*r - logSD[i] - special.LogSqrt2Pi
	}
	for i := range out.D1 {
		out.D1[i] = precision[i] * (y[i] - eta[i])
	}
	for i := range out.D2 {
		out.D2[i] = -precision[i]
	}
	clear(out.D3)
}

func (*knownLaw) meanForm() (MeanForm, float64) { return MeanIdentity, 1 }

func (l *knownLaw) rand(row int, eta float64, rng *rand.Rand) float64 {
	return eta + l.sd[row]*rng.NormFloat64()
}

func (l *knownLaw) cdf(row int, eta float64) (below, upTo float64) {
	p := special.NormalCDF((l.y[row] - eta) / l.sd[row])
	return p, p
}
