package likelihood

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
)

// PointPattern is the family of a Poisson process with the intensity exp(η), whose log-likelihood is the sum of η
// over the events less the integral of exp(η). With a latent field in η it is a log-Gaussian Cox process.
// Predictions are of the intensity, and a new observation is the count in a unit of area.
type PointPattern struct {
	// Weight is 0 in the row of an event. In the row of an integration node it is the area that the node
	// stands for, so leave out nodes that stand for none. NaN marks a row that is only predicted.
	Weight []float64
}

// Compile implements Family.
func (f PointPattern) Compile() (*Likelihood, error) {
	data, err := readResponses(f.Weight, nonNegative)
	if rowErr := (*RowError)(nil); errors.As(err, &rowErr) {
		rowErr.Input = "Weight"
		return nil, err
	}
	l := &patternLaw{logWeight: data.logs(), event: make([]float64, len(data.y))}
	for row, weight := range data.y {
		if weight == 0 {
			l.event[row] = 1
		}
	}
	area, events := data.average(data.at), data.average(func(row int) float64 { return l.event[row] })
	if area == 0 && events > 0 {
		return nil, fault.Input("the point pattern has only events: add integration nodes, whose Weight is positive")
	}
	logIntensity := math.Log(max(events, 0.5/float64(len(data.y))) / area)
	return model{
		spec: Spec{Name: "point_pattern"}, responses: data, logConcave: true,
		guess:  func(int) float64 { return logIntensity },
		newLaw: func() law { return l },
	}.compile()
}

type patternLaw struct{ logWeight, event []float64 }

func (*patternLaw) set([]float64) {}

func (l *patternLaw) eval(first int, eta []float64, out Batch) {
	logWeight, event, expected := l.logWeight[first:][:len(eta)], l.event[first:][:len(eta)], out.LogProb[:len(eta)]
	for i, x := range eta {
		expected[i] = x + logWeight[i]
	}
	kernel.Exp(expected, expected)
	poissonSlopes(event, expected, out)
	for i, x := range eta {
		expected[i] = event[i]*x - expected[i]
	}
}

func (*patternLaw) meanForm() (MeanForm, float64) { return MeanExp, 1 }

func (*patternLaw) rand(_ int, eta float64, rng *rand.Rand) float64 {
	return drawPoisson(math.Exp(eta), rng)
}

// cdf is undefined, as the rows are not separate observations.
func (*patternLaw) cdf(int, float64) (below, upTo float64) { return math.NaN(), math.NaN() }
