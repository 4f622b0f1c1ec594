package lgm

import (
	"context"
	"math"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/predict"
	"github.com/latentgo/latent/marginal"
)

// Prediction is the joint posterior of some rows on one scale. Rows count from 0. It holds the rows' design and computes
// each answer when it is asked, and is safe for concurrent use.
type Prediction struct {
	query predict.Query
	terms []string // of the query's parts

	memoryLimit int64
}

// Estimate summarises one predicted quantity.
type Estimate struct {
	Mean, StdDev float64
	Quantiles    []float64
}

// newEstimates returns estimates whose quantiles lie one after another.
func newEstimates(count int, probabilities []float64) (estimates []Estimate, quantiles []float64, _ error) {
	for _, probability := range probabilities {
		if !(probability > 0 && probability < 1) {
			return nil, nil, fault.Input("lgm: a quantile is asked for at %v, and must be between 0 and 1", probability)
		}
	}
	width := len(probabilities)
	estimates, quantiles = make([]Estimate, count), make([]float64, count*width)
	for i := range estimates {
		estimates[i].Quantiles = quantiles[i*width : (i+1)*width : (i+1)*width]
	}
	return estimates, quantiles, nil
}

// Len returns the number of rows.
func (p *Prediction) Len() int { return p.query.Rows }

// Unseen names the terms in which a row lies beyond the fit: in a new group or replicate, or past the ends of a series.
// There the prediction comes from the term's prior, given the fitted values. A number that is no row has none.
func (p *Prediction) Unseen(row int) (terms []string) {
	for k, name := range p.terms {
		if row >= 0 && row < p.Len() && p.query.Parts[k].Unseen(row) {
			terms = append(terms, name)
		}
	}
	return terms
}

// Summary returns an estimate for each row, with the quantiles at the given probabilities.
//
// The mean of exp(η) is infinite where a scale's posterior has an exponential tail. So moments on the scale Response hold the linear
// predictor within six of its standard deviations of its mean, or are those of the draws. Quantiles need no such rule.
func (p *Prediction) Summary(ctx context.Context, probabilities []float64) (_ []Estimate, err error) {
	defer guard(ctx, &err)
	estimates, quantiles, err := newEstimates(p.Len(), probabilities)
	if err == nil {
		err = p.query.Summarize(ctx, probabilities, quantiles, func(row int, mean, sd float64) { estimates[row].Mean, estimates[row].StdDev = mean, sd })
	}
	if err != nil {
		return nil, err
	}
	return estimates, nil
}

// Marginal returns the distribution of one row.
func (p *Prediction) Marginal(ctx context.Context, row int) (_ marginal.Marginal, err error) {
	defer guard(ctx, &err)
	if err := p.checkRow(row); err != nil {
		return nil, err
	}
	return p.query.Marginal(ctx, row)
}

func (p *Prediction) checkRow(row int) error {
	if row < 0 || row >= p.Len() {
		return fault.Input("lgm: there is no row %d among %d, which count from 0", row, p.Len())
	}
	return nil
}

// Exceeds returns each row's probability of lying above the threshold.
func (p *Prediction) Exceeds(ctx context.Context, threshold float64) (_ []float64, err error) {
	defer guard(ctx, &err)
	if math.IsNaN(threshold) {
		return nil, fault.Input("the threshold is NaN")
	}
	above, err := p.query.Exceeds(ctx, threshold)
	if err != nil {
		return nil, err
	}
	return above, nil
}
