package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/prior"
)

// LogNormal is the family of positive responses whose logarithm is normal, with mean η and deviation obs.sd.
// So exp(η) is the median response, and the mean is exp(η + sd²/2).
type LogNormal struct {
	Y []float64
	// SD is the prior of the standard deviation of log Y. The default is that of [Gaussian] for log Y.
	SD prior.Prior
}

// Compile implements Family.
func (f LogNormal) Compile() (*Likelihood, error) {
	data, err := readResponses(f.Y, positive)
	if err != nil {
		return nil, err
	}
	data.y = data.logs()
	return model{
		spec: Spec{Name: "lognormal"}, responses: data, guess: data.at, quadratic: true, logConcave: true,
		hypers: []prior.Hyper{noiseHyper(f.SD, data.spread())},
		newLaw: func() law { return &logNormalLaw{gaussianLaw{y: data.y}} },
	}.compile()
}

type logNormalLaw struct{ gaussianLaw }

func (l *logNormalLaw) eval(first int, eta []float64, out Batch) {
	l.gaussianLaw.eval(first, eta, out)
	for i, logY := range l.y[first : first+len(eta)] {
		out.LogProb[i] -= logY
	}
}

func (l *logNormalLaw) meanForm() (MeanForm, float64) {
	return MeanExp, math.Exp(min(l.sd*l.sd/2, 700))
}

func (l *logNormalLaw) rand(row int, eta float64, rng *rand.Rand) float64 {
	return math.Exp(l.gaussianLaw.rand(row, eta, rng))
}
