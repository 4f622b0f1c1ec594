package lgm

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/likelihood"
)

// Model is a latent Gaussian model. The response of row i depends on the linear predictor
//
//	ηᵢ = Offset[i] + Σ coefficient·covariate + Σ terms.
//
// A fit copies what it needs of a Model and never changes it.
type Model struct {
	// Likelihood holds the responses, and so settles the number of rows. NaN marks a missing response.
	Likelihood likelihood.Family
	// Fixed has a column for each coefficient. An intercept is never implied: list Intercept() to have one.
	Fixed []Covariate
	// Terms are the latent fields.
	Terms []Term
	// Offset is a known part of the linear predictor, such as the logarithm of an exposure. Nil is none.
	Offset []float64
}

// compiled is a Model that has been checked and turned into matrices. It is never changed.
type compiled struct {
	likelihood *likelihood.Likelihood
	offset     []float64      // nil if there is none
	blocks     []system.Block // the coefficients, if there are any, and then each term
	// coefficientPriors has the prior of each coefficient.
	coefficientPriors []normalForm
	// coding places new rows in the blocks. It holds nothing of the data's rows.
	coding coding
}

func (m Model) compile(ctx context.Context, config engine.Config) (_ *compiled, err error) {
	defer fault.Recover(&err)
	if m.Likelihood == nil {
		return nil, fault.Input("lgm: the model has no Likelihood")
	}
	if len(m.Fixed)+len(m.Terms) == 0 {
		return nil, fault.Input("lgm: the model has no covariates and no terms: add Intercept() at least")
	}
	c := &compiled{offset: slices.Clone(m.Offset)}
	if c.likelihood, err = m.Likelihood.Compile(); err != nil {
		return nil, fmt.Errorf("lgm: %w", err)
	}
	data, err := newResponses(c.likelihood, c.offset)
	if err != nil {
		return nil, err
	}
	columns, err := checkCovariates(ctx, m.Fixed, data)
	if err != nil {
		return nil, err
	}
	intercepts := findIntercepts(columns, data)
	for k, term := range m.Terms {
		if term.Name == "" {
			return nil, fault.Input("lgm: term %d has no Name", k+1)
		}
		if slices.ContainsFunc(m.Terms[:k], func(t Term) bool { return t.Name == term.Name }) {
			return nil, fault.Input("lgm: two terms are called %q: give each a name of its own", term.Name)
		}
	}
	first := min(len(columns), 1)
	c.blocks, c.coding.terms = make([]system.Block, first+len(m.Terms)), make([]termCoding, len(m.Terms))
	err = parallel.For(ctx, parallel.Worth(config.Threads, data.n), len(c.blocks), func(_, b int) (err error) {
		k := b - first
		if k < 0 {
			c.blocks[b], err = c.compileCoefficients(columns, intercepts, data)
		} else if c.blocks[b], c.coding.terms[k], err = m.Terms[k].compile(ctx, data, config); err != nil {
			err = inTerm(m.Terms[k].Name, err)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return c, c.checkHyperNames()
}

func inTerm(name string, err error) error { return fmt.Errorf("lgm: term %q: %w", name, err) }

func (c *compiled) checkHyperNames() error {
	seen := map[string]bool{}
	for _, h := range c.likelihood.Hypers {
		seen[h.Name] = true
	}
	for _, block := range c.blocks {
		hypers := slices.Clone(block.Hypers)
		for _, m := range block.Multipliers {
			hypers = append(hypers, m.Hyper)
		}
		for _, h := range hypers {
			if seen[h.Name] {
				return fault.Input("lgm: two parameters are called %q: rename the term %q", h.Name, block.Name)
			}
			seen[h.Name] = true
		}
	}
	return nil
}

// describeBlock says what kind of field a term's block is, such as "ar1 on 40 nodes from 1 to 40, step 1".
func (c *compiled) describeBlock(block int) string {
	if term := c.coding.term(block); term != nil {
		return term.field.Name
	}
	return "coefficients"
}

// notes returns a block's remarks on its field and on its fitted Hypers, which come on their working scales.
func (c *compiled) notes(block int, medianWorking []float64) (notes []string) {
	if term := c.coding.term(block); term != nil {
		for _, note := range term.field.Notes(medianWorking) {
			notes = append(notes, fmt.Sprintf("term %q: %s", term.Name, note))
		}
	}
	return notes
}

// firstUnusable returns the first place of a NaN or of a number whose square could overflow, or -1.
func firstUnusable(values []float64) int {
	return slices.IndexFunc(values, func(x float64) bool { return !(math.Abs(x) <= 1e100) })
}

// checkColumn checks a column that has a value for each of the rows, of which there are n if they are nil.
func checkColumn(what string, values []float64, rows []int, n int) error {
	if rows != nil {
		n = len(rows)
	}
	if len(values) != n {
		return fault.Input("%s has %d values for %d rows", what, len(values), n)
	}
	k := firstUnusable(values)
	if k < 0 {
		return nil
	}
	row := k
	if rows != nil {
		row = rows[k]
	}
	return fault.Input("%s is %v in row %d: fill it in or drop the row", what, values[k], row+1)
}
