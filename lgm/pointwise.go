package lgm

import (
	"context"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/predict"
	"github.com/latentgo/latent/likelihood"
)

// Limits on leaving out groups: on the latent values that one group's rows see, and on the pairs of them over all groups.
const (
	MaxGroupNodes = predict.MaxGroupNodes // 1,000
	MaxGroupPairs = predict.MaxGroupPairs // 20,000,000
)

// LeaveOut returns the log density of each row's response given the data without the row's group, and NaN for a row that has
// none. Groups has a label for each row, and nil leaves each row out alone. Nothing is refitted: the group's part is divided out
// of a Gaussian approximation at each point of the hyperparameters, and the points are reweighted.
//
// A row's efficiency, from 0 to 1, is the effective share of the points that the reweighting leaves. Where it is below about 0.1,
// the group decides the hyperparameters, and the density is rough. Most callers want the scores that package check
// makes of it.
func (p *Posterior) LeaveOut(ctx context.Context, groups []string) (logDensity, efficiency []float64, err error) {
	defer guard(ctx, &err)
	defer fault.Recover(&err)
	if groups != nil && len(groups) != p.system.Rows() {
		return nil, nil, fault.Input("there are %d group labels for %d rows", len(groups), p.system.Rows())
	}
	names, index := indexLabels(groups)
	rows := make([][]int, len(names))
	for i, group := range index {
		rows[group] = append(rows[group], i)
	}
	out, err := p.fit().LeaveOut(ctx, rows, false)
	if err != nil {
		return nil, nil, err
	}
	return out.LogDensity, out.Efficiency, nil
}

// LeaveOneOutCDF returns P(Y < y) and P(Y ≤ y) for each row's response y given all the other rows, or NaN if it has none.
func (p *Posterior) LeaveOneOutCDF(ctx context.Context) (below, upTo []float64, err error) {
	defer guard(ctx, &err)
	defer fault.Recover(&err)
	if p.model.likelihood.NewPredictor == nil {
		return nil, nil, fault.Input("the family %s has no distribution function: give it CDF", p.model.likelihood.Name)
	}
	out, err := p.fit().LeaveOut(ctx, nil, true)
	if err != nil {
		return nil, nil, err
	}
	return out.Below, out.UpTo, nil
}

// LogLikelihood calls visit with joint posterior draws of the log density of each row that has a response. It calls it concurrently,
// and holds only some rows at a time. Visit may change the draws, but not keep them. Draws and seed are as in PredictOptions.
func (p *Posterior) LogLikelihood(ctx context.Context, draws int, seed uint64, visit func(row int, draws []float64)) (err error) {
	defer guard(ctx, &err)
	fitted, err := p.Fitted(ctx, PredictOptions{Scale: Link, Draws: draws, Seed: seed})
	if err != nil {
		return err
	}
	fitted.query.Scale = predict.LogLikelihood
	return fitted.query.EachSample(ctx, func(row int, draws []float64) error {
		if p.model.likelihood.Observed[row] {
			visit(row, draws)
		}
		return nil
	})
}

// LogLikelihoodAtMean returns each row's log density at the posterior means of its linear predictor and of the hyperparameters
// on their working scales. It is zero for a row without a response.
func (p *Posterior) LogLikelihoodAtMean(ctx context.Context) (_ []float64, err error) {
	defer guard(ctx, &err)
	defer fault.Recover(&err)
	fitted, err := p.Fitted(ctx, PredictOptions{Scale: Link})
	if err != nil {
		return nil, err
	}
	eta, logDensity := make([]float64, fitted.Len()), make([]float64, fitted.Len())
	if err := fitted.query.Summarize(ctx, nil, nil, func(row int, mean, _ float64) { eta[row] = mean }); err != nil {
		return nil, err
	}
	evaluator := p.model.likelihood.NewEvaluator()
	evaluator.SetHypers(p.system.Hypers.OfLikelihood(fitted.query.Field.MeanWorking()))
	evaluator.Eval(0, eta, likelihood.Batch{LogProb: logDensity})
	return logDensity, nil
}
