package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/lgm"
)

// Term draws the values of a latent term in the way that suits it: a curve with a 95% band over time or a covariate,
// intervals for groups, and maps of the mean, the deviation and the probability of being above zero for a mesh or for
// areas that have shapes. Of a term with groups or replicates it shows up to six.
func (f Fit) Term(ctx context.Context, name string) (Figure, error) {
	rows, err := f.summary(ctx)
	if err != nil {
		return Figure{}, err
	}
	var names []string
	for _, term := range f.Posterior.Terms() {
		if names = append(names, term.Name); term.Name == name {
			return f.term(ctx, term, rows)
		}
	}
	return Figure{}, fault.Input("report: no term is called %q; the terms are %q", name, names)
}

func (f Fit) term(ctx context.Context, term lgm.TermInfo, rows []lgm.Row) (Figure, error) {
	first := slices.IndexFunc(rows, func(row lgm.Row) bool { return row.Kind == lgm.Latent }) + term.First
	parts := f.slices(term, rows[first:first+term.Len])
	if f.mappable(term.Name, parts[0].field) {
		return f.maps(ctx, term.Name, parts)
	}
	figure := Figure{Columns: min(len(parts), 2), Width: pageWidth}
	for _, s := range parts {
		switch {
		case s.field.Axis != nil:
			figure.Plots = append(figure.Plots, s.trend())
		case len(s.rows) <= mostIntervals:
			figure.Plots = append(figure.Plots, s.intervals())
		default:
			figure.Columns = 2
			figure.Plots = append(figure.Plots, s.ranked(), s.extremes())
		}
	}
	height := 200.0
	if parts[0].field.Axis == nil {
		height = 70 + 10*float64(len(parts[0].rows))
		if len(parts[0].rows) > mostIntervals {
			height = 270
		}
	}
	lines, _ := figure.grid()
	figure.Height = float64(lines) * height
	return figure, nil
}

func (f Fit) mappable(term string, field gmrf.Description) bool {
	return field.Triangles != nil || field.Labels != nil && f.Maps[term] != nil
}

func quantiles(rows []lgm.Row) (lower, median, upper []float64) {
	for _, row := range rows {
		lower, median, upper = append(lower, row.Quantiles[0]), append(median, row.Quantiles[1]), append(upper, row.Quantiles[2])
	}
	return lower, median, upper
}

func (s slice) trend() Plot {
	calendar := s.field.Axis.Calendar
	plot, x := Plot{Title: s.title, X: Axis{Dates: calendar != gmrf.AutoCalendar}}, make([]float64, len(s.labels))
	for i, label := range s.labels {
		x[i] = placeOf(label, calendar)
	}
	lower, median, upper := quantiles(s.rows)
	plot.Add(HRule{}, condensed(Line{X: x, Y: median, Lower: lower, Upper: upper}))
	return plot
}

// placeOf reads a node's label: a number, a time, or a date with perhaps a share of a step, as in "2020-03-01+0.25".
func placeOf(label string, calendar gmrf.Calendar) float64 {
	if calendar == gmrf.AutoCalendar {
		x, _ := strconv.ParseFloat(label, 64)
		return x
	}
	if at, err := time.Parse(time.RFC3339, label); err == nil {
		return float64(at.UnixMicro()) / 1e6
	}
	day, fraction, _ := strings.Cut(label, "+")
	date, _ := time.Parse(time.DateOnly, day)
	share, _ := strconv.ParseFloat(fraction, 64)
	next := date.AddDate(0, 0, 1)
	switch calendar {
	case gmrf.Week:
		next = date.AddDate(0, 0, 7)
	case gmrf.Month:
		next = date.AddDate(0, 1, 0)
	}
	return float64(date.Unix()) + share*next.Sub(date).Seconds()
}

// condensed returns a banded line of at most 1,500 points. Each has the mean and the widest band of those that it stands for.
func condensed(l Line) Line {
	run := len(l.X)/1500 + 1
	short := Line{Name: l.Name, Style: l.Style}
	for from := 0; from < len(l.X); from += run {
		to := min(from+run, len(l.X))
		short.X, short.Y = append(short.X, kernel.Mean(l.X[from:to])), append(short.Y, kernel.Mean(l.Y[from:to]))
		short.Lower, short.Upper = append(short.Lower, slices.Min(l.Lower[from:to])), append(short.Upper, slices.Max(l.Upper[from:to]))
	}
	return short
}

// mostIntervals is how many groups are drawn one by one.
const mostIntervals = 40

// sorted returns the slice with the highest median first.
func (s slice) sorted() slice {
	order := make([]int, len(s.rows))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(s.rows[j].Quantiles[1], s.rows[i].Quantiles[1]) })
	sorted := slice{title: s.title}
	for _, i := range order {
		sorted.labels, sorted.rows = append(sorted.labels, s.labels[i]), append(sorted.rows, s.rows[i])
	}
	return sorted
}

func (s slice) intervals() Plot {
	s = s.sorted()
	lower, median, upper := quantiles(s.rows)
	return Plot{Title: s.title, Layers: []Layer{VRule{}, Intervals{Labels: s.labels, Center: median, Lower: lower, Upper: upper}}}
}

func (s slice) ranked() Plot {
	const most = 600
	title := fmt.Sprint("all ", len(s.rows))
	if len(s.rows) > most {
		title = fmt.Sprint(most, " of ", len(s.rows))
	}
	s.rows, s.title = thin(s.sorted().rows, most), s.titled(title+", in order")
	s.labels = make([]string, len(s.rows))
	return s.intervals()
}

func (s slice) extremes() Plot {
	s = s.sorted()
	n := len(s.rows)
	s.title, s.labels, s.rows = "the ten highest and lowest", slices.Delete(s.labels, 10, n-10), slices.Delete(s.rows, 10, n-10)
	return s.intervals()
}

func (s slice) titled(what string) string { return strings.TrimPrefix(s.title+": "+what, ": ") }
