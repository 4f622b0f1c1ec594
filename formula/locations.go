package formula

import (
	"cmp"
	"math"
	"slices"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/formula/internal/syntax"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/table"
)

// field is the call of a latent term. Its methods read the term's columns into term.
type field struct {
	*call
	term   lgm.Term
	index  *node      // the first column, after which the term is named
	shapes *areal.Map // if the graph came from a map
	time   value      // that column, if it is a time
}

// groups locates the rows by label, and returns the levels. In a:b, each pair that occurs is a level.
func (f *field) groups(arg *node) []string {
	levels := f.levels(arg)
	if f.index = arg; f.learning {
		f.term.Index = levels.Index
		return levels.Labels
	}
	f.term.Labels = spell(levels)
	return nil
}

// spell returns each row's label, or nil if there are no rows.
func spell(levels table.Levels) []string {
	labels := slices.Grow([]string(nil), len(levels.Index))
	for _, k := range levels.Index {
		labels = append(labels, levels.Labels[k])
	}
	return labels
}

func (f *field) levels(arg *node) table.Levels {
	switch {
	case arg == nil || f.err != nil:
	case arg.Bare().Is(":"):
		outer, inner := f.levels(arg.Bare().Args[0]), f.levels(arg.Bare().Args[1])
		if f.err == nil {
			return f.pairs(arg, outer, inner)
		}
	case arg.Bare().Kind == syntax.String:
		f.failf(arg, "a column's name goes in backquotes: `%s`", arg.Bare().Text)
	case arg.Bare().Kind != syntax.Name && arg.Bare().Kind != syntax.Call:
		f.failf(arg, "a group is a column, or columns joined by a colon: for nested groups write (1 | a/b)")
	default:
		if v := f.value(arg); f.err == nil {
			levels, err := f.labels(v)
			if f.fail(arg, err); err == nil {
				return levels
			}
		}
	}
	return table.Levels{}
}

func (f *field) pairs(n *node, a, b table.Levels) table.Levels {
	codes := make([]int64, len(a.Index))
	width := int64(len(b.Labels))
	for i := range codes {
		codes[i] = int64(a.Index[i])*width + int64(b.Index[i])
	}
	present := slices.Compact(slices.Sorted(slices.Values(codes)))
	both := table.Levels{Labels: make([]string, len(present)), Index: make([]int, len(codes))}
	for k, code := range present {
		both.Labels[k] = a.Labels[code/width] + ":" + b.Labels[code%width]
		if f.fail(n, f.reserveBytes(n, float64(len(both.Labels[k])))); f.err != nil {
			return table.Levels{}
		}
	}
	for i, code := range codes {
		both.Index[i], _ = slices.BinarySearch(present, code)
	}
	return both
}

// varying expands the left side of 1 + x | g.
func (b *builder) varying(n *node) ([]lgm.Covariate, error) {
	e, err := expand(n)
	if err != nil {
		return nil, err
	}
	if len(e.special) > 0 {
		return nil, e.special[0].Errorf("only covariates can vary by group")
	}
	covariates, err := b.covariates(e)
	if err == nil && len(covariates) == 0 {
		err = n.Errorf("nothing is left to vary by group")
	}
	return covariates, err
}

// areas locates the rows in the graph by label, and returns the graph.
func (f *field) areas() *areal.Graph {
	arg := f.column("area")
	labels := f.groups(arg)
	graph, shapes := f.graph()
	if f.shapes = shapes; f.err != nil || !f.learning {
		return nil
	}
	places := make([]int, len(labels))
	for k, label := range labels {
		var found bool
		if places[k], found = graph.Index(label); !found {
			f.failf(arg, "area %q in row %d is not in the graph, whose %d areas are labelled %q to %q: areas are matched by "+
				"label, so codes or names need GeoJSON with id=, or an edge list",
				label, f.data.Row(slices.Index(f.term.Index, k)), graph.Len(), graph.Label(0), graph.Label(graph.Len()-1))
			return nil
		}
	}
	index := make([]int, len(f.term.Index))
	for i, k := range f.term.Index {
		index[i] = places[k]
	}
	f.term.Index = index
	return graph
}

// times locates the rows by a number or a date.
func (f *field) times() {
	f.index = f.column("t")
	if f.time = f.value(f.index); f.err != nil {
		return
	}
	var err error
	switch f.kind(f.time) {
	case table.Date:
		var days []float64
		days, err = f.days(f.time)
		f.term.Dates = times(days)
	case table.Text:
		err = f.rowError(f.time, 0, "%.40q is text, which has no order: a time is a number, or a date such as 2024-01-31", f.time.Label(0))
	default:
		f.term.Values, err = f.timeNumbers(f.time)
	}
	f.fail(f.index, err)
}

func (f *field) calendar(arg *node) gmrf.Calendar {
	if arg != nil && f.term.Dates == nil {
		f.failf(arg, "a unit of the calendar goes with a column of dates")
	}
	return []gmrf.Calendar{gmrf.AutoCalendar, gmrf.Second, gmrf.Day, gmrf.Week, gmrf.Month}[1+f.choice(arg, "second", "day", "week", "month")]
}

// timeUnit reads a time, and the unit= in which dates are counted.
func (f *field) timeUnit() gmrf.Calendar {
	f.times()
	return f.calendar(f.named("unit"))
}

// timeSteps reads a time, and its step=: a number, or for dates a unit of the calendar.
func (f *field) timeSteps() (float64, gmrf.Calendar) {
	f.times()
	step := f.named("step")
	switch {
	case step != nil && (step.Kind == syntax.String || step.Kind == syntax.Name):
		return 0, f.calendar(step)
	case step != nil && f.term.Dates != nil:
		return f.positive(step), gmrf.Day
	}
	return f.positive(step), gmrf.AutoCalendar
}

// period reads period= in the steps of the field.
func (f *field) period(arg *node, step float64, calendar gmrf.Calendar) float64 {
	if arg == nil || f.err != nil {
		return 0
	}
	steps, days := f.periodLength(arg, f.time)
	switch {
	case days == 0:
		return steps
	case calendar == gmrf.AutoCalendar:
		return f.cycle(arg, f.time).Period
	case calendar == gmrf.Month:
		return math.Round(12 * days / daysPerYear)
	}
	return days / map[gmrf.Calendar]float64{gmrf.Second: 1.0 / 86400, gmrf.Day: cmp.Or(step, 1), gmrf.Week: 7}[calendar]
}
