package main

import (
	"context"
	"time"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/store"
	"github.com/latentgo/latent/table"
)

// fitted is a finished fit of one table.
type fitted struct {
	data      *table.Table
	design    *formula.Design
	posterior *lgm.Posterior
	saved     *store.Fit    // what --save leaves for the batch under --by
	elapsed   time.Duration // from the table to the posterior
}

// fitTable builds a model and fits it. After an error, the result serves only for its dataWarnings.
func fitTable(ctx context.Context, spec formula.Spec, data *table.Table, options lgm.Options) (f *fitted, err error) {
	f = &fitted{data: data}
	start := time.Now()
	if f.design, err = formula.Build(ctx, spec, data); err != nil {
		return f, err
	}
	f.posterior, err = lgm.Fit(ctx, f.design.Model, options)
	f.elapsed = time.Since(start)
	return f, err
}

func (f *fitted) dataWarnings() (warnings []string) {
	if f.design == nil {
		return nil
	}
	for _, w := range f.design.Warnings {
		warnings = append(warnings, "warning: "+w)
	}
	return warnings
}

func (f *fitted) warnings() []string {
	warnings := f.dataWarnings()
	for _, w := range f.posterior.Warnings() {
		warnings = append(warnings, w.String())
	}
	return warnings
}
