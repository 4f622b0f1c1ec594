package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/latentgo/latent/internal/suggest"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/table"
)

// cell is the rows that have one label of --contrast within one group of --sum-by.
type cell struct{ group, label string }

// contrasts compares the weighted average of each cell with that of the baseline's cell in the same group.
func (q *question) contrasts(ctx context.Context, a *answers, p *lgm.Prediction, data *table.Table) error {
	ofRows, baseline, err := q.cellsOf(data)
	if err != nil {
		return err
	}
	cells, averages, err := q.averageCells(ctx, p, data, ofRows)
	if err != nil {
		return err
	}
	places := map[cell]int{}
	for k, c := range cells {
		places[c] = k
	}
	var compared lgm.Quantities
	a.name, a.columns = "contrasts", []labelColumn{{name: "group"}, {name: "label"}, {name: "baseline"}, {name: "measure"}}
	for k, c := range cells {
		base, found := places[cell{c.group, baseline}]
		if !found {
			return fmt.Errorf("--contrast: the group %q has no row of the baseline %q", c.group, baseline)
		} else if base == k {
			continue
		}
		own, other := averages.Draws[k], averages.Draws[base]
		differences, ratios := make([]float64, len(own)), make([]float64, len(own))
		for i := range own {
			differences[i], ratios[i] = own[i]-other[i], own[i]/other[i]
		}
		add := func(measure string, draws []float64) {
			for j, label := range []string{c.group, c.label, baseline, measure} {
				a.columns[j].labels = append(a.columns[j].labels, label)
			}
			compared.Draws, a.greater = append(compared.Draws, draws), append(a.greater, shareAbove(differences, 0))
		}
		if add("difference", differences); slices.Min(other) > 0 {
			add("ratio", ratios)
		}
	}
	if compared.Draws == nil {
		return fmt.Errorf("--contrast: every row has the label %q, so there is nothing to compare", baseline)
	}
	if q.sumBy == "" {
		a.columns = a.columns[1:]
	}
	return a.summarize(&compared)
}

// cellsOf returns each row's cell, and the baseline: the label after the sign, or else the first row's.
func (q *question) cellsOf(data *table.Table) (cells []cell, baseline string, _ error) {
	name := q.contrast
	if !data.Has(name) {
		name, baseline, _ = strings.Cut(name, "=")
	}
	labels, err := labelsOf(data, "--contrast", name)
	if err != nil {
		return nil, "", err
	}
	if baseline == "" {
		baseline = labels[0]
	} else if !slices.Contains(labels, baseline) {
		known := slices.Compact(slices.Sorted(slices.Values(labels)))
		return nil, "", fmt.Errorf("--contrast: no row has the label %q: %s", baseline, suggest.Mend(baseline, "labels", known))
	}
	groups := make([]string, len(labels))
	if q.sumBy != "" {
		if groups, err = labelsOf(data, "--sum-by", q.sumBy); err != nil {
			return nil, "", err
		}
	}
	for i, label := range labels {
		cells = append(cells, cell{groups[i], label})
	}
	return cells, baseline, nil
}

// averageCells returns the distinct cells in the order in which they appear, and their averages.
func (q *question) averageCells(ctx context.Context, p *lgm.Prediction, data *table.Table, ofRows []cell) (cells []cell, _ *lgm.Quantities, _ error) {
	weights, err := q.weightsOf(data)
	if err != nil {
		return nil, nil, err
	}
	names, sums := map[cell]string{}, map[cell]float64{}
	for i, c := range ofRows {
		if sums[c] += weights[i]; names[c] == "" {
			names[c], cells = strconv.Itoa(len(cells)), append(cells, c)
		}
	}
	groups, shares := make([]string, len(ofRows)), make([]float64, len(ofRows))
	for i, c := range ofRows {
		if groups[i], shares[i] = names[c], weights[i]/sums[c]; !(sums[c] > 0) {
			return nil, nil, fmt.Errorf("--weights: those of the label %q sum to %g, and an average needs more than zero", c.label, sums[c])
		}
	}
	averages, err := p.Totals(ctx, groups, shares)
	return cells, averages, err
}
