package table

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/parallel"
)

// Kind is what a column holds, as far as its cells show.
type Kind int

// The kinds of column. One cell that is a number or a date decides, so that a slip in another cell is an error
// and does not turn a measurement into labels.
const (
	Text Kind = iota
	Number
	Date
	Logical // true and false
)

func (k Kind) String() string {
	return map[Kind]string{Text: "labels", Number: "numbers", Date: "dates", Logical: "true or false"}[k]
}

// Column is one named column of a table.
type Column struct {
	name    string
	source  source
	rows    []int32 // the rows of the source that the column shows; nil for all
	threads int     // that may parse it; zero is one
}

// source stores the cells of a column. Missing numbers and days are NaN, and a missing label is empty.
type source interface {
	len() int
	kind() Kind
	label(i int) string
	numberReader() (func(i int) (float64, error), error)
	dayReader() (func(i int) (float64, error), error)
	// missingLabels returns the labels among these distinct ones that stand for a missing value.
	missingLabels(distinct []string) []string
}

type numeric interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Numbers returns a column with a copy of the values. NaN is a missing value.
func Numbers[T numeric](name string, values []T) *Column {
	s := &slice{held: Number, values: make([]float64, len(values))}
	large := false
	for i, value := range values {
		s.values[i] = float64(value)
		large = large || math.Abs(s.values[i]) >= 1<<53
	}
	s.spell = func(i int) string { return strconv.FormatFloat(s.values[i], 'f', -1, 64) }
	if large { // identifiers of 64 bits must stay distinct as labels
		exact := slices.Clone(values)
		s.spell = func(i int) string { return fmt.Sprint(exact[i]) }
	}
	return newColumn(name, s)
}

// Labels returns a column with a copy of the labels. Only the empty string is a missing value.
func Labels(name string, labels []string) *Column {
	labels = slices.Clone(labels)
	cells := newTextCells(len(labels), func(i int) string { return labels[i] }, &dialect{Options: Options{Decimal: '.'}})
	return newColumn(name, literalText{cells})
}

// Dates returns a column of instants. The zero time is a missing value.
// If every one is a midnight in its own location, they are taken as calendar dates.
func Dates(name string, dates []time.Time) *Column {
	s := &slice{held: Date, values: make([]float64, len(dates))}
	civil := !slices.ContainsFunc(dates, func(t time.Time) bool { return !t.IsZero() && !isMidnight(t) })
	for i, t := range dates {
		s.values[i] = math.NaN()
		if !t.IsZero() {
			s.values[i] = daysOf(t, civil)
		}
	}
	s.spell = func(i int) string { return FormatDay(s.values[i]) }
	return newColumn(name, s)
}

// Bools returns a column of truth values, whose numbers are 0 and 1 and whose labels are FALSE and TRUE.
func Bools(name string, values []bool) *Column {
	s := &slice{held: Logical, values: make([]float64, len(values))}
	for i, value := range values {
		if value {
			s.values[i] = 1
		}
	}
	s.spell = func(i int) string { return truthLabels[int(s.values[i])] }
	return newColumn(name, s)
}

func newColumn(name string, s source) *Column { return &Column{name: norm.NFC.String(name), source: s} }

// Name returns the column's name.
func (c *Column) Name() string { return c.name }

// Kind tells what the column holds. A selection of rows has the kind of the whole column.
func (c *Column) Kind() Kind { return c.source.kind() }

// Len returns the number of rows.
func (c *Column) Len() int {
	if c.rows != nil {
		return len(c.rows)
	}
	return c.source.len()
}

func (c *Column) at(i int) int {
	if c.rows != nil {
		return int(c.rows[i])
	}
	return i
}

// Label returns the cell of row i as it is spelled, without quotes or padding.
func (c *Column) Label(i int) string { return c.source.label(c.at(i)) }

// Numbers parses the column as numbers, with NaN for missing values. True is 1 and false is 0.
func (c *Column) Numbers() ([]float64, error) { return c.parse(c.source.numberReader()) }

// Days parses the column as dates, and returns the days since 1970-01-01 in UTC, with NaN for missing values.
// A time of day is a fraction.
func (c *Column) Days() ([]float64, error) { return c.parse(c.source.dayReader()) }

func (c *Column) parse(read func(i int) (float64, error), err error) ([]float64, error) {
	if err != nil {
		return nil, fault.Input("column %q: %w", c.name, err)
	}
	values := make([]float64, c.Len())
	err = c.inRuns(func(first, last int) (err error) {
		for i := first; i < last; i++ {
			if values[i], err = read(c.at(i)); err != nil {
				return c.Errorf(i, "%w", err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}

// inRuns calls parse for runs of rows, side by side, and returns the error of the first that fails.
func (c *Column) inRuns(parse func(first, last int) error) error {
	const run = 8192
	return parallel.For(context.Background(), max(c.threads, 1), (c.Len()+run-1)/run, func(_, k int) error {
		return parse(k*run, min((k+1)*run, c.Len()))
	})
}

// Errorf returns a *CellError for row i.
func (c *Column) Errorf(i int, format string, args ...any) error {
	return &CellError{c.name, c.at(i) + 1, fmt.Errorf(format, args...)}
}

// CellError is a cell that cannot be used. It is of the kind lgm.ErrInput.
type CellError struct {
	Column string
	Row    int // from 1, in the table as it was first read or made
	Err    error
}

func (e *CellError) Error() string {
	return fmt.Sprintf("column %q, row %d: %v", e.Column, e.Row, e.Err)
}

// Unwrap returns the cause and the kind.
func (e *CellError) Unwrap() []error { return []error{e.Err, fault.ErrInput} }
