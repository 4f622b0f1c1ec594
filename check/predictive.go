package check

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/lgm"
)

// PIT returns each row's probability integral transform given all the other rows, and NaN for a row without a response. Under a
// model that suits the data they are uniform. For a count or a censored time the value is drawn between P(Y < y) and P(Y ≤ y).
func PIT(ctx context.Context, posterior *lgm.Posterior, seed uint64) ([]float64, error) {
	values, upTo, err := posterior.LeaveOneOutCDF(ctx)
	rng := rand.New(rand.NewPCG(seed, 0x70697421))
	for row := range values {
		values[row] += rng.Float64() * (upTo[row] - values[row])
	}
	return values, err
}

// Statistic is a feature of the responses that a model should reproduce.
type Statistic struct {
	Name string
	// Of gets the responses of the rows that have one, in their order. It must not keep or change them, and is called concurrently.
	Of func(y []float64) float64
}

// DefaultStatistics returns the mean, the standard deviation, the extremes and the share of zeros.
func DefaultStatistics() []Statistic {
	return []Statistic{
		{"mean", func(y []float64) float64 { return kernel.Mean(y) }},
		{"sd", func(y []float64) float64 { return math.Sqrt(kernel.Variance(y)) }},
		{"min", floats.Min}, {"max", floats.Max},
		{"zeros", func(y []float64) float64 {
			return float64(floats.Count(func(x float64) bool { return x == 0 }, y)) / float64(len(y))
		}},
	}
}

// Replication holds a statistic of the data against those of data that the model simulates.
type Replication struct {
	Name       string
	Observed   float64
	Replicated []float64
	// PValue is the share of replicates above the observed value, with ties counted half. Near 0 or 1, the model misses the feature.
	PValue float64
}

const defaultReplicates = 1000

// PosteriorPredictive replicates the responses y, which the posterior was fitted to, 1,000 times by default. Without statistics it
// takes DefaultStatistics. Replicated survival times are not censored.
func PosteriorPredictive(ctx context.Context, posterior *lgm.Posterior, y []float64, options DrawOptions, statistics ...Statistic) ([]Replication, error) {
	fitted, err := posterior.Fitted(ctx, lgm.PredictOptions{Scale: lgm.Observation, Draws: cmp.Or(options.Draws, defaultReplicates), Seed: options.Seed})
	if err != nil {
		return nil, err
	}
	return replicate(y, fitted.Len(), statistics, func(names []string, f func(rows, out []float64)) (*lgm.Quantities, error) {
		return fitted.Apply(ctx, names, f)
	})
}

// PriorPredictive is like PosteriorPredictive for data that the model's priors simulate, which must be proper.
func PriorPredictive(ctx context.Context, model lgm.Model, y []float64, options DrawOptions, statistics ...Statistic) ([]Replication, error) {
	_, responses, err := model.Simulate(ctx, cmp.Or(options.Draws, defaultReplicates), lgm.Options{Seed: options.Seed})
	if err != nil {
		return nil, err
	}
	return replicate(y, len(responses.Draws), statistics, func(names []string, f func(rows, out []float64)) (*lgm.Quantities, error) {
		q, out := &lgm.Quantities{Draws: make([][]float64, len(names))}, make([]float64, len(names))
		for i := 0; i < len(responses.Draws[0]) && ctx.Err() == nil; i++ {
			f(drawOf(responses, i), out)
			for k, value := range out {
				q.Draws[k] = append(q.Draws[k], value)
			}
		}
		return q, ctx.Err()
	})
}

// drawOf returns one draw of all quantities.
func drawOf(q *lgm.Quantities, i int) []float64 {
	draw := make([]float64, len(q.Draws))
	for k := range draw {
		draw[k] = q.Draws[k][i]
	}
	return draw
}

func replicate(y []float64, rows int, statistics []Statistic, apply func([]string, func(rows, out []float64)) (*lgm.Quantities, error)) (_ []Replication, err error) {
	defer fault.Recover(&err)
	if len(y) != rows || present(y) == nil {
		return nil, fault.Input("check: there are %d responses, %d of them missing, for %d rows", len(y), len(y)-len(present(y)), rows)
	}
	if len(statistics) == 0 {
		statistics = DefaultStatistics()
	}
	measure := func(replicated, out []float64) {
		kept := replicated[:0]
		for row, value := range replicated {
			if !math.IsNaN(y[row]) {
				kept = append(kept, value)
			}
		}
		for k, s := range statistics {
			out[k] = s.Of(kept)
		}
	}
	observed, results := make([]float64, len(statistics)), make([]Replication, len(statistics))
	measure(slices.Clone(y), observed)
	q, err := apply(make([]string, len(statistics)), measure)
	if err != nil {
		return nil, err
	}
	for k, draws := range q.Draws {
		above, ties := floats.Count(func(x float64) bool { return x > observed[k] }, draws), floats.Count(func(x float64) bool { return x == observed[k] }, draws)
		results[k] = Replication{statistics[k].Name, observed[k], draws, (float64(above) + float64(ties)/2) / float64(len(draws))}
	}
	return results, nil
}
