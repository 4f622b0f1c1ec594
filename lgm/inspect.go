package lgm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/likelihood"
)

// PriorInfo is the prior that a fit gave a parameter, defaults filled in.
type PriorInfo struct {
	// Text is the prior as a summary shows it. It is empty for a parameter that has none of its own, such as a latent value.
	Text string
	// Prob is the density of the parameter as it is reported. It is nil for a flat prior, a fixed value,
	// and an intercept whose prior holds at the covariates' means.
	Prob func(x float64) float64
	// IsPrecision marks a hyperparameter that restates a standard deviation.
	IsPrecision bool
}

// Prior returns the prior of a parameter.
func (p *Posterior) Prior(name string) (PriorInfo, error) {
	s, _, err := p.find(name)
	if err != nil {
		return PriorInfo{}, err
	}
	if s != nil && s.transform != nil {
		t := s.transform
		info := PriorInfo{Text: t.Hyper().Prior.String()}
		if s.free != nil && !t.IsFlat() {
			info.Prob = func(x float64) float64 {
				if free := t.Free(x); math.Abs(free) < math.Inf(1) {
					return math.Exp(t.At(free).LogProb) / t.NaturalSlope(free)
				}
				return 0
			}
		}
		return info, nil
	}
	for k, form := range p.model.coefficientPriors {
		if p.system.Label(k) == name {
			info := PriorInfo{Text: form.String()}
			if !slices.ContainsFunc(form.others, func(weight float64) bool { return weight != 0 }) && !math.IsInf(form.sd, 1) {
				info.Prob = distuv.Normal{Mu: form.mean, Sigma: form.sd}.Prob
			}
			return info, nil
		}
	}
	return PriorInfo{IsPrecision: s != nil && s.precision}, nil
}

// TermInfo describes a fitted term.
type TermInfo struct {
	Name string
	// Text is the field as a summary shows it.
	Text string
	// Field has the field's axis, labels, graph or mesh. It must not be changed.
	Field gmrf.Description
	// The term's values are the Len latent parameters from First on, in the order of Names(Latent).
	First, Len int
}

// Terms describes the latent terms, in the order of the model.
func (p *Posterior) Terms() (terms []TermInfo) {
	first := 0
	for _, t := range p.model.coding.terms {
		terms = append(terms, TermInfo{t.Name, t.field.Name, t.field.Describe(), first, t.field.Len()})
		first += t.field.Len()
	}
	return terms
}

// Likelihood returns the compiled likelihood, with the responses. It must not be changed.
func (p *Posterior) Likelihood() *likelihood.Likelihood { return p.model.likelihood }
