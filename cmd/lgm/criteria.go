package main

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/spf13/pflag"

	"github.com/latentgo/latent/check"
)

// leaveOutFlag says which rows cross-validation leaves out together.
type leaveOutFlag struct{ column string }

func (f *leaveOutFlag) declare(flags *pflag.FlagSet) {
	flags.StringVar(&f.column, "leave-out", "", "leave out all rows of a label in this `column` together (default: one row at a time)")
}

func (f *leaveOutFlag) score(ctx context.Context, fit *fitted) (_ check.Score, err error) {
	var groups []string
	if f.column != "" {
		if groups, err = labelsOf(fit.data, "--leave-out", f.column); err != nil {
			return check.Score{}, err
		}
	}
	return check.LeaveGroupOut(ctx, fit.posterior, groups)
}

// criteriaFlag is lgm fit --criteria.
type criteriaFlag struct {
	wanted   bool
	leaveOut leaveOutFlag
}

func (e *criteriaFlag) declare(flags *pflag.FlagSet) {
	flags.BoolVar(&e.wanted, "criteria", false, "add cross-validation, WAIC, DIC and the PIT")
	e.leaveOut.declare(flags)
}

func (e *criteriaFlag) check(*fitRun) error {
	if e.leaveOut.column != "" && !e.wanted {
		return usagef("--leave-out is a setting of --criteria: add that flag")
	}
	return nil
}

func (e *criteriaFlag) after(ctx context.Context, r *fitRun, f *fitted) (section, error) {
	if !e.wanted {
		return section{}, nil
	}
	loo, err := check.LOO(ctx, f.posterior)
	if err != nil {
		return section{}, err
	}
	drawn, err := check.CriteriaOf(ctx, f.posterior, check.DrawOptions{Seed: r.engine.seed})
	if err != nil {
		return section{}, err
	}
	c := &criteria{fitted: f, paretoK: drawn.ParetoK, scores: []namedScore{{"loo", loo, drawn.Fitted - loo.ELPD},
		{"psis_loo", drawn.PSIS, drawn.ParametersPSIS}, {"waic", drawn.WAIC, drawn.ParametersWAIC}, {"dic", drawn.DIC, drawn.ParametersDIC}}}
	if c.pit, err = check.PIT(ctx, f.posterior, r.engine.seed); err != nil {
		return section{}, err
	}
	if e.leaveOut.column != "" {
		grouped, err := e.leaveOut.score(ctx, f)
		if err != nil {
			return section{}, err
		}
		c.scores = append(c.scores, namedScore{"leave_group_out", grouped, math.NaN()})
	}
	return afterBlankLine(section{c.writeText, c.writeJSON, c.writeCSV}), nil
}

type criteria struct {
	*fitted
	scores       []namedScore
	paretoK, pit []float64
}

type namedScore struct {
	name string
	check.Score
	parameters float64
}

var criteriaHeader = []string{"criterion", "elpd", "se", "deviance", "parameters", "doubtful_rows"}

func (s namedScore) figures() []float64 {
	return []float64{s.ELPD, s.StdErr, -2 * s.ELPD, s.parameters}
}

func (c *criteria) writeText(w io.Writer) {
	out := newTextTable(w)
	out.text(criteriaHeader...)
	out.endRow()
	for _, s := range c.scores {
		out.text(s.name)
		out.numbers(1)(s.figures()...)
		out.numbers(0)(float64(len(s.Doubtful)))
		out.endRow()
	}
	out.Flush()
	distance, p := check.Uniformity(c.pit)
	fmt.Fprintf(w, "A higher elpd predicts better. The PIT is %.3f from uniform (p = %.2g).\n", distance, p)
}

func (c *criteria) writeCSV(w *csvWriter) {
	w.header(criteriaHeader...)
	for _, s := range c.scores {
		w.text(s.name)
		w.number(append(s.figures(), float64(len(s.Doubtful)))...)
		w.endRow()
	}
}

func (c *criteria) writeJSON(w *jsonWriter) {
	w.open("criteria", '{')
	for _, s := range c.scores {
		w.open(s.name, '{')
		for k, figure := range s.figures() {
			w.number(criteriaHeader[k+1], figure)
		}
		w.open("doubtful_rows", '[')
		for _, row := range s.Doubtful {
			w.integer("", c.data.Row(row))
		}
		w.close(']')
		w.numbers("pointwise", s.Pointwise)
		w.close('}')
	}
	w.numbers("pareto_k", c.paretoK)
	w.numbers("pit", c.pit)
	w.close('}')
}
