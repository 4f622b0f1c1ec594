package main

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/latentgo/latent/store"
	"github.com/latentgo/latent/table"
)

func predictCommand() command {
	return command{
		name:    "predict",
		summary: "predict new rows from a saved fit",
		help: `Usage: lgm predict FIT [FILE] [flags]

Predicts the rows of a CSV file, or of standard input, from a fit that lgm fit --save wrote. The file needs the columns
of the formula's right side. Times may lie in the future, and groups may be new. If the fit was made with --by,
each row is predicted from the fit of its label in that column.`,
		examples: `  lgm predict sales.lgm next.csv
  lgm predict sales.lgm next.csv --scale observation --sum-by week --exceeds 500
  lgm predict test.lgm cells.csv --contrast variant=A --weights visitors
  lgm predict cases.lgm areas.csv --without-offset --exceeds 1 --format csv`,
		declare: func(flags *pflag.FlagSet) action { return newPredictRun(flags).run },
	}
}

// predictRun is the flags of one run of lgm predict.
type predictRun struct {
	question question
	load     store.Options
	input    inputFlags
	output   outputFlags
}

func newPredictRun(flags *pflag.FlagSet) *predictRun {
	r := &predictRun{}
	r.question.declare(flags)
	flags.Uint64Var(&r.question.options.Seed, "seed", 0, "the `seed` of the random numbers")
	countFlag(flags, &r.question.options.Threads, "threads", "the `number` of threads, which does not change the result (default: all cores)")
	flags.Func("memory-limit", "the `size` past which a saved fit or a prediction is refused (default 8GB)", func(text string) (err error) {
		r.load.MemoryLimit, err = parseBytes(text)
		return err
	})
	r.output.declare(flags)
	r.input.declare(flags)
	return r
}

func (r *predictRun) run(ctx context.Context, c console, args []string) error {
	if len(args) == 0 {
		return usagef("name a saved fit and a CSV file, as in lgm predict fit.lgm new.csv")
	}
	if err := r.question.check(); err != nil {
		return err
	}
	path, err := dataPath(c, args[1:])
	if err != nil {
		return err
	}
	limitThreads(r.question.options.Threads)
	if err := r.predictByKey(ctx, c, args[0], path); !errors.Is(err, store.ErrNotBatch) {
		return err
	}
	fit, err := store.Load(ctx, args[0], r.load)
	if err != nil {
		return err
	}
	data, err := r.input.read(ctx, c, path)
	if err != nil {
		return err
	}
	result, err := r.predict(ctx, fit, data)
	if err != nil {
		return err
	}
	for _, note := range data.Notes() {
		c.warn("warning: " + note)
	}
	for _, warning := range result.warnings {
		c.warn(warning)
	}
	return r.output.print(c.out, result.sections...)
}

// predict computes all that is to be printed of one fit and its new rows. A fit's serious warnings go with its predictions.
func (r *predictRun) predict(ctx context.Context, fit *store.Fit, data *table.Table) (result groupResult, err error) {
	prediction, err := fit.PredictTable(ctx, data, r.question.options)
	if err != nil {
		return result, err
	}
	answer, err := r.question.answer(ctx, prediction, data, r.output.probabilities)
	if err != nil {
		return result, err
	}
	for _, w := range fit.Summary.Warnings {
		if w.Serious() {
			result.warnings = append(result.warnings, w.String())
		}
	}
	heading := section{json: func(w *jsonWriter) {
		w.texts("warnings", result.warnings)
		w.numbers("probabilities", r.output.probabilities)
	}}
	result.sections = []section{heading, answer}
	return result, nil
}
