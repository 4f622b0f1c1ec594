package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/table"
)

// question is the flags that say what is asked of some rows.
type question struct {
	options                  lgm.PredictOptions
	exceeds                  *float64
	sumBy, weights, contrast string
	draws                    int // to print
}

// declareScale declares the flags that concern each row alone.
func (q *question) declareScale(flags *pflag.FlagSet) {
	choiceFlag(flags, &q.options.Scale, "scale", "`what` is predicted: link, response or observation (default response)",
		[]choice[lgm.Scale]{{"link", lgm.Link}, {"response", lgm.Response}, {"observation", lgm.Observation}})
	flags.StringArrayVar(&q.options.Without, "without", nil, "the `name` of a term or coefficient that counts as zero; may be repeated")
	flags.BoolVar(&q.options.WithoutOffset, "without-offset", false, "leave out the offset, for a rate or a relative risk")
	flags.Func("exceeds", "add the probability of lying above this `number`", func(text string) error {
		threshold, err := strconv.ParseFloat(text, 64)
		if q.exceeds = &threshold; err != nil || math.IsNaN(threshold) {
			return errors.New("give a number, such as 0.5")
		}
		return nil
	})
}

func (q *question) declare(flags *pflag.FlagSet) {
	q.declareScale(flags)
	flags.StringVar(&q.sumBy, "sum-by", "", "total the rows of each label in this `column`")
	flags.StringVar(&q.contrast, "contrast", "", "compare the average of each label's rows with the baseline's, as `column[=baseline]`; with --sum-by, within each group")
	flags.StringVar(&q.weights, "weights", "", "the `column` of the rows' weights in --sum-by and --contrast")
	countFlag(flags, &q.draws, "draws", "print this `number` of joint draws of each row or total")
}

func (q *question) check() error {
	switch {
	case q.weights != "" && q.sumBy == "" && q.contrast == "":
		return usagef("--weights needs --sum-by or --contrast")
	case q.contrast != "" && q.draws > 0:
		return usagef("--draws cannot go with --contrast: take the draws of --sum-by")
	}
	if q.draws > 0 {
		q.options.Draws = max(q.draws, lgm.DefaultDraws)
	}
	return nil
}

// answer answers the question of a table's rows.
func (q *question) answer(ctx context.Context, p *lgm.Prediction, data *table.Table, probabilities []float64) (section, error) {
	if p.Len() != data.Len() {
		return section{}, fmt.Errorf("the model has %d rows of its own for the table's %d, and cannot be predicted row by row", p.Len(), data.Len())
	}
	a := &answers{scale: q.options.Scale, probabilities: probabilities, threshold: q.exceeds}
	answer := q.rows
	if q.contrast != "" {
		answer = q.contrasts
	} else if q.sumBy != "" {
		answer = q.totals
	}
	return a.section(), answer(ctx, a, p, data)
}

func (q *question) rows(ctx context.Context, a *answers, p *lgm.Prediction, data *table.Table) (err error) {
	a.name, a.row, a.unseen = "predictions", data.Row, p.Unseen
	if a.estimates, err = p.Summary(ctx, a.probabilities); err != nil {
		return err
	}
	if q.exceeds != nil {
		if a.above, err = p.Exceeds(ctx, *q.exceeds); err != nil {
			return err
		}
	}
	if q.draws > 0 {
		draws, err := p.WithDraws(max(q.draws, 2)).Draws(ctx)
		if err != nil {
			return err
		}
		a.setDraws(draws, q.draws)
	}
	return nil
}

func (q *question) totals(ctx context.Context, a *answers, p *lgm.Prediction, data *table.Table) error {
	groups, err := labelsOf(data, "--sum-by", q.sumBy)
	if err != nil {
		return err
	}
	weights, err := q.weightsOf(data)
	if err != nil {
		return err
	}
	totals, err := p.Totals(ctx, groups, weights)
	if err != nil {
		return err
	}
	a.name, a.columns = "totals", []labelColumn{{"group", totals.Names}}
	a.setDraws(totals, q.draws)
	return a.summarize(totals)
}

func labelsOf(data *table.Table, flag, name string) ([]string, error) {
	column, err := data.Column(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	levels, err := column.Levels()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	labels := make([]string, data.Len())
	for i, k := range levels.Index {
		if k < 0 {
			return nil, fmt.Errorf("%s: %w", flag, column.Errorf(i, "the label is missing"))
		}
		labels[i] = levels.Labels[k]
	}
	return labels, nil
}

func (q *question) weightsOf(data *table.Table) ([]float64, error) {
	if q.weights == "" {
		return slices.Repeat([]float64{1}, data.Len()), nil
	}
	column, err := data.Column(q.weights)
	if err != nil {
		return nil, fmt.Errorf("--weights: %w", err)
	}
	weights, err := column.Numbers()
	if i := slices.IndexFunc(weights, math.IsNaN); err == nil && i >= 0 {
		err = column.Errorf(i, "the weight is missing")
	}
	return weights, err
}
