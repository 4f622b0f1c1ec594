package lgm

import (
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/predict"
	"github.com/latentgo/latent/marginal"
)

// Quantities holds joint draws of named quantities. Any run of the draws is a fair sample.
type Quantities struct {
	Names []string
	Draws [][]float64 // of each quantity
}

func newQuantities(ctx context.Context, names []string, count int, memoryLimit int64) (*Quantities, error) {
	if err := fault.CheckMemory(8*float64(len(names))*float64(count), memoryLimit, "take fewer draws or fewer quantities"); err != nil {
		return nil, err
	}
	q := &Quantities{slices.Clone(names), make([][]float64, len(names))}
	for k := 0; k < len(names) && ctx.Err() == nil; k++ {
		q.Draws[k] = make([]float64, count)
		q.Draws[k][count-1] = math.NaN() // touches the memory here, where the call can be cancelled
	}
	return q, ctx.Err()
}

// Summary returns an estimate for each quantity, with the quantiles at the given probabilities.
func (q *Quantities) Summary(probabilities []float64) ([]Estimate, error) {
	estimates, _, err := newEstimates(len(q.Draws), probabilities)
	var room []float64
	for k := range estimates {
		if len(q.Draws[k]) == 0 {
			return nil, fault.Input("lgm: quantity %d has no draws", k+1)
		}
		e := &estimates[k]
		room = append(room[:0], q.Draws[k]...)
		e.Mean, e.StdDev = predict.SummarizeDraws(room, probabilities, e.Quantiles)
	}
	return estimates, err
}

func (q *Quantities) find(name string) ([]float64, error) {
	if k := slices.Index(q.Names, name); k >= 0 && k < len(q.Draws) {
		return q.Draws[k], nil
	}
	return nil, fault.Input("lgm: no quantity is called %q; some names are %q", name, q.Names[:min(len(q.Names), 20)])
}

// Marginal returns the distribution of one quantity.
func (q *Quantities) Marginal(name string) (marginal.Marginal, error) {
	draws, err := q.find(name)
	if err != nil {
		return nil, err
	}
	return empirical(draws)
}

func empirical(draws []float64) (marginal.Marginal, error) {
	m, err := marginal.NewEmpirical(draws)
	if err != nil {
		return nil, fault.Input("lgm: %w", err)
	}
	return m, nil
}

// Contrast compares a quantity B with a quantity A.
type Contrast struct {
	// Difference is B - A.
	Difference marginal.Marginal
	// Ratio is B/A. It is nil unless A is above zero in every draw.
	Ratio marginal.Marginal
	// Probability is that of B > A.
	Probability float64
}

// Contrast compares the quantity b with the quantity a.
func (q *Quantities) Contrast(a, b string) (c Contrast, _ error) {
	first, err := q.find(a)
	if err != nil {
		return c, err
	}
	second, err := q.find(b)
	if err != nil {
		return c, err
	}
	n := min(len(first), len(second))
	differences, ratios, above := make([]float64, n), make([]float64, n), 0
	for i := range n {
		if differences[i], ratios[i] = second[i]-first[i], second[i]/first[i]; second[i] > first[i] {
			above++
		}
	}
	if c.Difference, err = empirical(differences); err == nil && slices.Min(first) > 0 {
		c.Ratio, err = empirical(ratios)
	}
	c.Probability = float64(above) / float64(n)
	return c, err
}
