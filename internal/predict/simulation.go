package predict

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/likelihood"
)

// simulation is the law of a new observation, from draws.
type simulation struct {
	sampled
	sources []int     // the component of each draw
	normals []float64 // evenly spread over the standard normal, and so is any run of them
	held    []float64 // the draws, with the linear predictor held within its reach
	mean    float64   // NaN where only the draws give it
}

func (s *simulation) summarize(quantiles []float64) (mean, sd float64) {
	selectQuantiles(s.draws, s.probabilities, quantiles)
	if mean, sd = kernel.MeanStdDev(s.held); !math.IsNaN(s.mean) {
		mean = s.mean
	}
	return mean, sd
}

func (r *reader) simulate() (law, error) {
	s := &r.simulation
	if s.draws == nil {
		s.sampled, s.sources = sampled{make([]float64, r.Count()), r.probabilities}, r.sources()
		s.held = make([]float64, r.Count())
		for i := range s.draws {
			_, u := math.Modf(0.5 + float64(i)*math.Phi)
			s.normals = append(s.normals, special.NormalQuantile(u))
		}
	}
	rng := rand.New(stream(r.Seed, ofRows, r.row))
	center, spread, _ := r.extent()
	for i, k := range s.sources {
		c := &r.components[k]
		eta := c.Mean + c.StdDev*skewed(s.normals[i], c.Skewness)
		s.draws[i] = r.predictors[k].Rand(r.row, eta, rng)
		if s.held[i] = s.draws[i]; math.Abs(eta-center) > spread {
			s.held[i] = r.predictors[k].Rand(r.row, center+math.Copysign(spread, eta-center), rng)
		}
	}
	if slices.ContainsFunc(s.draws, math.IsNaN) {
		return nil, r.undefined(r.row)
	}
	// A family of another form may count trials, whose mean is not the Predictor's.
	s.mean = math.NaN()
	if form, _ := r.predictors[0].MeanForm(r.row); form != likelihood.MeanOther {
		s.mean, _ = r.responseMoments(nil)
	}
	return s, nil
}
