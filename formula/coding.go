package formula

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/table"
)

// Coding is what a formula learned from the data of a fit, so that new rows can be coded in the same way.
// It is plain data for encoding/json or encoding/gob, and its size does not follow the number of rows.
// The levels, knots, graphs and meshes of latent terms are not in it: the fit keeps those with its fields.
// A Coding is safe for concurrent use while it is not changed.
type Coding struct {
	Formula, Family string
	// Kinds holds what each column was, by its name in the formula.
	Kinds map[string]table.Kind `json:",omitempty"`
	// The other maps are keyed by the expression in the formula.
	Factors map[string][]string `json:",omitempty"` // the levels, with the baseline first
	Scales  map[string]Scale    `json:",omitempty"` // of scale(x), and of a date as a covariate
	Cycles  map[string]Cycle    `json:",omitempty"`

	// MemoryLimit is to Apply what Spec.MemoryLimit is to Build. It is not saved as JSON: package store sets it
	// to the limit under which a fit is loaded.
	MemoryLimit int64 `json:"-"`
}

// Scale is the map from x to (x - Center)/Unit.
type Scale struct{ Center, Unit float64 }

// apply maps the numbers in place.
func (s Scale) apply(numbers []float64) []float64 {
	for i, x := range numbers {
		numbers[i] = (x - s.Center) / s.Unit
	}
	return numbers
}

// Apply codes new rows, and reads no file. The model has the covariates and terms of the fitted one, under the same
// names. Its terms locate the rows by label or value and have no Field, and it has no priors of coefficients.
// Columns that only the likelihood uses, such as the response, may be absent, and are then missing in every row.
func (c *Coding) Apply(ctx context.Context, data *table.Table) (lgm.Model, error) {
	return c.ApplyFor(ctx, data, lgm.PredictOptions{})
}

// ApplyFor is Apply without the offset and the latent terms that the options leave out, whose columns may be absent.
func (c *Coding) ApplyFor(ctx context.Context, data *table.Table, options lgm.PredictOptions) (lgm.Model, error) {
	if c == nil {
		return lgm.Model{}, fault.Input("formula: there is no coding: the model was not built from a formula")
	}
	b := &builder{ctx: ctx, data: data, coding: c, predict: options, memoryLimit: cmp.Or(c.MemoryLimit, DefaultMemoryLimit)}
	if err := b.build(); err != nil {
		return lgm.Model{}, err
	}
	return b.model, nil
}

// recall returns what the coding holds under the key. While a model is first built, it learns what it lacks.
func recall[T any](b *builder, known *map[string]T, key string, learn func() (T, error)) (T, error) {
	learned, found := (*known)[key]
	if found {
		return learned, nil
	}
	if !b.learning {
		return learned, fault.Input("formula: the coding has no entry for %s: it is damaged, or from another formula", key)
	}
	learned, err := learn()
	if *known == nil {
		*known = map[string]T{}
	}
	(*known)[key] = learned
	return learned, err
}

// observedOf returns the numbers of the rows that have a response, so that rows which are only there to be predicted
// change no coding. They are sorted, so that the order of the rows changes no bit. The result is never empty.
func (b *builder) observedOf(numbers []float64) []float64 {
	var kept []float64
	all := !slices.Contains(b.observed, true)
	for i, x := range numbers {
		if !math.IsNaN(x) && (all || b.observed[i]) {
			kept = append(kept, x)
		}
	}
	if slices.Sort(kept); kept == nil {
		return []float64{0}
	}
	return kept
}
