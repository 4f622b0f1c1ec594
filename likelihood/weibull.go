package likelihood

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// Weibull is the family of survival times Y with the hazard shape·t^(shape-1)·exp(η), so that η is a log
// hazard ratio. Its hyperparameter is obs.shape.
type Weibull struct {
	Y []float64
	// Event is 1 where the event was seen and 0 where the time is right-censored. Nil means no censoring.
	Event []float64
	// Shape is the prior of the shape. The default is LogNormal(0, 1), centred on a constant hazard.
	Shape prior.Prior
}

// Compile implements Family.
func (f Weibull) Compile() (*Likelihood, error) {
	data, err := readResponses(f.Y, positive)
	if err != nil {
		return nil, err
	}
	if f.Event == nil {
		f.Event = slices.Repeat([]float64{1}, len(f.Y))
	}
	event, err := readColumn("Event", f.Event, data.observed, binary)
	if err != nil {
		return nil, err
	}
	logY, mean := data.logs(), data.average(data.at)
	return model{
		spec: Spec{Name: "weibull"}, responses: data, logConcave: true,
		hypers: []prior.Hyper{hyper("shape", prior.Positive, f.Shape, prior.LogNormal(0, 1))},
		guess:  func(row int) float64 { return -math.Log(data.y[row] + mean/10) },
		// The level is near -shape·log t. A prior that held it near the guess would hold the shape near 1,
		// the more so the further the times are from 1 in their units.
		levelSpread: 50 * math.Abs(data.average(func(row int) float64 { return logY[row] })),
		newLaw:      func() law { return &weibullLaw{logY: logY, event: event} },
	}.compile()
}

type weibullLaw struct {
	logY, event     []float64
	logShape, shape float64
}

func (l *weibullLaw) set(working []float64) { l.logShape, l.shape = working[0], math.Exp(working[0]) }

// hazards sets dst to the cumulative hazards.
func (l *weibullLaw) hazards(logY, eta, dst []float64) []float64 {
	for i, x := range eta {
		dst[i] = x + l.shape*logY[i]
	}
	kernel.Exp(dst, dst)
	return dst
}

func (l *weibullLaw) eval(first int, eta []float64, out Batch) {
	logY, event := l.logY[first:][:len(eta)], l.event[first:][:len(eta)]
	hazard := l.hazards(logY, eta, out.LogProb[:len(eta)])
	poissonSlopes(event, hazard, out)
	for i, x := range eta {
		hazard[i] = event[i]*(l.logShape+(l.shape-1)*logY[i]+x) - hazard[i]
	}
}

func (l *weibullLaw) evalHyper(_, first int, eta []float64, out Batch) {
	logY, event := l.logY[first:], l.event[first:]
	for i, hazard := range l.hazards(logY, eta, out.LogProb) {
		power := l.shape * logY[i]
		out.put(i, plus(jet{Value: event[i] * (1 + power)}, -power, jet{hazard, hazard, hazard, 0}))
	}
}

func (*weibullLaw) meanForm() (MeanForm, float64) { return MeanOther, 0 }

func (l *weibullLaw) toMean(eta []float64) {
	logFactor := special.LogGamma(1 + 1/l.shape)
	for i, x := range eta {
		eta[i] = logFactor - x/l.shape
	}
	kernel.Exp(eta, eta)
}

func (l *weibullLaw) rand(_ int, eta float64, rng *rand.Rand) float64 {
	return math.Exp((math.Log(rng.ExpFloat64()) - eta) / l.shape)
}

func (l *weibullLaw) cdf(row int, eta float64) (below, upTo float64) {
	p := -math.Expm1(-math.Exp(eta + l.shape*l.logY[row]))
	return p, max(p, 1-l.event[row])
}
