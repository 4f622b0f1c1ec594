package store

import (
	"context"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/table"
)

// Fit is what is kept of a posterior. It is safe for concurrent use while it is not changed.
type Fit struct {
	// Predictor takes new rows as an lgm.Model.
	*lgm.Predictor
	// Coding turns a table into such rows. It is nil for a model that was built by hand.
	Coding  *formula.Coding
	Summary Summary
}

// New takes from a posterior what is kept of it. The coding may be nil.
func New(ctx context.Context, posterior *lgm.Posterior, coding *formula.Coding) (*Fit, error) {
	predictor, err := posterior.Predictor(ctx)
	if err != nil {
		return nil, err
	}
	summary, err := summarize(posterior)
	if err != nil {
		return nil, err
	}
	return &Fit{predictor, coding, summary}, nil
}

// PredictTable codes the rows of a table as those of the fit were, and puts them to the posterior.
func (f *Fit) PredictTable(ctx context.Context, data *table.Table, options lgm.PredictOptions) (*lgm.Prediction, error) {
	if f.Coding == nil {
		return nil, fault.Input("store: the model was not built from a formula, so it cannot read a table: give Predict the rows as an lgm.Model")
	}
	rows, err := f.Coding.ApplyFor(ctx, data, options)
	if err != nil {
		return nil, err
	}
	return f.Predict(ctx, rows, options)
}
