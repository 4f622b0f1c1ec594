package formula

import (
	"math"
	"time"

	"github.com/latentgo/latent/formula/internal/syntax"
	"github.com/latentgo/latent/table"
)

// arithmetic returns the function that an operator of two numbers stands for, and whether it gives a truth value.
func arithmetic(operator string) (f func(x, y float64) float64, logical bool) {
	test := func(holds func(x, y float64) bool) (func(x, y float64) float64, bool) {
		return func(x, y float64) float64 { return indicator(holds(x, y)) }, true
	}
	switch operator {
	case "+":
		return func(x, y float64) float64 { return x + y }, false
	case "-":
		return func(x, y float64) float64 { return x - y }, false
	case "*":
		return func(x, y float64) float64 { return x * y }, false
	case "/":
		return func(x, y float64) float64 { return x / y }, false
	case "^":
		return math.Pow, false
	case "==", "!":
		return test(func(x, y float64) bool { return x == y })
	case "!=":
		return test(func(x, y float64) bool { return x != y })
	case "<":
		return test(func(x, y float64) bool { return x < y })
	case "<=":
		return test(func(x, y float64) bool { return x <= y })
	case ">":
		return test(func(x, y float64) bool { return x > y })
	case ">=":
		return test(func(x, y float64) bool { return x >= y })
	case "&":
		return test(func(x, y float64) bool { return x != 0 && y != 0 })
	case "|":
		return test(func(x, y float64) bool { return x != 0 || y != 0 })
	}
	return nil, false
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (b *builder) operate(n *node) (value, error) {
	f, logical := arithmetic(n.Text)
	if f == nil {
		return value{}, n.Errorf("%s has no meaning in arithmetic", n.Text)
	}
	first := n.Args[0]
	if len(n.Args) == 1 {
		first = &node{Kind: syntax.Number} // -x is 0 - x, and !x is 0 == x
	}
	left, err := b.evaluate(first)
	if err != nil {
		return value{}, err
	}
	right, err := b.evaluate(n.Args[len(n.Args)-1])
	if err != nil {
		return value{}, err
	}
	x, y, err := b.operands(n, left, right)
	if err != nil {
		return value{}, err
	}
	result, err := b.mapRows(n, x, func(i int) float64 {
		if math.IsNaN(y[i]) {
			x[i] = y[i]
		}
		return f(x[i], y[i])
	})
	result.logical = logical
	return result, err
}

// operands returns two values as numbers that the operator can join. Dates are compared and subtracted as dates,
// and labels are compared by their spelling.
func (b *builder) operands(n *node, left, right value) (x, y []float64, err error) {
	isDate := func(v value) bool { return b.kind(v) == table.Date }
	isText := func(v value) bool { return v.factor || b.kind(v) == table.Text }
	read := b.numbersOf
	switch {
	case (isDate(left) || isDate(right)) && (isDate(left) || isText(left)) && (isDate(right) || isText(right)):
		read = b.days
	case n.Is("==", "!=") && (isText(left) || isText(right)):
		return b.matchLabels(left, right)
	}
	if x, err = read(left); err == nil {
		y, err = read(right)
	}
	return x, y, err
}

// matchLabels numbers the labels of two values alike.
func (b *builder) matchLabels(left, right value) (x, y []float64, err error) {
	codes := map[string]float64{}
	var coded [2][]float64
	for side, v := range []value{left, right} {
		levels, err := b.labels(v)
		if err != nil {
			return nil, nil, err
		}
		if v.node.Kind == syntax.String && side == 1 && b.learning && len(levels.Labels) == 1 {
			if _, occurs := codes[levels.Labels[0]]; !occurs {
				b.warn("%s is never %s", left.node, v.node)
			}
		}
		for _, label := range levels.Labels {
			if _, known := codes[label]; !known {
				codes[label] = float64(len(codes))
			}
		}
		coded[side] = make([]float64, len(levels.Index))
		for i, level := range levels.Index {
			if coded[side][i] = math.NaN(); level >= 0 {
				coded[side][i] = codes[levels.Labels[level]]
			}
		}
	}
	return coded[0], coded[1], nil
}

// mapRows computes a value row by row. It is missing where the input is, and must be finite elsewhere.
func (b *builder) mapRows(n *node, input []float64, f func(i int) float64) (value, error) {
	results := make([]float64, len(input))
	for i := range results {
		if results[i] = f(i); math.IsNaN(input[i]) {
			results[i] = input[i]
		} else if math.IsNaN(results[i]) || math.IsInf(results[i], 0) {
			return value{}, b.rowError(value{node: n}, i, "the result is %v%s: mend the value or remove the row", results[i], b.inputs(n, i))
		}
	}
	return computed(n, results), nil
}

// inputs tells what the first column of an expression holds in row i.
func (b *builder) inputs(n *node, i int) string {
	if column, err := b.data.Column(n.Text); n.Kind == syntax.Name && err == nil {
		return ", where column \"" + column.Name() + "\" is " + column.Label(i)
	}
	for _, arg := range n.Args {
		if text := b.inputs(arg, i); text != "" {
			return text
		}
	}
	return ""
}

func times(days []float64) []time.Time {
	dates := make([]time.Time, len(days))
	for i, day := range days {
		dates[i] = table.Time(day)
	}
	return dates
}
