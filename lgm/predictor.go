package lgm

import (
	"context"
	"slices"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/predict"
	"github.com/latentgo/latent/likelihood"
)

// Predictor is the part of a posterior that prediction needs. Its size follows the latent field and not the number of rows,
// so it is what a service keeps and what package store saves. It is safe for concurrent use.
type Predictor struct {
	coding coding
	family familyTraits
	offset bool // the fit had one
	field  *predict.Field

	memoryLimit int64
	described   predict.Lazy[codingDescription]
}

// familyTraits is what the family of new rows must have in common with that of the fit.
type familyTraits struct {
	Name   string
	Spec   *likelihood.Spec `json:",omitempty"` // nil for a user's own
	Hypers []string         `json:",omitempty"`
}

func traitsOf(l *likelihood.Likelihood) familyTraits {
	traits := familyTraits{Name: l.Name, Spec: l.Spec}
	for _, h := range l.Hypers {
		traits.Hypers = append(traits.Hypers, h.Name)
	}
	return traits
}

func (p *Posterior) fit() predict.Fit {
	return predict.Fit{System: p.system, Result: p.result, Config: p.config}
}

// Predictor returns the posterior without its data. The first call, which Predict and Fitted make too, visits a few points of
// the hyperparameters again.
func (p *Posterior) Predictor(ctx context.Context) (_ *Predictor, err error) {
	defer guard(ctx, &err)
	defer fault.Recover(&err)
	return p.predictor.Get(ctx, func() (*Predictor, error) {
		field, err := p.fit().Field(ctx)
		return &Predictor{coding: p.model.coding, family: traitsOf(p.model.likelihood), offset: p.model.offset != nil,
			field: field, memoryLimit: p.config.MemoryLimit}, err
	})
}

// guard, when deferred, names the package in an error.
func guard(ctx context.Context, err *error) { *err = inPackage(ctx, *err) }

// Predict puts new rows to the posterior, without refitting. See [Predictor.Predict].
func (p *Posterior) Predict(ctx context.Context, rows Model, options PredictOptions) (*Prediction, error) {
	predictor, err := p.Predictor(ctx)
	if err != nil {
		return nil, err
	}
	return predictor.Predict(ctx, rows, p.withThreads(options))
}

func (p *Posterior) withThreads(options PredictOptions) PredictOptions {
	if options.Threads == 0 {
		options.Threads = p.config.Threads
	}
	return options
}

// Fitted returns the prediction of the data's own rows, with or without a response.
func (p *Posterior) Fitted(ctx context.Context, options PredictOptions) (_ *Prediction, err error) {
	defer guard(ctx, &err)
	defer fault.Recover(&err)
	predictor, err := p.Predictor(ctx)
	if err != nil {
		return nil, err
	}
	n := p.system.Rows()
	return predictor.ask(n, p.model.likelihood, p.model.offset, p.withThreads(options), func(b int) (*placement, error) {
		block := &p.model.blocks[b]
		placed := &placement{design: block.Design}
		for _, m := range block.Multipliers {
			placed.multiplied = append(placed.multiplied, m.Rows)
		}
		return placed, nil
	})
}

// Predict puts new rows to the posterior. They come as a Model whose covariates and terms have the fit's names and the new
// rows' data. Fields and priors are not read: the fit's own hold, with its scaling, constraints and mesh. Times may lie in the
// future, and groups may be new. An intercept may be left out.
//
// The Likelihood may be nil, unless the fit had a stack or a family of the user's own, or new observations need trials or
// known deviations. Its responses are not read, and may be NaN.
func (p *Predictor) Predict(ctx context.Context, rows Model, options PredictOptions) (_ *Prediction, err error) {
	defer guard(ctx, &err)
	defer fault.Recover(&err)
	n, family, err := p.family.ofRows(rows, options.Scale)
	if err != nil {
		return nil, err
	}
	if err := p.checkRows(rows, n, options); err != nil {
		return nil, err
	}
	fixed := slices.Clip(rows.Fixed)
	for _, c := range p.coding.coefficients {
		if slices.Contains(options.Without, c.Name) && !c.Ones && !slices.ContainsFunc(fixed, func(given Covariate) bool { return given.Name == c.Name }) {
			fixed = append(fixed, Covariate{Name: c.Name, Rows: []int{}})
		}
	}
	return p.ask(n, family, slices.Clone(rows.Offset), options, func(block int) (*placement, error) {
		if err := p.checkGrowth(ctx, block, n, rows.Terms); err != nil {
			return nil, err
		}
		return p.coding.place(ctx, block, n, fixed, rows.Terms)
	})
}

func (p *Predictor) checkRows(rows Model, n int, options PredictOptions) error {
	for _, t := range rows.Terms {
		if !p.hasTerm(t.Name) {
			return fault.Input("the fit has no term %q", t.Name)
		}
	}
	switch {
	case len(rows.Fixed) > 0 && len(p.coding.coefficients) == 0:
		return fault.Input("the fit has no covariate %q", rows.Fixed[0].Name)
	case options.WithoutOffset:
		return nil
	case rows.Offset != nil:
		return checkColumn("the offset", rows.Offset, nil, n)
	case p.offset:
		return fault.Input("the fit had an offset, and the new rows have none: give one, or predict without the offset")
	}
	return nil
}

func (p *Predictor) hasTerm(name string) bool {
	return slices.ContainsFunc(p.coding.terms, func(t termCoding) bool { return t.Name == name })
}
