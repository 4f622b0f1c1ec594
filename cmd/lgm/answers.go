package main

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/latentgo/latent/lgm"
)

// answers is a table of estimates: of rows, of totals or of contrasts.
type answers struct {
	name          string // of the JSON array
	scale         lgm.Scale
	probabilities []float64
	threshold     *float64
	estimates     []lgm.Estimate

	// What follows may be nil.
	row            func(i int) int // the number in the file
	columns        []labelColumn
	unseen         func(i int) []string
	above, greater []float64 // the probabilities of exceeding the threshold, and the baseline
	draws          [][]float64
}

type labelColumn struct {
	name   string
	labels []string
}

func (a *answers) section() section { return section{a.writeText, a.writeJSON, a.writeCSV} }

func (a *answers) summarize(q *lgm.Quantities) (err error) {
	for k := 0; k < len(q.Draws) && a.threshold != nil; k++ {
		a.above = append(a.above, shareAbove(q.Draws[k], *a.threshold))
	}
	a.estimates, err = q.Summary(a.probabilities)
	return err
}

func shareAbove(draws []float64, threshold float64) float64 {
	count := 0
	for _, x := range draws {
		if x > threshold {
			count++
		}
	}
	return float64(count) / float64(len(draws))
}

func (a *answers) setDraws(q *lgm.Quantities, count int) {
	for k := 0; k < len(q.Draws) && count > 0; k++ {
		a.draws = append(a.draws, q.Draws[k][:count])
	}
}

func (a *answers) writeJSON(w *jsonWriter) {
	if w.text("scale", a.scale.String()); a.threshold != nil {
		w.number("threshold", *a.threshold)
	}
	w.objects(a.name, len(a.estimates), func(w *jsonWriter, i int) {
		e := a.estimates[i]
		if a.row != nil {
			w.integer("row", a.row(i))
		}
		for _, c := range a.columns {
			w.text(c.name, c.labels[i])
		}
		w.number("mean", e.Mean)
		w.number("sd", e.StdDev)
		if w.numbers("quantiles", e.Quantiles); a.greater != nil {
			w.number("p_greater", a.greater[i])
		}
		if a.above != nil {
			w.number("p_exceeds", a.above[i])
		}
		if a.unseen != nil && a.unseen(i) != nil {
			w.texts("unseen", a.unseen(i))
		}
		if a.draws != nil {
			w.numbers("draws", a.draws[i])
		}
	})
}

// header names the cells of a line.
func (a *answers) header(quantiles []string) (names []string) {
	if a.row != nil {
		names = append(names, "row")
	}
	for _, c := range a.columns {
		names = append(names, c.name)
	}
	if names = slices.Concat(names, []string{"mean", "sd"}, quantiles); a.greater != nil {
		names = append(names, "p_greater")
	}
	if a.above != nil {
		names = append(names, "p_exceeds")
	}
	if a.unseen != nil {
		names = append(names, "unseen")
	}
	for k := 0; a.draws != nil && k < len(a.draws[0]); k++ {
		names = append(names, "draw"+strconv.Itoa(k+1))
	}
	return names
}

// line gives the cells of an estimate, each to the function of its kind.
func (a *answers) line(i int, text func(...string), values, probabilities func(...float64)) {
	if a.row != nil {
		text(strconv.Itoa(a.row(i)))
	}
	for _, c := range a.columns {
		text(c.labels[i])
	}
	values(a.estimates[i].Mean, a.estimates[i].StdDev)
	values(a.estimates[i].Quantiles...)
	for _, column := range [][]float64{a.greater, a.above} {
		if column != nil {
			probabilities(column[i])
		}
	}
	if a.unseen != nil {
		text(strings.Join(a.unseen(i), " "))
	}
	if a.draws != nil {
		values(a.draws[i]...)
	}
}

func (a *answers) writeCSV(w *csvWriter) {
	w.header(a.header(quantileNames(a.probabilities))...)
	for i := range a.estimates {
		a.line(i, w.text, w.number, w.number)
		w.endRow()
	}
}

func (a *answers) writeText(w io.Writer) {
	out, percents := newTextTable(w), []string{}
	for _, p := range a.probabilities {
		percents = append(percents, strconv.FormatFloat(100*p, 'g', 6, 64)+"%")
	}
	out.text(a.header(percents)...)
	out.endRow()
	for i, e := range a.estimates {
		spread := e.StdDev
		if width := slices.Max(e.Quantiles) - slices.Min(e.Quantiles); width > 0 {
			spread = min(spread, width) // a heavy tail is not to hide the quantiles' digits
		}
		a.line(i, out.text, out.numbers(decimalsFor(spread)), out.numbers(3))
		out.endRow()
	}
	out.Flush()
}
