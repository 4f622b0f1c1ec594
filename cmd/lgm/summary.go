package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/latentgo/latent/lgm"
)

// summary is the posterior of every parameter of a fit.
type summary struct {
	*fitted
	probabilities []float64
	rows          []lgm.Row
	table         string
	seconds       float64
}

func summarize(ctx context.Context, f *fitted, output outputFlags) (section, error) {
	s, start := &summary{fitted: f, probabilities: output.probabilities}, time.Now()
	var err error
	if output.format == "table" {
		s.table, err = f.posterior.Table(ctx, s.probabilities)
	} else {
		s.rows, err = f.posterior.Summary(ctx, s.probabilities)
	}
	s.seconds = (f.elapsed + time.Since(start)).Seconds()
	return section{text: s.writeText, json: s.writeJSON, csv: s.writeCSV}, err
}

func (s *summary) writeText(w io.Writer) {
	fmt.Fprintln(w, s.table)
	fmt.Fprintf(w, "Columns, from %d rows\n", s.data.Len())
	for _, reading := range s.design.Readings {
		fmt.Fprintf(w, "  %s: %s\n", reading.Column, reading.As)
	}
	for _, warning := range s.dataWarnings() {
		fmt.Fprintln(w, warning)
	}
}

func isSampled(row lgm.Row) bool { return !math.IsNaN(row.BulkESS) }

func (s *summary) writeJSON(w *jsonWriter) {
	w.text("engine", s.posterior.Engine())
	w.number("seconds", s.seconds)
	w.number("log_evidence", s.posterior.LogEvidence())
	account := s.posterior.Account()
	w.text("method", account.Method)
	w.texts("steps", account.Steps)
	w.number("estimated_error", account.Error)
	if w.number("log_evidence_error", account.EvidenceError); account.Sampled {
		w.integer("divergences", account.Divergences)
	}
	w.texts("warnings", s.warnings())
	w.open("columns", '[')
	for _, reading := range s.design.Readings {
		w.open("", '{')
		w.text("name", reading.Column)
		w.text("read_as", reading.As)
		w.close('}')
	}
	w.close(']')
	w.numbers("probabilities", s.probabilities)
	w.objects("parameters", len(s.rows), func(w *jsonWriter, i int) {
		row := &s.rows[i]
		w.text("name", row.Name)
		w.text("kind", row.Kind.String())
		w.number("mean", row.Mean)
		w.number("sd", row.StdDev)
		if w.numbers("quantiles", row.Quantiles); isSampled(*row) {
			w.number("ess_bulk", row.BulkESS)
			w.number("ess_tail", row.TailESS)
			w.number("rhat", row.RHat)
		}
	})
}

// writeCSV writes the same columns for every engine, since auto may sample for some groups of a batch and not for others.
func (s *summary) writeCSV(w *csvWriter) {
	w.header(slices.Concat([]string{"name", "kind", "mean", "sd"}, quantileNames(s.probabilities), []string{"ess_bulk", "ess_tail", "rhat"})...)
	for _, row := range s.rows {
		w.text(row.Name, row.Kind.String())
		w.number(row.Mean, row.StdDev)
		w.number(row.Quantiles...)
		w.number(row.BulkESS, row.TailESS, row.RHat)
		w.endRow()
	}
}
