package lgm

import (
	"math"
	"slices"
	"sync"

	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/predict"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/marginal"
	"github.com/latentgo/latent/mcmc"
)

// Posterior is the result of Fit, whichever engine ran. It is safe for concurrent use.
type Posterior struct {
	engine Engine
	config engine.Config
	model  *compiled
	system *system.System
	result *engine.Result

	hypers       []scalar
	coefficients []scalar // only where the engine gave them with the hyperparameters
	warnings     []Warning

	indexed sync.Once
	values  map[string]int

	predictor predict.Lazy[*Predictor]
}

// Kind says what a parameter is.
type Kind int

const (
	Hyper  Kind = iota // a hyperparameter of a field or of the likelihood
	Fixed              // a coefficient
	Latent             // a value of a term
)

// String returns the kind's name in lower case.
func (k Kind) String() string {
	if k < Hyper || k > Latent {
		return "unknown kind"
	}
	return [...]string{"hyper", "fixed", "latent"}[k]
}

// Account says how a posterior was computed, and how far it can be trusted.
type Account struct {
	// Method names what gave the result, such as "expectation propagation, adaptive design".
	Method string
	// Steps tell in order what ran, and why.
	Steps []string
	// Error estimates the largest error in a probability of a hyperparameter or a coefficient, or two thirds of that of a
	// latent value. EvidenceError estimates that of LogEvidence. Both are NaN for an engine that does not check itself.
	Error, EvidenceError float64
	// Sampled says that the result consists of draws. Divergences counts those that diverged.
	Sampled     bool
	Divergences int
}

// Engine returns the name of the engine that was asked for.
func (p *Posterior) Engine() string { return p.engine.String() }

// Account returns how the posterior was computed.
func (p *Posterior) Account() Account {
	r := p.result
	a := Account{Method: r.Method, Steps: slices.Clone(r.Steps), Error: r.Error, EvidenceError: r.EvidenceError, Sampled: r.Chains != nil}
	if a.Sampled {
		a.Divergences = r.Chains.Divergences()
	}
	if math.IsNaN(p.LogEvidence()) {
		a.EvidenceError = math.NaN()
	}
	return a
}

// LogEvidence returns the logarithm of the data's marginal likelihood. It is NaN under NUTS, and where a flat prior leaves
// it undefined. A result that was sampled has that of the approximation which guided the sampler.
func (p *Posterior) LogEvidence() float64 {
	for _, t := range p.system.Hypers.All {
		if t.IsFlat() {
			return math.NaN()
		}
	}
	if p.system.HasFlat {
		return math.NaN()
	}
	return p.result.LogEvidence
}

// Names lists the parameters of a kind, in the order of the summary.
func (p *Posterior) Names(kind Kind) (names []string) {
	if kind == Hyper {
		for _, h := range p.hypers {
			names = append(names, h.name)
		}
		return names
	}
	for value := range p.system.Values() {
		if p.kindOf(value) == kind {
			names = append(names, p.system.Label(value))
		}
	}
	return names
}

func (p *Posterior) kindOf(value int) Kind {
	if value < p.system.Coefficients() {
		return Fixed
	}
	return Latent
}

// find returns the scalar of that name or else, with a nil scalar, the place among the system's values.
func (p *Posterior) find(name string) (*scalar, int, error) {
	for _, list := range [][]scalar{p.hypers, p.coefficients} {
		if k := slices.IndexFunc(list, func(s scalar) bool { return s.name == name }); k >= 0 {
			return &list[k], 0, nil
		}
	}
	for value := range p.system.Coefficients() {
		if p.system.Label(value) == name {
			return nil, value, nil
		}
	}
	p.indexed.Do(func() {
		p.values = make(map[string]int, p.system.Values())
		for value := range p.system.Values() {
			p.values[p.system.Label(value)] = value
		}
	})
	value, ok := p.values[name]
	if !ok {
		known := append(p.Names(Hyper), p.Names(Fixed)...)
		for _, first := range p.system.ValueStart[min(p.system.Coefficients(), 1):len(p.system.Blocks)] {
			known = append(known, p.system.Label(first))
		}
		return nil, 0, fault.Input("lgm: no parameter is called %q; some names are %q", name, known[:min(len(known), 20)])
	}
	return nil, value, nil
}

// Marginal returns the posterior of a hyperparameter, a coefficient or a latent value.
func (p *Posterior) Marginal(name string) (marginal.Marginal, error) {
	s, value, err := p.find(name)
	switch {
	case err != nil:
		return nil, err
	case s != nil:
		return s.marginal, nil
	case p.result.Draws != nil:
		return marginal.NewEmpirical(slices.Concat(p.result.Draws.Trace(p.system, value, nil)...))
	}
	return marginal.NewMixture(p.result.Mixture(nil, value))
}

// Draws returns the draws of a parameter, chain by chain, or nil if it was not sampled. NUTS samples the hyperparameters,
// and Exact everything. Of a large latent field it keeps only every so many draws.
func (p *Posterior) Draws(name string) ([][]float64, error) {
	s, value, err := p.find(name)
	switch {
	case err != nil:
		return nil, err
	case s != nil && p.result.Chains != nil:
		return p.result.Trace(s.value), nil
	case s == nil && p.result.Draws != nil:
		return p.result.Draws.Trace(p.system, value, nil), nil
	}
	return nil, nil
}

// Transitions describes the step behind each draw, chain by chain. It is nil if nothing was sampled. A divergence is placed
// on the hyperparameters' free scales; the draw of the same step shows it on their own.
func (p *Posterior) Transitions() (chains [][]mcmc.Transition) {
	if p.result.Chains != nil {
		for _, chain := range p.result.Chains.Chains {
			chains = append(chains, slices.Clone(chain.Transitions))
		}
	}
	return chains
}

// DesignPoints returns a hyperparameter's value at each point of the design, and the points' weights. Both are nil if the
// hyperparameters were not integrated on a design.
func (p *Posterior) DesignPoints(name string) (values, weights []float64, err error) {
	s, _, err := p.find(name)
	if err != nil || s == nil || p.result.Integral == nil {
		return nil, nil, err
	}
	for _, point := range p.result.Integral.Points {
		values, weights = append(values, s.value(point.X)), append(weights, point.Weight)
	}
	return values, weights, nil
}
