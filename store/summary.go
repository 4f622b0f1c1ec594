package store

import (
	"encoding/json"
	"math"

	"github.com/latentgo/latent/lgm"
)

// Summary is what the posterior said of itself.
type Summary struct {
	// Text is the posterior's table, with its priors.
	Text     string
	Engine   string
	Warnings []lgm.Warning
	// The next fields are those of the posterior's lgm.Account.
	Method               string
	Steps                []string
	Error, EvidenceError Number
	Sampled              bool
	Divergences          int

	LogEvidence Number
	// Parameters has the hyperparameters, and then the coefficients.
	Parameters []Parameter
}

// Parameter summarises one marginal. Lower and Upper bound its central 95%.
type Parameter struct {
	Name                               string
	Kind                               lgm.Kind
	Mean, StdDev, Lower, Median, Upper Number
}

// Number is a figure that may not exist. One that is not finite is null in JSON, and is NaN once loaded.
type Number float64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON implements json.Unmarshaler.
func (n *Number) UnmarshalJSON(text []byte) error {
	*n = Number(math.NaN())
	return json.Unmarshal(text, (*float64)(n))
}

func summarize(p *lgm.Posterior) (Summary, error) {
	a := p.Account()
	s := Summary{Text: p.String(), Engine: p.Engine(), Warnings: p.Warnings(), Method: a.Method, Steps: a.Steps,
		Error: Number(a.Error), EvidenceError: Number(a.EvidenceError), Sampled: a.Sampled, Divergences: a.Divergences, LogEvidence: Number(p.LogEvidence())}
	for _, kind := range []lgm.Kind{lgm.Hyper, lgm.Fixed} {
		for _, name := range p.Names(kind) {
			m, err := p.Marginal(name)
			if err != nil {
				return s, err
			}
			s.Parameters = append(s.Parameters, Parameter{name, kind, Number(m.Mean()), Number(m.StdDev()),
				Number(m.Quantile(0.025)), Number(m.Quantile(0.5)), Number(m.Quantile(0.975))})
		}
	}
	return s, nil
}
