package main

import (
	"fmt"
	"io"
	"strconv"

	"github.com/latentgo/latent/check"
	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
)

// comparison has an element for each model.
type comparison struct {
	specs                   []formula.Spec
	posteriors              []*lgm.Posterior
	scores                  []check.Score
	differences             []check.Difference
	stacking, probabilities []float64
}

var comparisonHeader = []string{"elpd", "se", "difference", "difference_se", "log_evidence", "stacking_weight", "evidence_weight", "doubtful_rows"}

func (c *comparison) figures(k int) []float64 {
	s, d := c.scores[k], c.differences[k]
	return []float64{s.ELPD, s.StdErr, d.ELPD, d.StdErr, c.posteriors[k].LogEvidence(), c.stacking[k], c.probabilities[k], float64(len(s.Doubtful))}
}

func (c *comparison) writeText(w io.Writer) {
	for k, spec := range c.specs {
		fmt.Fprintf(w, "Model %d  %s, %s\n", k+1, spec.Formula, spec.Family)
	}
	out := newTextTable(w)
	out.endRow()
	out.text(append([]string{"model"}, comparisonHeader...)...)
	out.endRow()
	for k := range c.specs {
		figures := c.figures(k)
		out.text(strconv.Itoa(k + 1))
		out.numbers(1)(figures[:5]...)
		out.numbers(3)(figures[5:7]...)
		out.numbers(0)(figures[7])
		out.endRow()
	}
	out.Flush()
	fmt.Fprintln(w, "A higher elpd predicts better. A difference within twice its standard error decides nothing.")
}

func (c *comparison) writeCSV(w *csvWriter) {
	w.header(append([]string{"formula", "family"}, comparisonHeader...)...)
	for k, spec := range c.specs {
		w.text(spec.Formula, spec.Family)
		w.number(c.figures(k)...)
		w.endRow()
	}
}

func (c *comparison) writeJSON(w *jsonWriter) {
	w.open("models", '[')
	for k, spec := range c.specs {
		w.open("", '{')
		w.text("formula", spec.Formula)
		w.text("family", spec.Family)
		for j, figure := range c.figures(k) {
			w.number(comparisonHeader[j], figure)
		}
		w.close('}')
	}
	w.close(']')
}
