package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// Gamma is the family of positive responses with mean exp(η) and variance mean²/shape.
// Its hyperparameter is obs.shape.
type Gamma struct {
	Y []float64
	// Shape is the prior of the shape. The default, PCPrecision(3, 0.05), makes the coefficient of variation
	// exponential with a mean near 1.
	Shape prior.Prior
}

// Compile implements Family.
func (f Gamma) Compile() (*Likelihood, error) {
	data, err := readResponses(f.Y, positive)
	if err != nil {
		return nil, err
	}
	logY, mean := data.logs(), data.average(data.at)
	return model{
		spec: Spec{Name: "gamma"}, responses: data, logConcave: true,
		hypers: []prior.Hyper{hyper("shape", prior.Positive, f.Shape, dispersionPrior())},
		guess:  func(row int) float64 { return math.Log(data.y[row] + mean/10) },
		newLaw: func() law { return &gammaLaw{logY: logY} },
	}.compile()
}

// gammaLaw is shape·(d - eᵈ + 1) + constant - log y, with d = log y - η.
type gammaLaw struct {
	logY                           []float64
	shape, constant, constantSlope float64
}

func (l *gammaLaw) set(working []float64) {
	l.shape = math.Exp(working[0])
	stirling := special.StirlingJet(l.shape)
	l.constant, l.constantSlope = working[0]/2-special.LogSqrt2Pi-stirling.Value, 0.5-stirling.D1
}

func (l *gammaLaw) eval(first int, eta []float64, out Batch) { l.fill(first, eta, out, l.constant, 1) }

func (l *gammaLaw) evalHyper(_, first int, eta []float64, out Batch) {
	l.fill(first, eta, out, l.constantSlope, 0)
}

func (l *gammaLaw) fill(first int, eta []float64, out Batch, constant, jacobian float64) {
	shape, logY, ratio := l.shape, l.logY[first:][:len(eta)], out.LogProb[:len(eta)]
	for i, x := range eta {
		ratio[i] = logY[i] - x
	}
	kernel.Exp(ratio, ratio)
	for i := range out.D1 {
		out.D1[i] = shape * (ratio[i] - 1)
	}
	for i := range out.D2 {
		out.D2[i] = -shape * ratio[i]
	}
	for i := range out.D3 {
		out.D3[i] = shape * ratio[i]
	}
	for i, x := range eta {
		ratio[i] = shape*(logY[i]-x-(ratio[i]-1)) + constant - jacobian*logY[i]
	}
}

func (*gammaLaw) meanForm() (MeanForm, float64) { return MeanExp, 1 }

func (l *gammaLaw) rand(_ int, eta float64, rng *rand.Rand) float64 {
	return math.Exp(eta+drawLogGamma(l.shape, rng)) / l.shape
}

func (l *gammaLaw) cdf(row int, eta float64) (below, upTo float64) {
	p, _ := special.GammaCDF(l.shape, l.shape*math.Exp(l.logY[row]-eta))
	return p, p
}
