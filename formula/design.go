package formula

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/latentgo/latent/formula/internal/syntax"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/suggest"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/table"
)

// block is the columns that one variable stands for.
type block struct {
	prefix string // of each name
	names  []string
	// factor says that the columns are the indicators of levels, of which the first is the baseline.
	factor bool
	// multiply multiplies a column by column k of the block.
	multiply func(k int, column []float64)
}

func tooManyColumns(n *node, columns float64) error {
	return n.Blame(&fault.LimitError{What: "expanded columns", Need: columns, Limit: MaxColumns,
		Mend: "a factor of many levels is better written as iid(g)"})
}

// covariates expands the products of e into columns, with treatment contrasts for factors and the names that R gives.
func (b *builder) covariates(e *effects) ([]lgm.Covariate, error) {
	var covariates []lgm.Covariate
	if e.intercept {
		covariates = append(covariates, lgm.Intercept())
	}
	blocks := make([]*block, len(e.variables))
	spanned := e.intercept
	for k, p := range e.products {
		first, width := make([]int, len(p)), 1.0
		for j, variable := range p {
			if blocks[variable] == nil {
				var err error
				if blocks[variable], err = b.block(e.variables[variable]); err != nil {
					return nil, err
				}
			}
			if blocks[variable].factor && (len(p) == 1 && spanned || len(p) > 1 && e.hasMargin(k, variable)) {
				first[j] = 1
			}
			spanned = spanned || len(p) == 1 && blocks[variable].factor
			width *= float64(len(blocks[variable].names) - first[j])
		}
		at := e.variables[p[len(p)-1]]
		if b.columns += width; b.columns > MaxColumns {
			return nil, tooManyColumns(at, b.columns)
		}
		if err := b.reserve(at, width); err != nil {
			return nil, err
		}
		for column := range int(width) {
			covariate := lgm.Covariate{Values: slices.Repeat([]float64{1}, b.data.Len())}
			for j, variable := range p { // the first variable's levels change fastest
				block := blocks[variable]
				levels := len(block.names) - first[j]
				level := first[j] + column%levels
				if column /= levels; j > 0 {
					covariate.Name += ":"
				}
				covariate.Name += block.prefix + block.names[level]
				block.multiply(level, covariate.Values)
			}
			if err := cmp.Or(b.ctx.Err(), b.reserveBytes(at, float64(len(covariate.Name)))); err != nil {
				return nil, err
			}
			covariates = append(covariates, covariate)
		}
	}
	return covariates, nil
}

func (b *builder) block(n *node) (*block, error) {
	if err := b.reserve(n, 1); err != nil {
		return nil, err
	}
	if n.Kind == syntax.Call && n.Text == "fourier" {
		return b.fourier(n)
	}
	v, err := b.evaluate(n)
	if err != nil {
		return nil, err
	}
	if b.isFactor(v) {
		return b.indicators(n, v)
	}
	numbers, err := b.numbersOf(v)
	if cell := (*table.CellError)(nil); b.learning && errors.As(err, &cell) && !errors.Is(err, errMissing) {
		cell.Err = fmt.Errorf("%w; mend the cell, or write factor(%s) if the column holds labels", cell.Err, n)
	}
	return &block{names: []string{n.String()}, multiply: func(_ int, column []float64) {
		for i, x := range numbers {
			column[i] *= x
		}
	}}, err
}

// indicators codes a factor by the levels that it had in the fit.
func (b *builder) indicators(n *node, v value) (*block, error) {
	levels, err := b.labels(v)
	if err != nil {
		return nil, err
	}
	labels, err := recall(b, &b.coding.Factors, n.String(), func() ([]string, error) {
		if !v.factor && (v.logical || b.isLogical(v)) {
			return []string{"FALSE", "TRUE"}, nil
		}
		if len(levels.Labels) == 1 {
			b.warn("%s has the one level %q, so it has no effect to estimate", n, levels.Labels[0])
		}
		return slices.Clone(levels.Labels), nil
	})
	if err != nil {
		return nil, err
	}
	coded, stray := reorder(levels, labels)
	if stray >= 0 {
		label := levels.Labels[levels.Index[stray]]
		return nil, b.rowError(v, stray, "the level %q was not in the fit: %s", label, suggest.Mend(label, "levels", labels))
	}
	prefix := n.String()
	if n.Kind == syntax.Call && n.Text == "factor" {
		prefix = "factor(" + v.node.String() + ")" // without ref=, so that names do not depend on the baseline
	}
	return &block{prefix: prefix, names: labels, factor: true, multiply: func(k int, column []float64) {
		for i, level := range coded.Index {
			if level != k {
				column[i] = 0
			}
		}
	}}, nil
}
