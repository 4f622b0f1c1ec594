package formula

import (
	"errors"
	"math"
	"slices"

	"github.com/latentgo/latent/formula/internal/syntax"
	"github.com/latentgo/latent/table"
)

type node = syntax.Node

// value is an evaluated expression: a column of the table, or one computed from others.
// A column is parsed only once its use is known, so that a code read as a label keeps its spelling.
type value struct {
	*table.Column
	node *node
	// stored is set for a column of the table itself.
	stored bool
	// levels, if it has labels, is the order of a factor's levels. Otherwise the column orders them.
	levels table.Levels
	// cycle is the period of a part of a date, such as 7 for a weekday. The Column then holds the part's numbers.
	cycle int
	// factor is set where numbers or dates are to be taken as labels.
	factor bool
	// logical is set where the numbers 0 and 1 stand for false and true.
	logical bool
}

func computed(n *node, numbers []float64) value {
	return value{Column: table.Numbers("", numbers), node: n}
}

func (b *builder) isFactor(v value) bool {
	return v.factor || v.logical || b.kind(v) == table.Text || b.isLogical(v)
}

func (b *builder) isLogical(v value) bool { return b.kind(v) == table.Logical }

// evaluate gives an expression its value for each row. Operators are those of arithmetic, as within I().
func (b *builder) evaluate(n *node) (value, error) {
	if err := b.ctx.Err(); err != nil {
		return value{}, err
	}
	switch n.Kind {
	case syntax.Group:
		return b.evaluate(n.Args[0])
	case syntax.Name:
		return b.column(n)
	case syntax.Number:
		return computed(n, slices.Repeat([]float64{n.Value}, b.data.Len())), nil
	case syntax.String:
		return value{Column: table.Labels(n.String(), slices.Repeat([]string{n.Text}, b.data.Len())), node: n}, nil
	case syntax.Call:
		return b.callFunction(n)
	}
	return b.operate(n)
}

func (b *builder) column(n *node) (value, error) {
	if truth, ok := truthOf(n); ok && !b.data.Has(n.Text) {
		return value{Column: table.Bools(n.Text, slices.Repeat([]bool{truth}, b.data.Len())), node: n}, nil
	}
	if n.Text == "pi" && !b.data.Has(n.Text) {
		return computed(n, slices.Repeat([]float64{math.Pi}, b.data.Len())), nil
	}
	column, err := b.data.Column(n.Text)
	return value{Column: column, node: n, stored: true}, n.Blame(err)
}

// kind returns the kind that a value had in the fit, which a few new rows may not show.
func (b *builder) kind(v value) table.Kind {
	if !v.stored {
		return v.Kind()
	}
	kind, _ := recall(b, &b.coding.Kinds, v.node.Text, func() (table.Kind, error) { return v.Kind(), nil })
	return kind
}

// rowError places an error of one row both in the data and in the formula.
func (b *builder) rowError(v value, i int, format string, args ...any) error {
	if v.stored {
		return v.node.Blame(v.Errorf(i, format, args...))
	}
	return v.node.Errorf("%s, row %d: "+format, append([]any{v.node, b.data.Row(i)}, args...)...)
}

// sparseNumbers returns a value's numbers, with NaN where they are missing.
func (b *builder) sparseNumbers(v value) ([]float64, error) {
	if v.factor && v.cycle == 0 {
		return nil, v.node.Errorf("%s gives labels, and numbers are needed here", v.node)
	}
	b.noteReading(v, "numbers")
	numbers, err := v.Numbers()
	return numbers, v.node.Blame(err)
}

// numbers evaluates an expression that needs a number in every row.
func (b *builder) numbers(n *node) ([]float64, error) {
	v, err := b.evaluate(n)
	if err != nil {
		return nil, err
	}
	return b.numbersOf(v)
}

// numbersOf returns a value's numbers, none of them missing. Dates count days from the first date of the fit.
func (b *builder) numbersOf(v value) ([]float64, error) {
	if b.kind(v) != table.Date || v.factor {
		numbers, err := b.sparseNumbers(v)
		if err != nil {
			return nil, err
		}
		return numbers, b.requireAll(v, numbers)
	}
	days, err := b.days(v)
	if err != nil {
		return nil, err
	}
	origin, err := recall(b, &b.coding.Scales, v.node.String(), func() (Scale, error) { return Scale{Center: b.observedOf(days)[0], Unit: 1}, nil })
	b.noteReading(v, "days since "+table.FormatDay(origin.Center))
	return origin.apply(days), err
}

// days returns a value's dates as days since 1970, none of them missing.
func (b *builder) days(v value) ([]float64, error) {
	days, err := v.Days()
	if err != nil {
		return nil, v.node.Blame(err)
	}
	b.noteReading(v, "dates")
	return days, b.requireAll(v, days)
}

var errMissing = errors.New("the value is missing: fill it in or remove the row, since only a response may be missing")

func (b *builder) requireAll(v value, numbers []float64) error {
	if i := slices.IndexFunc(numbers, math.IsNaN); i >= 0 && !b.mayBeMissing {
		return b.rowError(v, i, "%w", errMissing)
	}
	return nil
}

// labels returns a value's levels, with a label in every row.
func (b *builder) labels(v value) (levels table.Levels, err error) {
	if levels = v.levels; levels.Labels == nil {
		if levels, err = v.Levels(); err != nil {
			return levels, v.node.Blame(err)
		}
		for k := 0; v.logical && k < len(levels.Labels); k++ {
			levels.Labels[k] = map[string]string{"0": "FALSE", "1": "TRUE"}[levels.Labels[k]]
		}
		b.noteLabels(v, levels)
	}
	if i := slices.Index(levels.Index, -1); i >= 0 && !b.mayBeMissing {
		return levels, b.rowError(v, i, "%w", errMissing)
	}
	return levels, nil
}
