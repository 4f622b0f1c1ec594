package lgm

import (
	"context"
	"slices"
	"strconv"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
)

// Apply returns the joint draws of any quantities. For each draw, f gets the value of every row, and writes one number for
// each name to out, which starts at zero. It must keep neither slice, and is called concurrently unless Threads is 1.
// Only one draw of the rows is held for each thread.
func (p *Prediction) Apply(ctx context.Context, names []string, f func(rows, out []float64)) (_ *Quantities, err error) {
	defer guard(ctx, &err)
	q, err := newQuantities(ctx, names, p.query.Count(), p.memoryLimit)
	if err != nil {
		return nil, err
	}
	outs := make([][]float64, p.query.Workers())
	err = p.query.Sample(ctx, func(worker, draw int, rows []float64) error {
		if clear(outs[worker]); outs[worker] == nil {
			outs[worker] = make([]float64, len(names))
		}
		f(rows, outs[worker])
		for k, value := range outs[worker] {
			q.Draws[k][draw] = value
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return q, nil
}

// numbered returns the names "1", "2" and so on.
func numbered(count int) []string {
	names := make([]string, count)
	for k := range names {
		names[k] = strconv.Itoa(k + 1)
	}
	return names
}

// Draws returns joint draws of the rows themselves, which are named "1", "2" and so on.
func (p *Prediction) Draws(ctx context.Context) (*Quantities, error) {
	return p.Apply(ctx, numbered(p.Len()), func(rows, out []float64) { copy(out, rows) })
}

// WithDraws returns the same prediction with another number of draws, from 2 to MaxDraws.
func (p *Prediction) WithDraws(count int) *Prediction {
	other := *p
	other.query.Draws = min(max(count, 2), MaxDraws)
	return &other
}

// Totals returns the weighted sum of the rows of each group, in the order in which the groups first appear. Groups has a label
// for each row, and nil makes one group called "total". Nil weights are 1.
//
// With one seed, every prediction from a fit sees the same draws of its fitted values. So a grid too large to hold may be
// predicted in pieces on the scales Response and Link, and their totals added draw by draw.
func (p *Prediction) Totals(ctx context.Context, groups []string, weights []float64) (*Quantities, error) {
	if groups != nil && len(groups) != p.Len() {
		return nil, fault.Input("lgm: there are %d group labels for %d rows", len(groups), p.Len())
	}
	if weights == nil {
		weights = slices.Repeat([]float64{1}, p.Len())
	} else if err := checkColumn("lgm: the weight", weights, nil, p.Len()); err != nil {
		return nil, err
	}
	names, index := []string{"total"}, make([]int, p.Len())
	if groups != nil {
		names, index = indexLabels(groups)
	}
	return p.Apply(ctx, names, func(rows, out []float64) {
		group, sum := index[0], 0.0
		for i, value := range rows {
			if index[i] != group {
				out[group] += sum
				group, sum = index[i], 0
			}
			sum += weights[i] * value
		}
		out[group] += sum
	})
}

// indexLabels returns the distinct labels in the order in which they appear, and the place of each label among them.
func indexLabels(labels []string) (names []string, index []int) {
	places, index := map[string]int{}, make([]int, len(labels))
	for i, label := range labels {
		place, seen := places[label]
		if !seen {
			place, places[label], names = len(names), len(names), append(names, label)
		}
		index[i] = place
	}
	return names, index
}

// Combine returns linear combinations of the rows, named "1", "2" and so on. The weights have a row for each combination and
// a column for each row of the prediction.
func (p *Prediction) Combine(ctx context.Context, weights *sparse.CSR) (*Quantities, error) {
	if weights == nil || csr.Width(weights) != p.Len() {
		return nil, fault.Input("lgm: the weights of a combination need a column for each of the %d rows", p.Len())
	}
	weights, err := csr.Clean(weights)
	if err != nil {
		return nil, fault.Input("lgm: the weights of a combination: %w", err)
	}
	return p.Apply(ctx, numbered(csr.Rows(weights)), func(rows, out []float64) { copy(out, csr.Apply(weights, rows)) })
}

// Contrast compares the average of the rows b with the average of the rows a.
func (p *Prediction) Contrast(ctx context.Context, a, b []int) (Contrast, error) {
	sides := [2][]int{a, b}
	if len(a) == 0 || len(b) == 0 {
		return Contrast{}, fault.Input("lgm: a contrast needs at least one row on each side")
	}
	for _, row := range slices.Concat(a, b) {
		if err := p.checkRow(row); err != nil {
			return Contrast{}, err
		}
	}
	q, err := p.Apply(ctx, []string{"a", "b"}, func(rows, out []float64) {
		for k, side := range sides {
			for _, row := range side {
				out[k] += rows[row]
			}
			out[k] /= float64(len(side))
		}
	})
	if err != nil {
		return Contrast{}, err
	}
	return q.Contrast("a", "b")
}
