package lgm

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/prior"
)

// WarningKind says what a Warning is about.
type WarningKind int

const (
	// Inaccurate: the engine Auto ran out of budget before its error was within the tolerance.
	Inaccurate WarningKind = iota + 1
	// Divergences: some transitions of a sampler diverged.
	Divergences
	// PoorMixing: the chains disagree, or have too few effective draws.
	PoorMixing
	// Boundary: the engine Mode found a maximum at the edge of a range, or on a level ridge.
	Boundary
	// PriorDecides: the data say little about a parameter. The posterior is right, but follows the prior.
	PriorDecides
	// FieldNote: a field has something to say about its mesh, graph or coordinates.
	FieldNote
)

// Warning is something to know before a posterior is used.
type Warning struct {
	Kind    WarningKind
	Message string
}

// Serious reports whether the numbers may be wrong for the model as it is written.
func (w Warning) Serious() bool { return w.Kind < PriorDecides }

// String returns the message as a summary shows it.
func (w Warning) String() string {
	if w.Serious() {
		return "warning: " + w.Message
	}
	return "note: " + w.Message
}

// Warnings returns those of the fit, the serious ones first.
func (p *Posterior) Warnings() []Warning { return slices.Clone(p.warnings) }

func (p *Posterior) addWarning(kind WarningKind, format string, args ...any) {
	p.warnings = append(p.warnings, Warning{kind, fmt.Sprintf(format, args...)})
}

func (p *Posterior) warn(ctx context.Context) {
	r := p.result
	if a, ok := p.engine.(interface{ tolerance() float64 }); ok && r.Error > a.tolerance() {
		p.addWarning(Inaccurate, "probabilities may be off by %.2g, and the tolerance is %.2g: raise the budget or the memory limit, or use the engine exact", r.Error, a.tolerance())
	}
	if r.Chains != nil {
		p.warnOfChains()
	}
	if p.Engine() == (Mode{}).String() {
		if r.Modes != nil && r.Modes[0].Level {
			p.addWarning(Boundary, "the maximum is at the edge of a range or on a level ridge, so the standard errors mean little: use proper priors and the engine auto")
		}
	} else if names := append(p.priorBoundCoefficients(ctx), p.priorBoundHypers()...); names != nil {
		p.addWarning(PriorDecides, "the data say little about %s, so the prior decides", list(names))
	}
	p.noteFields()
}

func list(names []string) string {
	const most = 6
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func (p *Posterior) warnOfChains() {
	chains := p.result.Chains
	if count := chains.Divergences(); count > 0 {
		p.addWarning(Divergences, "%d transitions diverged, so part of the posterior may be missed: use the engine %s with a higher target acceptance", count, strings.Replace(p.Engine(), "auto", "exact", 1))
	}
	var (
		analyzer diagnostic.Analyzer
		poor     []string
	)
	for _, s := range slices.Concat(p.hypers, p.coefficients) {
		if s.precision || s.transform != nil && s.free == nil {
			continue
		}
		if m := analyzer.Mix(p.result.Trace(s.value)); m.RHat > 1.01 || !(m.BulkESS >= 100*float64(len(chains.Chains))) {
			poor = append(poor, fmt.Sprintf("%s (R-hat %.3f, ESS %.0f)", s.name, m.RHat, m.BulkESS))
		}
	}
	if poor != nil {
		p.addWarning(PoorMixing, "the chains have not mixed in %s: take more draws", list(poor))
	}
}

// priorBoundHypers lists the hyperparameters over whose upper half, at least, the likelihood is level.
func (p *Posterior) priorBoundHypers() (names []string) {
	for _, h := range p.hypers {
		if h.free == nil {
			continue
		}
		// A level likelihood leaves the quantiles as far apart as the prior has them.
		probabilities := []float64{0.1, 0.5, 0.9}
		if h.transform.Hyper().Domain == prior.Positive {
			probabilities = []float64{0.6, 0.8, 0.97} // a size or shape whose limit is a simpler model
		}
		low, high := math.Inf(1), math.Inf(-1)
		for _, probability := range probabilities {
			free := h.free.Quantile(probability)
			ratio := h.free.LogProb(free) - h.transform.At(free).LogProb
			low, high = min(low, ratio), max(high, ratio)
		}
		if high-low < 0.35 {
			names = append(names, h.name)
		}
	}
	return names
}

// priorBoundCoefficients lists the coefficients that keep much of their prior's spread.
func (p *Posterior) priorBoundCoefficients(ctx context.Context) (names []string) {
	rows, err := p.summary(ctx, nil, p.system.Coefficients())
	if err != nil {
		return nil
	}
	for k, row := range rows[len(p.hypers):] {
		// An intercept's default prior holds at the covariates' means, and is wider where they are zero.
		form := p.model.coefficientPriors[k]
		width := form.sd
		for j, other := range form.others {
			if other != 0 {
				width = math.Hypot(width, other*rows[len(p.hypers)+j].StdDev/0.2)
			}
		}
		if row.StdDev > 0.35*width {
			names = append(names, row.Name)
		}
	}
	return names
}

func (p *Posterior) noteFields() {
	hypers := p.system.Hypers
	medians := make([]float64, 0, hypers.Dim())
	for _, h := range p.hypers {
		if h.free != nil {
			medians = append(medians, h.free.Quantile(0.5))
		}
	}
	working := hypers.Working(medians)
	for b, block := range p.system.Blocks {
		for _, note := range p.model.notes(b, working[hypers.Start[b]:][:len(block.Hypers)]) {
			p.addWarning(FieldNote, "%s", note)
		}
	}
}
