package main

import (
	"context"
	"os"
	"path/filepath"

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

// checkTarget refuses, before the work is done, a file that cannot be written or that holds the data.
func checkTarget(flag, path, data string) error {
	if path == "" {
		return nil
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return usagef("%s: there is no directory %s", flag, filepath.Dir(path))
	}
	target, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if source, err := os.Stat(data); err == nil && os.SameFile(source, target) {
		return usagef("%s would overwrite the data in %s: name another file", flag, data)
	}
	return nil
}
