package formula

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"slices"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/formula/internal/syntax"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/suggest"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/prior"
	"github.com/latentgo/latent/table"
)

// Limits on a formula. Past one, the error is of the kind lgm.ErrLimit.
const (
	MaxLength          = syntax.MaxLength  // bytes of text
	MaxNesting         = syntax.MaxNesting // levels of brackets and operators
	MaxColumns         = 2000              // columns into which covariates and slopes expand
	MaxTerms           = 100               // latent terms
	DefaultMemoryLimit = 2 << 30
)

// Error is a mistake in a formula, a family or a prior, or in the data that a part of one names.
// Its Start and End are the bytes of its Text that are at fault, and its message marks them.
type Error = syntax.Error

// Spec is a model as text.
type Spec struct {
	// Formula is the response and the linear predictor, such as "y ~ x + (1 | site)".
	Formula string
	// Family is the observation model, such as "binomial(trials=n)". Empty means "gaussian".
	Family string
	// FixedPrior is the prior of every coefficient, such as "normal(0, 10)". Empty means priors that follow the data's units.
	FixedPrior string
	// Priors gives single coefficients, by name, a prior in place of FixedPrior.
	Priors map[string]string
	// Files holds the graphs and meshes that the formula names. If it is nil, the formula can read no file.
	Files fs.FS
	// MemoryLimit bounds the bytes of the expanded columns. Zero means DefaultMemoryLimit.
	MemoryLimit int64
}

// Design is a model that was built from a Spec and a table.
type Design struct {
	Model  lgm.Model
	Coding *Coding
	// Response is the left side of the formula.
	Response string
	// Maps holds the shapes of each term whose graph came from GeoJSON, by the term's name.
	Maps map[string]*areal.Map
	// Readings tells how each column was read.
	Readings []Reading
	// Warnings are doubts about the data, such as two labels that differ only in letter case.
	Warnings []string
}

// Build makes the model that a Spec describes on the rows of a table.
func Build(ctx context.Context, spec Spec, data *table.Table) (*Design, error) {
	b := &builder{ctx: ctx, data: data, files: spec.Files, learning: true, maps: map[string]*areal.Map{},
		memoryLimit: cmp.Or(spec.MemoryLimit, DefaultMemoryLimit),
		coding:      &Coding{Formula: spec.Formula, Family: cmp.Or(spec.Family, "gaussian")}}
	if err := b.build(); err != nil {
		return nil, err
	}
	if err := b.setPriors(spec); err != nil {
		return nil, err
	}
	return &Design{Model: b.model, Coding: b.coding, Response: b.response, Maps: b.maps, Readings: b.readings,
		Warnings: append(data.Notes(), b.warnings...)}, nil
}

// builder turns one table into a model. The rows of a fit and new rows take the same path, and differ in learning.
type builder struct {
	ctx         context.Context
	data        *table.Table
	files       fs.FS
	coding      *Coding
	learning    bool // the coding is being filled in, and not applied
	memoryLimit int64
	predict     lgm.PredictOptions // says what new rows go without

	model    lgm.Model
	response string
	maps     map[string]*areal.Map
	readings []Reading
	warnings []string

	names           []string // of the terms so far, those left out too
	observed        []bool   // which rows have a response
	mayBeMissing    bool     // while a response is evaluated
	columns, memory float64
}

func (b *builder) build() error {
	tree, err := syntax.Parse(b.coding.Formula)
	if err != nil {
		return err
	}
	if !tree.Is("~") || tree.Args[0].Is("~") {
		return tree.Errorf("a formula is written response ~ terms, as in y ~ x + (1 | g)")
	}
	response, right := tree.Args[0].Bare(), tree.Args[1]
	if b.response = nameOf(response); response.Is("|") {
		return response.Errorf("trials, weights and censoring go in the family, as in binomial(trials=n)")
	}
	if right.Is("|", "||") {
		return right.Errorf("put a random effect in brackets, as in y ~ x + (1 | g)")
	}
	e, err := expand(right)
	if err != nil {
		return err
	}
	family, err := syntax.Parse(b.coding.Family)
	if err != nil {
		return err
	}
	if b.data.Len() == 0 {
		return fault.Input("formula: the table has no rows")
	}
	if b.model.Likelihood, err = b.likelihood(family, response); err != nil {
		return err
	}
	if b.model.Fixed, err = b.covariates(e); err != nil {
		return err
	}
	for _, n := range e.special {
		if err := b.addSpecial(n); err != nil {
			return err
		}
	}
	if b.learning && len(b.model.Fixed)+len(b.model.Terms) == 0 {
		return right.Errorf("there is nothing to estimate: add an intercept or a term")
	}
	return nil
}

// reserve counts columns of numbers against the memory limit, before they are allocated.
func (b *builder) reserve(n *node, columns float64) error {
	return b.reserveBytes(n, 8*columns*float64(b.data.Len()))
}

func (b *builder) reserveBytes(n *node, bytes float64) error {
	if b.memory += bytes; b.memory > float64(b.memoryLimit) {
		return n.Blame(&fault.LimitError{What: "or more bytes of expanded columns", Need: b.memory, Limit: float64(b.memoryLimit),
			Mend: "write a factor of many levels as iid(g), or raise the memory limit"})
	}
	return nil
}

func (b *builder) setPriors(spec Spec) error {
	shared, err := b.coefficientPrior(spec.FixedPrior)
	if err != nil {
		return err
	}
	names := make([]string, len(b.model.Fixed))
	for j := range names {
		names[j], b.model.Fixed[j].Prior = b.model.Fixed[j].Name, shared
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Priors)) {
		j := slices.Index(names, name)
		if j < 0 {
			return fault.Input("formula: there is a prior for %q, which is no coefficient: %s", name, suggest.Mend(name, "coefficients", names))
		}
		if b.model.Fixed[j].Prior, err = b.coefficientPrior(spec.Priors[name]); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) coefficientPrior(text string) (prior.Prior, error) {
	if text == "" {
		return nil, nil
	}
	n, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	c := &call{builder: b}
	p := c.prior(n)
	if _, _, normal := prior.AsNormal(p); !normal && !prior.IsFlat(p) {
		c.failf(n, "the prior of a coefficient is normal(m, s) or flat")
	}
	return p, c.err
}
