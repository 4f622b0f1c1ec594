package predict

import (
	"math"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/marginal"
	"github.com/latentgo/latent/prior"
)

// reader turns the moments of a row's predictor into the law of its value: a mixture of skew-normals seen through a
// curve. It serves one goroutine.
type reader struct {
	*Query
	probabilities []float64
	summarizer    *marginal.Summarizer
	predictors    []likelihood.Predictor // of each component
	room          []float64

	row        int
	components []marginal.Component
	curve      curve
	mean, sd   float64 // of the value, unless the curve is straight

	quadrature
	inverted   [2]float64 // the latest threshold, and the predictor at which a plain family's mean reaches it
	simulation simulation
	tally      *tally // nil unless new counts are asked for
}

// curve says how the mixture's variable gives the value.
type curve int

const (
	straight    curve = iota
	exponential       // it is the value's logarithm
	familyMean        // it is the linear predictor, of which the mean is one increasing function under all components
)

func (q *Query) newReader(m *moments, probabilities []float64) *reader {
	r := &reader{Query: q, probabilities: probabilities, summarizer: marginal.NewSummarizer(probabilities), inverted: [2]float64{math.NaN()}}
	for _, c := range q.Field.Components {
		if r.components = append(r.components, marginal.Component{Weight: c.Weight}); q.Scale != Link {
			predictor := q.Likelihood.NewPredictor()
			predictor.SetHypers(q.ofLikelihood(c.Working))
			r.predictors = append(r.predictors, predictor)
		}
	}
	if q.Scale == Observation {
		r.tally = r.newTally()
	}
	if m.shaper != nil {
		r.room = m.shaper.newRoom()
	}
	return r
}

func (r *reader) read(m *moments, row int) (law, error) {
	r.row, r.curve = row, straight
	m.mixture(row, r.components, r.room)
	switch {
	case r.Scale == Link:
	case r.Scale == Response:
		r.toResponse()
	case isPlainGaussian(r.Likelihood):
		for k, c := range r.Field.Components {
			r.components[k].StdDev = math.Hypot(r.components[k].StdDev, prior.Scale.Natural(r.ofLikelihood(c.Working)[0]))
		}
	case r.tally != nil && r.tally.count():
		return r.tally, nil
	default:
		return r.simulate()
	}
	if !inRange(r.components) {
		return nil, r.undefined(row)
	}
	return r, nil
}

// inRange reports whether the mixture's fourth moment, in units of its components' deviation, is a number.
func inRange(components []marginal.Component) bool {
	var variance, gaps float64
	for _, c := range components {
		gap := c.Mean - components[0].Mean
		variance, gaps = variance+c.Weight*c.StdDev*c.StdDev, gaps+gap*gap+c.StdDev*c.StdDev
	}
	if variance == 0 {
		return gaps == 0 || gaps > 1e-100 && gaps < 1e100
	}
	return gaps < 1e100*variance
}

// isPlainGaussian reports whether a response is its linear predictor plus noise whose deviation is the one hyperparameter.
func isPlainGaussian(l *likelihood.Likelihood) bool {
	return l.Spec != nil && l.Spec.Name == "gaussian" && !l.Spec.KnownSD
}

func (r *reader) summarize(quantiles []float64) (mean, sd float64) {
	mean, sd = r.summarizer.Mixture(r.components, quantiles)
	switch r.curve {
	case straight:
		return mean, sd
	case exponential:
		kernel.Exp(quantiles, quantiles)
	case familyMean:
		r.toMeans(0, quantiles)
	}
	return r.mean, r.sd
}

func (r *reader) above(threshold float64) float64 {
	mixture, err := marginal.NewMixture(r.components)
	switch {
	case err != nil:
		return math.NaN()
	case r.curve == exponential:
		threshold = math.Log(max(threshold, 0))
	case r.curve == familyMean:
		if threshold != r.inverted[0] || !r.plain() {
			r.inverted = [2]float64{threshold, r.invert(func(eta float64) float64 { return r.meanAt(0, eta) })(threshold)}
		}
		threshold = r.inverted[1]
	}
	return 1 - mixture.CDF(threshold)
}

// invert returns the inverse of an increasing mean.
func (r *reader) invert(forward func(float64) float64) func(float64) float64 {
	reach := 700 * r.Likelihood.Unit
	return func(y float64) float64 {
		return special.Bisect(-reach, reach, func(x float64) bool { return forward(x) <= y })
	}
}

func (r *reader) marginal() (marginal.Marginal, error) {
	mixture, err := marginal.NewMixture(r.components)
	if err != nil {
		return nil, r.undefined(r.row)
	} else if r.curve == straight {
		return mixture, nil
	}
	f := marginal.Map{Forward: math.Exp, Inverse: math.Log, Slope: math.Exp, NoMean: true}
	if predictor, row := r.predictors[0], r.row; r.curve == familyMean {
		f.Forward = func(x float64) float64 {
			eta := []float64{x}
			predictor.Mean(row, eta, eta)
			return eta[0]
		}
		f.Inverse, f.Slope = r.invert(f.Forward), nil
	}
	return withMoments{marginal.Transform(mixture, f), r.mean, r.sd}, nil
}

// withMoments is a marginal whose moments were taken by the reader's rule.
type withMoments struct {
	marginal.Marginal
	mean, sd float64
}

func (m withMoments) Mean() float64   { return m.mean }
func (m withMoments) StdDev() float64 { return m.sd }
