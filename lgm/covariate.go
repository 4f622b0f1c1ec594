package lgm

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/column"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/prior"
)

// MaxCoefficients is the largest number of a model's covariates. A factor with more levels is better a gmrf.IID term.
const MaxCoefficients = 5000

// Covariate is a column of the linear predictor, with a coefficient of its own.
type Covariate struct {
	// Name is the coefficient's name in reports.
	Name   string
	Values []float64
	// Prior is prior.Normal or prior.Flat, on the coefficient of the column as given.
	//
	// Nil means a weakly informative normal that follows the data's units. Its standard deviation is 2.5 units of the
	// linear predictor for one spread of the column. An intercept's is 5 units, around the responses' level, and holds
	// where the other columns are at their means. So scaling or shifting a column, or the response, changes nothing else.
	// Beside a column far from zero, such as a year, its powers and interactions all but repeat earlier columns:
	// their spread is then that of what they add.
	Prior prior.Prior
	// Rows lists the rows of the model, from 0, to which the covariate applies. Nil is all.
	// Values has an entry for each of them.
	Rows []int

	ones bool
}

// Intercept returns a column of ones called "(Intercept)". For a part of a joint model, set its Name and Rows.
func Intercept() Covariate { return Covariate{Name: "(Intercept)", ones: true} }

// isOnes reports whether the covariate is an Intercept that has been given no Values.
func (c Covariate) isOnes() bool { return c.ones && c.Values == nil }

// expand checks the covariate, and returns its values less the shift in each of a model's n rows.
// The result may be the caller's own slice.
func (c Covariate) expand(shift float64, n int) ([]float64, error) {
	if err := checkRows(c.Rows, n); err != nil {
		return nil, fmt.Errorf("lgm: covariate %q: %w", c.Name, err)
	}
	if !c.isOnes() {
		if err := checkColumn(fmt.Sprintf("lgm: covariate %q", c.Name), c.Values, c.Rows, n); err != nil {
			return nil, err
		}
		if c.Rows == nil && shift == 0 {
			return c.Values, nil
		}
	}
	values, k := make([]float64, n), 0
	for row := range eachRow(c.Rows, n) {
		if values[row] = 1 - shift; !c.isOnes() {
			values[row] = c.Values[k] - shift
		}
		k++
	}
	return values, nil
}

func byRows(columns [][]float64, size int) *sparse.CSR {
	b := csr.NewBuilder(len(columns[0]), len(columns), size)
	for row := range columns[0] {
		for j, values := range columns {
			b.Add(j, values[row])
		}
		b.EndRow()
	}
	return b.Matrix()
}

// fixedColumn is a covariate while its block is built.
type fixedColumn struct {
	Covariate
	values    []float64 // in every row of the model
	summary   column.Summary
	intercept bool
}

// compileCoefficients returns the block of fixed effects. A column far from zero, such as a year, is all but a copy of
// the intercept, so the block's nodes are the coefficients of such columns after centring.
func (c *compiled) compileCoefficients(columns []fixedColumn, groups []interceptGroup, data *responses) (block system.Block, err error) {
	const far = 30 // standard deviations
	coding := make([]coefficientCoding, len(columns))
	for j, col := range columns {
		coding[j] = coefficientCoding{Name: col.Name, Partial: col.Rows != nil}
		coding[j].Ones = col.intercept && !slices.Contains(col.values, 0) || col.isOnes()
		for _, g := range groups {
			if s := col.summary; !col.intercept && s.StdDev > 0 && math.Abs(s.Mean) > far*s.StdDev && sameRows(col.Rows, g.rows) {
				coding[j].Shift, coding[j].Intercepts = s.Mean, g.members
			}
		}
	}
	c.coding.coefficients = coding
	block = c.coding.coefficientBlock()
	if c.coefficientPriors, err = setCoefficientPrior(&block, columns, groups, data); err != nil {
		return block, err
	}
	values, size := make([][]float64, len(columns)), 0
	for j, col := range columns {
		if values[j], size = col.values, size+col.summary.Nonzero; coding[j].Shift != 0 {
			if values[j], err = col.expand(coding[j].Shift, data.n); err != nil {
				return block, err
			}
		}
	}
	block.Design = byRows(values, size)
	return block, nil
}

func checkCovariates(ctx context.Context, fixed []Covariate, data *responses) ([]fixedColumn, error) {
	if len(fixed) > MaxCoefficients {
		return nil, fmt.Errorf("lgm: %w", &fault.LimitError{What: "coefficients", Need: float64(len(fixed)), Limit: MaxCoefficients, Mend: "make a factor with many levels an iid term"})
	}
	columns, seen := make([]fixedColumn, len(fixed)), make(map[string]bool, len(fixed))
	for j, c := range fixed {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if c.Name == "" {
			return nil, fault.Input("lgm: covariate %d has no Name", j+1)
		}
		if seen[c.Name] {
			return nil, fault.Input("lgm: two covariates are called %q: give each a name of its own", c.Name)
		}
		seen[c.Name] = true
		values, err := c.expand(0, data.n)
		if err != nil {
			return nil, err
		}
		own := c.Values
		if c.isOnes() {
			own = slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return x == 0 })
		}
		columns[j] = fixedColumn{Covariate: c, values: values, summary: column.Summarize(own, data.observed(c.Rows))}
	}
	return columns, nil
}

func sameRows(a, b []int) bool {
	return (a == nil) == (b == nil) && len(a) == len(b) &&
		(slices.Equal(a, b) || slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b))))
}
