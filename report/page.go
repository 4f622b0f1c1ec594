package report

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
)

//go:embed page.css
var styleSheet string

// WriteHTML writes one page that needs no other file and runs no script. It leads with whether the fit can be
// trusted, and goes on to the estimates, each term, the checks against the data, and how the engine worked.
func (f Fit) WriteHTML(ctx context.Context, w io.Writer) error {
	rows, err := f.summary(ctx)
	if err != nil {
		return err
	}
	p, title := &page{}, cmp.Or(f.Title, "Model fit")
	p.add(`<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>%s</title>`, title)
	p.add(`<meta name="viewport" content="width=device-width, initial-scale=1">`)
	p.add(`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">`)
	p.WriteString("<style>\n" + styleSheet + "</style></head>\n")
	p.add(`<body><main><h1>%s</h1><code>%s</code>`, title, f.Formula)
	checks, err := f.checks(ctx)
	if errors.Is(err, lgm.ErrInput) || errors.Is(err, lgm.ErrLimit) {
		checks.finding = "The model was not checked against the data: " + err.Error() + "."
	} else if err != nil {
		return err
	}
	f.writeVerdict(p, checks)
	f.writeEstimates(p, rows)
	p.section("Posteriors and priors", "Where a posterior follows its dashed prior, the data have said little.")(f.Marginals())
	p.section("Data and fit", "The band holds 95% of the data that the fitted model simulates. Where rows share a place, it is of their mean.")(checks.forecast, nil)
	for _, term := range f.Posterior.Terms() {
		if err := ctx.Err(); err != nil {
			return err
		}
		p.section("Term "+term.Name, term.Text+". Its part of the linear predictor"+f.legend(term))(f.term(ctx, term, rows))
		p.figure(f.Mesh(term.Name))
	}
	p.section("Checks against the data", "Under a model that suits the data, most points lie in the bands, which hold 95% of what it simulates. "+
		"PIT is where each response lies in its prediction from the other rows, and should be level.")(checks.figure, nil)
	if checks.statistics != nil {
		p.table([]string{"responses", "in the data", "simulated, 2.5%", "97.5%", "share of simulations above"}, checks.statistics)
	}
	p.section("Hyperparameters in pairs", "A narrow ridge means that the data tell two apart poorly. Divergences that gather mark a place that the sampler missed.")(f.Pairs())
	p.section("Traces", "Chains that have mixed overlap in one level band.")(f.Traces())
	p.add(`<h2>How it was computed</h2><ol>`)
	for _, step := range f.Posterior.Account().Steps {
		p.add(`<li>%s</li>`, step)
	}
	p.add(`</ol></main></body></html>`)
	if err := cmp.Or(p.err, ctx.Err()); err != nil {
		return err
	}
	_, err = p.WriteTo(w)
	return err
}

func (f Fit) legend(term lgm.TermInfo) string {
	if field, _ := innermost(term.Field); f.mappable(term.Name, field) {
		return "."
	}
	return ", as medians with 95% intervals."
}

// verdict returns the style, the headline and the grounds of the judgement on a fit.
func (f Fit) verdict(misfit bool) (class, headline, grounds string) {
	account, warnings := f.Posterior.Account(), f.Posterior.Warnings()
	switch {
	case slices.ContainsFunc(warnings, lgm.Warning.Serious):
		return "bad", "Do not rely on this fit yet", "The numbers below may be wrong for the model as it is written."
	case !math.IsNaN(account.Error):
		grounds = fmt.Sprintf("The computation checked itself: its probabilities are within about %.3f of this model's exact posterior.", max(account.Error, 0.001))
	case account.Sampled && (f.Posterior.Likelihood().Quadratic || f.Posterior.Engine() == lgm.Exact{}.String()):
		grounds = "The exact posterior was sampled, and the chains have mixed."
	default:
		return "doubtful", "This fit has not been checked",
			fmt.Sprintf("The engine %s does not measure the error of its approximation. The engine auto does, and corrects it.", f.Posterior.Engine())
	}
	if misfit {
		return "doubtful", "The computation can be trusted, but the model misses the data", grounds
	}
	if len(warnings)+len(f.Notes) > 0 {
		return "doubtful", "The computation can be trusted, but read the notes", grounds
	}
	return "good", "The computation can be trusted", grounds
}

func (f Fit) writeVerdict(p *page, checks checks) {
	class, headline, grounds := f.verdict(checks.misfit)
	p.add(`<section class="verdict %s"><h2>%s</h2><p>%s</p><p>%s</p><ul>`, class, headline, grounds, checks.finding)
	for _, warning := range f.Posterior.Warnings() {
		p.add(`<li>%s</li>`, warning.String())
	}
	for _, note := range f.Notes {
		p.add(`<li>%s</li>`, note)
	}
	p.add(`</ul></section><dl>`)
	p.add(`<dt>Likelihood</dt><dd>%s</dd>`, describe(f.Posterior.Likelihood()))
	p.add(`<dt>Engine</dt><dd>%s: %s</dd>`, f.Posterior.Engine(), f.Posterior.Account().Method)
	if evidence := f.Posterior.LogEvidence(); !math.IsNaN(evidence) {
		p.add(`<dt>Log evidence</dt><dd>%s</dd>`, fixed(evidence, 2))
	}
	p.add(`</dl>`)
}

func (f Fit) writeEstimates(p *page, rows []lgm.Row) {
	head, sampled := []string{"", "mean", "sd", "2.5%", "median", "97.5%"}, f.Posterior.Account().Sampled
	if sampled {
		head = append(head, "ESS", "R-hat")
	}
	var cells [][]string
	for _, kind := range []lgm.Kind{lgm.Fixed, lgm.Hyper} {
		for _, row := range rows {
			if row.Kind != kind {
				continue
			}
			prior, _ := f.Posterior.Prior(row.Name)
			if prior.IsPrecision {
				continue
			}
			line, decimals := []string{row.Name}, 2-math.Floor(math.Log10(row.Quantiles[2]-row.Quantiles[0]))
			for _, v := range append([]float64{row.Mean, row.StdDev}, row.Quantiles...) {
				line = append(line, fixed(v, decimals))
			}
			if sampled {
				line = append(line, fixed(row.BulkESS, 0), fixed(row.RHat, 3))
			}
			cells = append(cells, append(line, prior.Text))
		}
	}
	p.add(`<h2>Estimates</h2>`)
	p.table(append(head, "prior"), cells)
}

// fixed formats a number with the given decimals, or to four figures if those are far too many or too few.
func fixed(v, decimals float64) string {
	text := shortNumber(v, 4)
	if math.IsNaN(v) {
		return "–"
	} else if math.Abs(decimals) <= 7 {
		text = strconv.FormatFloat(v, 'f', max(int(decimals), 0), 64)
	}
	return strings.Replace(text, "-", "−", 1)
}

func describe(l *likelihood.Likelihood) string {
	text := fmt.Sprintf("%s, %d rows", l.Name, len(l.Observed))
	if missing := len(slices.DeleteFunc(slices.Clone(l.Observed), func(observed bool) bool { return observed })); missing > 0 {
		text += fmt.Sprintf(", %d without a response", missing)
	}
	return text
}
