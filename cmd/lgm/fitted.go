package main

import (
	"context"

	"github.com/spf13/pflag"
)

// fittedFlag is lgm fit --fitted.
type fittedFlag struct {
	wanted   bool
	question question
	flags    *pflag.FlagSet
}

func (e *fittedFlag) declare(flags *pflag.FlagSet) {
	flags.BoolVar(&e.wanted, "fitted", false, "predict the data's own rows, those without a response too")
	e.flags = flags
	e.question.declareScale(flags)
}

func (e *fittedFlag) check(*fitRun) error {
	for _, name := range []string{"scale", "without", "without-offset", "exceeds"} {
		if !e.wanted && e.flags.Changed(name) {
			return usagef("--%s says what --fitted predicts: add that flag", name)
		}
	}
	return nil
}

func (e *fittedFlag) after(ctx context.Context, r *fitRun, f *fitted) (section, error) {
	if !e.wanted {
		return section{}, nil
	}
	options := e.question.options
	options.Seed = r.engine.seed
	prediction, err := f.posterior.Fitted(ctx, options)
	if err != nil {
		return section{}, err
	}
	answer, err := e.question.answer(ctx, prediction, f.data, r.output.probabilities)
	return afterBlankLine(answer), err
}
