package check

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/lgm"
)

// Criteria are the scores that come from draws of the rows' log densities.
type Criteria struct {
	// WAIC doubts a row whose log density has a posterior variance above 0.4.
	WAIC Score
	// PSIS is leave-one-out by Pareto-smoothed importance sampling. It doubts a row whose ParetoK is above diagnostic.ParetoLimit.
	PSIS    Score
	ParetoK []float64
	// DIC is on the same scale as the others, so the usual figure is -2·ELPD. It is empty after CriteriaOfDraws.
	DIC Score
	// Fitted is the log predictive density of the data that were fitted.
	Fitted float64
	// The effective numbers of parameters.
	ParametersWAIC, ParametersPSIS, ParametersDIC float64
}

// DrawOptions settle the draws behind a check. The zero value is a good default.
type DrawOptions struct {
	Draws int
	Seed  uint64
}

// rowCriteria holds what each row's draws give.
type rowCriteria struct {
	fitted, mean, variance, psis, shape []float64
	doubted                             []bool
}

func newRowCriteria(rows int) *rowCriteria {
	missing := func() []float64 { return slices.Repeat([]float64{math.NaN()}, rows) }
	return &rowCriteria{missing(), missing(), missing(), missing(), missing(), make([]bool, rows)}
}

// set spoils the draws.
func (r *rowCriteria) set(row int, draws []float64) {
	room := make([]float64, len(draws))
	r.mean[row], r.variance[row] = kernel.MeanVariance(draws)
	r.fitted[row] = logSumExp(draws, room) - math.Log(float64(len(draws)))
	if r.psis[row], r.shape[row] = math.Inf(-1), math.Inf(1); math.IsInf(r.mean[row], -1) {
		r.variance[row] = math.Inf(1)
	} else {
		r.shape[row] = diagnostic.ParetoSmooth(floats.ScaleTo(room, -1, draws))
		floats.Add(draws, room)
		r.psis[row] = logSumExp(draws, room)
	}
	r.doubted[row] = r.shape[row] > diagnostic.ParetoLimit(len(draws))
}

func logSumExp(x, room []float64) float64 {
	peak := floats.Max(x)
	copy(room, x)
	floats.AddConst(-peak, room)
	kernel.Exp(room, room)
	return peak + math.Log(kernel.Sum(room))
}

func (r *rowCriteria) criteria() *Criteria {
	c := &Criteria{ParetoK: r.shape}
	c.WAIC = newScore(floats.SubTo(make([]float64, len(r.fitted)), r.fitted, r.variance), func(row int) bool { return r.variance[row] > 0.4 })
	c.PSIS = newScore(r.psis, func(row int) bool { return r.doubted[row] })
	c.Fitted, _ = total(r.fitted)
	c.ParametersWAIC, c.ParametersPSIS = c.Fitted-c.WAIC.ELPD, c.Fitted-c.PSIS.ELPD
	return c
}

// CriteriaOf computes the criteria of a posterior. By default it takes the draws of a prediction, or 1,000 past 10,000 rows.
func CriteriaOf(ctx context.Context, posterior *lgm.Posterior, options DrawOptions) (*Criteria, error) {
	atMean, err := posterior.LogLikelihoodAtMean(ctx)
	if err != nil {
		return nil, err
	}
	if options.Draws == 0 && len(atMean) > 10_000 {
		options.Draws = 1000
	}
	rows := newRowCriteria(len(atMean))
	if err := posterior.LogLikelihood(ctx, options.Draws, options.Seed, rows.set); err != nil {
		return nil, err
	}
	c, pointwise := rows.criteria(), make([]float64, len(atMean))
	for row, mean := range rows.mean {
		pointwise[row] = 2*mean - atMean[row]
	}
	c.DIC, c.ParametersDIC = newScore(pointwise, func(int) bool { return false }), kernel.Sum(atMean)
	c.ParametersDIC -= c.DIC.ELPD
	return c, nil
}

// CriteriaOfDraws computes the criteria of any model from draws of each row's log density, which count as independent.
func CriteriaOfDraws(byRow [][]float64) (*Criteria, error) {
	rows := newRowCriteria(len(byRow))
	for row, draws := range byRow {
		if len(draws) < 2 || slices.ContainsFunc(draws, func(x float64) bool { return !(x < math.Inf(1)) }) {
			return nil, fault.Input("check: row %d needs at least two draws, and none that is NaN or +Inf", row+1)
		}
		rows.set(row, slices.Clone(draws))
	}
	return rows.criteria(), nil
}
