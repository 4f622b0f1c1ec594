package main

import (
	"context"
	"io"

	"github.com/spf13/pflag"

	"github.com/latentgo/latent/report"
	"github.com/latentgo/latent/store"
)

// reportFlag is lgm fit --report.
type reportFlag struct{ path string }

func (e *reportFlag) declare(flags *pflag.FlagSet) {
	flags.StringVar(&e.path, "report", "", "write plots and checks to this HTML `file`")
}

func (e *reportFlag) check(r *fitRun) error { return r.checkTargetOfOneFit("--report", e.path) }

func (e *reportFlag) after(ctx context.Context, r *fitRun, f *fitted) (section, error) {
	if e.path == "" {
		return section{}, nil
	}
	fit := report.Fit{
		Posterior: f.posterior, Model: f.design.Model, Notes: f.design.Warnings,
		Title: "Fit of " + f.design.Response, Formula: r.spec.Formula, Response: f.design.Response, Maps: f.design.Maps,
	}
	return section{}, store.WriteFile(e.path, func(w io.Writer) error { return fit.WriteHTML(ctx, w) })
}
