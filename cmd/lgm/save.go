package main

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/latentgo/latent/store"
)

// saveFlag is lgm fit --save.
type saveFlag struct{ path string }

func (e *saveFlag) declare(flags *pflag.FlagSet) {
	flags.StringVar(&e.path, "save", "", "write the fit to this `file`, for lgm predict")
}

func (e *saveFlag) check(r *fitRun) error {
	if r.by != "" {
		r.batchFile = e.path
	}
	return checkTarget("--save", e.path, r.source)
}

func (e *saveFlag) after(ctx context.Context, r *fitRun, f *fitted) (section, error) {
	if e.path == "" {
		return section{}, nil
	}
	fit, err := store.New(ctx, f.posterior, f.design.Coding)
	if f.saved = fit; err != nil || r.by != "" {
		return section{}, err
	}
	return section{}, fit.Save(e.path)
}
