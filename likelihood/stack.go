package likelihood

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/latentgo/latent/internal/fault"
)

// Stack joins families row after row, for a joint model in which several kinds of response share latent terms.
// A part's hyperparameters take its name in place of "obs", as in "depth.sd".
type Stack []Part

// Part is one family of a [Stack].
type Part struct {
	Name   string
	Family Family
}

// Span is where a part lies in a compiled Stack.
type Span struct {
	Name                 string
	FirstRow, FirstHyper int
	// Likelihood is the part on its own, with its Unit and its rows counted from 0.
	Likelihood *Likelihood
}

// Compile implements Family.
func (s Stack) Compile() (*Likelihood, error) {
	if len(s) == 0 {
		return nil, fault.Input("the stack has no parts")
	}
	l := &Likelihood{Quadratic: true, LogConcave: true, Spec: &Spec{Name: "stack"}}
	var names []string
	for i, part := range s {
		if part.Name == "" || slices.ContainsFunc(s[:i], func(p Part) bool { return p.Name == part.Name }) {
			return nil, fault.Input("part %d of the stack is called %q: give each part a name of its own", i+1, part.Name)
		}
		inner, err := compileFamily(part.Family)
		if rowErr := (*RowError)(nil); errors.As(err, &rowErr) && rowErr.Part == "" {
			rowErr.Part = part.Name
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("part %q: %w", part.Name, err)
		}
		l.add(part.Name, inner)
		names = append(names, part.Name+": "+inner.Name)
	}
	l.Name = strings.Join(names, "; ")
	parts := spans(l.Parts)
	l.NewEvaluator = func() Evaluator {
		e := &stackEvaluator{spans: parts}
		for _, span := range parts {
			e.parts = append(e.parts, span.Likelihood.NewEvaluator())
		}
		return e
	}
	if !slices.ContainsFunc(parts, func(s Span) bool { return s.Likelihood.NewPredictor == nil }) {
		l.NewPredictor = func() Predictor {
			p := &stackPredictor{spans: parts}
			for _, span := range parts {
				p.parts = append(p.parts, span.Likelihood.NewPredictor())
			}
			return p
		}
	}
	return l, nil
}

func (l *Likelihood) add(name string, part *Likelihood) {
	l.Parts = append(l.Parts, Span{name, len(l.Observed), len(l.Hypers), part})
	l.Observed, l.Guess = append(l.Observed, part.Observed...), append(l.Guess, part.Guess...)
	for _, h := range part.Hypers {
		h.Name = name + "." + strings.TrimPrefix(h.Name, hyperPrefix)
		l.Hypers = append(l.Hypers, h)
	}
	l.Unit = max(l.Unit, part.Unit)
	l.Quadratic, l.LogConcave = l.Quadratic && part.Quadratic, l.LogConcave && part.LogConcave
	if l.Spec == nil || part.Spec == nil {
		l.Spec = nil
		return
	}
	l.Spec.Parts, l.Spec.Labels = append(l.Spec.Parts, *part.Spec), append(l.Spec.Labels, name)
}

type spans []Span

// overlap returns the elements lo to hi of a batch of n rows from first on that lie in the part.
func (s *Span) overlap(first, n int) (lo, hi int) {
	return max(0, s.FirstRow-first), min(n, s.FirstRow+len(s.Likelihood.Observed)-first)
}

func (s *Span) hypers(working []float64) []float64 {
	return working[s.FirstHyper:][:len(s.Likelihood.Hypers)]
}

// locate returns the part that holds a row, and the row's number within it.
func (s spans) locate(row int) (part, within int) {
	for part = len(s) - 1; s[part].FirstRow > row; {
		part--
	}
	return part, row - s[part].FirstRow
}

type stackEvaluator struct {
	spans
	parts []Evaluator
}

func (e *stackEvaluator) SetHypers(working []float64) {
	for i, part := range e.parts {
		part.SetHypers(e.spans[i].hypers(working))
	}
}

func (e *stackEvaluator) Eval(first int, eta []float64, out Batch) {
	for i, span := range e.spans {
		if lo, hi := span.overlap(first, len(eta)); lo < hi {
			e.parts[i].Eval(first+lo-span.FirstRow, eta[lo:hi], out.slice(lo, hi))
		}
	}
}

func (e *stackEvaluator) EvalHyper(k, first int, eta []float64, out Batch) {
	for i, span := range e.spans {
		lo, hi := span.overlap(first, len(eta))
		if lo >= hi {
			continue
		}
		out := out.slice(lo, hi)
		if own := k - span.FirstHyper; own >= 0 && own < len(span.Likelihood.Hypers) {
			e.parts[i].EvalHyper(own, first+lo-span.FirstRow, eta[lo:hi], out)
		} else {
			clear(out.LogProb)
			clear(out.D1)
			clear(out.D2)
		}
	}
}

type stackPredictor struct {
	spans
	parts []Predictor
}

func (p *stackPredictor) SetHypers(working []float64) {
	for i, part := range p.parts {
		part.SetHypers(p.spans[i].hypers(working))
	}
}

func (p *stackPredictor) Mean(first int, eta, dst []float64) {
	for i, span := range p.spans {
		if lo, hi := span.overlap(first, len(eta)); lo < hi {
			p.parts[i].Mean(first+lo-span.FirstRow, eta[lo:hi], dst[lo:hi])
		}
	}
}

func (p *stackPredictor) MeanForm(row int) (MeanForm, float64) {
	part, row := p.locate(row)
	return p.parts[part].MeanForm(row)
}

func (p *stackPredictor) Rand(row int, eta float64, rng *rand.Rand) float64 {
	part, row := p.locate(row)
	return p.parts[part].Rand(row, eta, rng)
}

func (p *stackPredictor) CDF(row int, eta float64) (below, upTo float64) {
	part, row := p.locate(row)
	return p.parts[part].CDF(row, eta)
}
