package lgm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/column"
)

// separateCollinear mends the default priors of a model with an intercept and a column far from zero. The product of a year
// and an indicator is nearly 2020 times the indicator, so independent priors, each scaled by its own column, would all but
// forbid a difference in trend. Such a column gets its prior from the part that the columns before it leave
// unexplained, and their priors move to the coefficients that they would have beside that part.
func separateCollinear(forms []normalForm, columns []fixedColumn, data *responses) {
	const (
		far         = 3    // spreads from zero
		collinear   = 0.1  // a smaller part of a column's deviation left unexplained is mended
		identical   = 1e-9 // and this is rounding error, in a column that only the prior can tell from others
		mostColumns = 40   // the cost grows with the square of their number
	)
	if !slices.ContainsFunc(columns, func(c fixedColumn) bool {
		return c.summary.StdDev > 0 && !c.intercept && math.Abs(c.summary.Mean) > far*c.summary.Spread()
	}) {
		return
	}
	type direction struct {
		column   int
		residual []float64 // orthogonal to the constant and to those before it, in the rows with a response
		square   float64
		parts    []float64 // the residual as a combination of the centred columns
	}
	var basis []direction
	for j, col := range columns {
		if col.Prior != nil && !col.intercept || col.summary.StdDev == 0 || col.Rows != nil || len(basis) == mostColumns {
			continue
		}
		d := direction{column: j, parts: make([]float64, len(columns))}
		for row, x := range col.values {
			if data.Observed[row] {
				d.residual = append(d.residual, x-col.summary.Mean)
			}
		}
		d.parts[j] = 1
		for _, earlier := range basis {
			slope := floats.Dot(d.residual, earlier.residual) / earlier.square
			floats.AddScaled(d.residual, -slope, earlier.residual)
			floats.AddScaled(d.parts, -slope, earlier.parts)
		}
		left := column.Summarize(d.residual, nil).StdDev / col.summary.StdDev
		if !(left > identical) {
			continue
		}
		d.square = floats.Dot(d.residual, d.residual)
		if basis = append(basis, d); left >= collinear || col.intercept {
			continue
		}
		forms[j].sd *= col.summary.Spread() / col.summary.StdDev / left
		forms[j].remark = " for its own part"
		for _, earlier := range basis[:len(basis)-1] {
			forms[earlier.column].absorb(earlier.column, j, d.parts)
		}
	}
}

// absorb makes the form of coefficient k blind to a move of the coefficients by parts, in which that of j is 1.
func (f *normalForm) absorb(k, j int, parts []float64) {
	if f.others == nil {
		f.others = make([]float64, len(parts))
	}
	f.others[j] = -parts[k] - floats.Dot(f.others, parts)
	f.remark = " apart from later, collinear columns"
}
