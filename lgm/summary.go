package lgm

import (
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/pages"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/marginal"
)

// Row summarises one parameter. A figure that does not exist is NaN: the last three for a parameter that was not sampled,
// and a moment that is not known to be finite, such as the mean of a precision under a PC prior.
type Row struct {
	Name                   string
	Kind                   Kind
	Mean, StdDev           float64
	Quantiles              []float64
	BulkESS, TailESS, RHat float64
}

// Summary returns a row for each hyperparameter, coefficient and latent value, in that order, with the quantiles at the
// given probabilities.
func (p *Posterior) Summary(ctx context.Context, probabilities []float64) ([]Row, error) {
	return p.summary(ctx, probabilities, p.system.Values())
}

// summary stops after that many of the system's values.
func (p *Posterior) summary(ctx context.Context, probabilities []float64, values int) ([]Row, error) {
	for _, probability := range probabilities {
		if !(probability > 0 && probability < 1) {
			return nil, fault.Input("lgm: a quantile is asked for at %v, and must be between 0 and 1", probability)
		}
	}
	const batch = 64
	rows, width := pages.Make[Row](len(p.hypers)+values), len(probabilities)
	quantiles := pages.Make[float64](len(rows) * width)
	batches := (len(rows) + batch - 1) / batch
	workers := make([]*summarizer, parallel.Workers(p.config.Threads, batches))
	err := parallel.For(ctx, len(workers), batches, func(worker, b int) error {
		if workers[worker] == nil {
			workers[worker] = &summarizer{Posterior: p, probabilities: probabilities, mixtures: marginal.NewSummarizer(probabilities)}
		}
		for k := b * batch; k < min((b+1)*batch, len(rows)); k++ {
			rows[k] = Row{Quantiles: quantiles[k*width : (k+1)*width : (k+1)*width], BulkESS: math.NaN(), TailESS: math.NaN(), RHat: math.NaN()}
			if err := workers[worker].fill(&rows[k], k); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// summarizer is the room of one worker.
type summarizer struct {
	*Posterior
	probabilities []float64
	mixtures      *marginal.Summarizer
	components    []marginal.Component
	analyzer      diagnostic.Analyzer
	trace         [][]float64
}

func (s *summarizer) fill(row *Row, k int) error {
	value := k - len(s.hypers)
	if value < 0 {
		s.fillScalar(row, &s.hypers[k])
		return nil
	}
	row.Name, row.Kind = s.system.Label(value), s.kindOf(value)
	switch {
	case value < len(s.coefficients):
		s.fillScalar(row, &s.coefficients[value])
	case s.result.Draws != nil:
		s.trace = s.result.Draws.Trace(s.system, value, s.trace)
		draws, err := marginal.NewEmpirical(slices.Concat(s.trace...))
		if err != nil {
			return err
		}
		s.fillMarginal(row, draws)
		s.fillMixing(row, s.trace)
	default:
		s.components = s.result.Mixture(s.components[:0], value)
		row.Mean, row.StdDev = s.mixtures.Mixture(s.components, row.Quantiles)
	}
	return nil
}

func (s *summarizer) fillScalar(row *Row, of *scalar) {
	row.Name = of.name
	if s.fillMarginal(row, of.marginal); s.result.Chains != nil {
		s.fillMixing(row, s.result.Trace(of.value))
	}
}

func (s *summarizer) fillMarginal(row *Row, m marginal.Marginal) {
	row.Mean, row.StdDev = m.Mean(), m.StdDev()
	for k, probability := range s.probabilities {
		row.Quantiles[k] = m.Quantile(probability)
	}
}

func (s *summarizer) fillMixing(row *Row, chains [][]float64) {
	mixing := s.analyzer.Mix(chains)
	row.BulkESS, row.TailESS, row.RHat = mixing.BulkESS, mixing.TailESS, mixing.RHat
}
