package likelihood

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
)

// RowError reports a value that a family cannot take. It is an input error.
type RowError struct {
	Part   string // the part of a Stack, or empty
	Input  string // the family's field, such as "Y" or "Trials"
	Column string // the name of the column in the user's table, which a caller that knows it may fill in
	Row    int    // counted from 1, within the part
	Value  float64
	Want   string // what the value must be
}

// Error names the row, its value and what is wanted.
func (e *RowError) Error() string {
	where := e.Input
	if e.Column != "" {
		where = fmt.Sprintf("column %q", e.Column)
	}
	if e.Part != "" {
		where = fmt.Sprintf("part %q: %s", e.Part, where)
	}
	value := strconv.FormatFloat(e.Value, 'g', 15, 64)
	if math.IsNaN(e.Value) {
		value = "missing"
	} else if rounded, _ := strconv.ParseFloat(value, 64); rounded != e.Value {
		value = fmt.Sprint(e.Value)
	}
	return fmt.Sprintf("%s is %s in row %d, but must be %s", where, value, e.Row, e.Want)
}

// Unwrap returns the kind of the error.
func (e *RowError) Unwrap() error { return fault.ErrInput }

// rule says which values a column may hold.
type rule struct {
	want     string
	allows   func(x float64) bool
	harmless float64 // stands in for a missing response
}

// largest keeps the squares of values finite.
const largest = 1e100

var (
	anyNumber   = rule{"a finite number (within ±1e100)", func(x float64) bool { return math.Abs(x) <= largest }, 0}
	positive    = rule{"a positive, finite number", func(x float64) bool { return x >= 1/largest && x <= largest }, 1}
	nonNegative = rule{"a finite number that is not negative", func(x float64) bool { return x >= 0 && x <= largest }, 0}
	count       = rule{"a count (0, 1, 2, …)", func(x float64) bool { return x >= 0 && x <= 1<<53 && x == math.Trunc(x) }, 0}
	binary      = rule{"0 or 1", func(x float64) bool { return x == 0 || x == 1 }, 0}
	proportion  = rule{"strictly between 0 and 1", func(x float64) bool { return x > 0 && x < 1 }, 0.5}
)

// responses is a checked copy of a family's Y.
type responses struct {
	y        []float64
	given    []float64 // y as it was read, where a family goes on to transform it
	observed []bool
	missing  []int
}

func readResponses(y []float64, r rule) (responses, error) {
	data := responses{y: slices.Clone(y), observed: make([]bool, len(y))}
	data.given = data.y
	for row, v := range y {
		switch {
		case r.allows(v):
			data.observed[row] = true
		case math.IsNaN(v):
			data.y[row], data.missing = r.harmless, append(data.missing, row)
		default:
			return data, &RowError{Input: "Y", Row: row + 1, Value: v, Want: r.want}
		}
	}
	return data, nil
}

// readColumn checks and copies a column that goes with the responses. It may be NaN in rows without a response,
// and nil if no row has one.
func readColumn(input string, values []float64, observed []bool, r rule) ([]float64, error) {
	if values == nil && !slices.Contains(observed, true) {
		return slices.Repeat([]float64{math.NaN()}, len(observed)), nil
	}
	if len(values) != len(observed) {
		return nil, fault.Input("%s has %d values, but there are %d responses", input, len(values), len(observed))
	}
	for row, v := range values {
		if !r.allows(v) && (observed[row] || !math.IsNaN(v)) {
			return nil, &RowError{Input: input, Row: row + 1, Value: v, Want: r.want}
		}
	}
	return slices.Clone(values), nil
}

// average returns the mean of f over the rows with a response, or 0 if there are none.
func (r responses) average(f func(row int) float64) float64 {
	sum := 0.0
	for row, observed := range r.observed {
		if observed {
			sum += f(row)
		}
	}
	return sum / float64(max(1, len(r.y)-len(r.missing)))
}

func (r responses) at(row int) float64 { return r.y[row] }

// spread returns the responses' standard deviation, or their size if they are all alike.
func (r responses) spread() float64 {
	mean := r.average(r.at)
	sd := math.Sqrt(r.average(func(row int) float64 { return (r.y[row] - mean) * (r.y[row] - mean) }))
	if sd > 1e-13*math.Abs(mean) {
		return sd
	}
	return cmp.Or(math.Abs(mean), 1)
}

// logs returns the responses' logarithms.
func (r responses) logs() []float64 {
	logs := make([]float64, len(r.y))
	kernel.Log(logs, r.y)
	return logs
}

// tabulate returns f of each count, and computes it once for each small one.
func tabulate(counts []float64, f func(k float64) float64) []float64 {
	var known [256]bool
	var small [256]float64
	values := make([]float64, len(counts))
	for row, k := range counts {
		if !(k < 256) {
			values[row] = f(k)
			continue
		}
		if !known[int(k)] {
			known[int(k)], small[int(k)] = true, f(k)
		}
		values[row] = small[int(k)]
	}
	return values
}

// largeCount is where the rounding of y·η starts to show in a log density. Beyond it the density is taken
// relative to its peak, which is slower.
const largeCount = 1e5

// rowsWhere lists the rows, of n, that pass a test.
func rowsWhere(n int, test func(row int) bool) (rows []int) {
	for row := range n {
		if test(row) {
			rows = append(rows, row)
		}
	}
	return rows
}
