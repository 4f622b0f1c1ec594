package formula

import (
	"errors"
	"math"
	"slices"

	"github.com/latentgo/latent/formula/internal/syntax"
	"github.com/latentgo/latent/internal/suggest"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/table"
)

// family is a row of the table of families.
type family struct {
	name string
	link string // the one link that it has, or empty if link= chooses
	make func(r *responses) likelihood.Family
}

func families() []family {
	type f = likelihood.Family
	return []family{
		{"gaussian", "identity", func(r *responses) f {
			return likelihood.Gaussian{Y: r.y, SD: r.scalePrior(""), KnownSD: r.companion("KnownSD", r.named("known_sd"))}
		}},
		{"student_t", "identity", func(r *responses) f {
			return likelihood.StudentT{Y: r.y, Scale: r.priorOf("scale"), DF: r.priorOf("df")}
		}},
		{"poisson", "log", func(r *responses) f { return r.poisson() }},
		{"negbinomial", "log", func(r *responses) f { return r.negativeBinomial() }},
		{"zero_inflated_poisson", "log", func(r *responses) f { return r.inflated(r.poisson()) }},
		{"zero_inflated_negbinomial", "log", func(r *responses) f { return r.inflated(r.negativeBinomial()) }},
		{"hurdle_poisson", "log", func(r *responses) f { return r.hurdle(r.poisson()) }},
		{"hurdle_negbinomial", "log", func(r *responses) f { return r.hurdle(r.negativeBinomial()) }},
		{"bernoulli", "", func(r *responses) f { return likelihood.Bernoulli{Y: r.y, Link: r.link()} }},
		{"binomial", "", (*responses).binomial},
		{"betabinomial", "logit", func(r *responses) f {
			return likelihood.BetaBinomial{Y: r.y, Trials: r.trials(), Phi: r.priorOf("phi")}
		}},
		{"beta", "logit", func(r *responses) f { return likelihood.Beta{Y: r.y, Phi: r.priorOf("phi")} }},
		{"gamma", "log", func(r *responses) f { return likelihood.Gamma{Y: r.y, Shape: r.priorOf("shape")} }},
		{"lognormal", "identity", func(r *responses) f { return likelihood.LogNormal{Y: r.y, SD: r.scalePrior("")} }},
		{"tweedie", "log", func(r *responses) f {
			return likelihood.Tweedie{Y: r.y, Dispersion: r.priorOf("dispersion"), Power: r.priorOf("power")}
		}},
		{"weibull", "log", func(r *responses) f {
			return likelihood.Weibull{Y: r.y, Event: r.companion("Event", r.named("event")), Shape: r.priorOf("shape")}
		}},
		{"stochvol", "log", func(r *responses) f { return likelihood.StochasticVolatility{Y: r.y} }},
	}
}

// responses is the call of a family, with the left side of the formula.
type responses struct {
	*call
	y       []float64
	total   []float64        // of cbind(successes, failures), until a family takes it
	sources map[string]*node // the expression behind each input of the family
}

func (r *responses) poisson() likelihood.Counts { return likelihood.Poisson{Y: r.y} }

func (r *responses) negativeBinomial() likelihood.Counts {
	return likelihood.NegativeBinomial{Y: r.y, Size: r.priorOf("size")}
}

func (r *responses) inflated(counts likelihood.Counts) likelihood.Family {
	return likelihood.ZeroInflated{Counts: counts, Zero: r.priorOf("zero")}
}

func (r *responses) hurdle(counts likelihood.Counts) likelihood.Family {
	return likelihood.Hurdle{Counts: counts, Zero: r.priorOf("zero")}
}

// binomial takes responses of 0 and 1 without trials=, as R does.
func (r *responses) binomial() likelihood.Family {
	if r.named("trials") == nil && r.total == nil && !slices.ContainsFunc(r.y, func(y float64) bool { return y > 1 }) {
		return likelihood.Bernoulli{Y: r.y, Link: r.link()}
	}
	return likelihood.Binomial{Y: r.y, Trials: r.trials(), Link: r.link()}
}

func (r *responses) link() likelihood.Link {
	links := []likelihood.Link{likelihood.Logit, likelihood.Probit, likelihood.CLogLog}
	return links[max(0, r.choice(r.named("link"), "logit", "probit", "cloglog"))]
}

func (r *responses) trials() (trials []float64) {
	if r.total != nil && r.named("trials") == nil {
		trials, r.total = r.total, nil
		return trials
	}
	return r.companion("Trials", r.required("trials", "n"))
}

// companion evaluates the response, or a column that goes with it. Its values may be missing, and new rows may lack it.
func (r *responses) companion(input string, arg *node) []float64 {
	if arg == nil || r.err != nil {
		return nil
	}
	if r.sources[input] = arg; !r.learning && !r.hasColumns(arg) {
		return slices.Repeat([]float64{math.NaN()}, r.data.Len())
	}
	r.mayBeMissing = true
	defer func() { r.mayBeMissing = false }()
	v := r.value(arg)
	if r.err != nil {
		return nil
	}
	numbers, err := r.sparseNumbers(v)
	if err != nil && v.Kind() == table.Text {
		err = arg.Errorf("%s holds labels, and numbers are needed: for a binary outcome write I(%s == %.40q)", arg, arg, v.Label(0))
	}
	r.fail(arg, err)
	return numbers
}

func (b *builder) hasColumns(n *node) bool {
	if _, constant := truthOf(n); n.Kind == syntax.Name && !constant && n.Text != "pi" {
		return b.data.Has(n.Text)
	}
	return !slices.ContainsFunc(n.Args, func(arg *node) bool { return !b.hasColumns(arg) })
}

func (r *responses) read(response *node) {
	if response.Kind != syntax.Call || response.Text != "cbind" {
		r.y = r.companion("Y", response)
		return
	}
	pair := r.newCall(response)
	successes, failures := pair.column("successes, failures"), pair.column("successes, failures")
	r.fail(response, pair.finish())
	r.y, r.total = r.companion("Y", successes), r.companion("Trials", failures)
	for i := range r.total {
		r.total[i] += r.y[i]
	}
	r.sources["Trials"] = response
}

func findFamily(n *node) (family, error) {
	var names []string
	for _, f := range families() {
		if names = append(names, f.name); f.name == n.Text && (n.Kind == syntax.Name || n.Kind == syntax.Call) {
			return f, nil
		}
	}
	meant := n.Text
	switch n.Text { // as R-INLA, glmmTMB and brms spell them
	case "nbinomial", "nbinom2", "nb", "negative_binomial":
		meant = "negbinomial"
	case "normal":
		meant = "gaussian"
	case "t", "T", "student", "t_family":
		meant = "student_t"
	}
	return family{}, n.Head().Errorf("there is no family %q: %s", n.Text, suggest.Mend(meant, "families", names))
}

// likelihood builds the family that n names, for the given response.
func (b *builder) likelihood(n, response *node) (likelihood.Family, error) {
	row, err := findFamily(n)
	if err != nil {
		return nil, err
	}
	r := &responses{call: b.newCall(n), sources: map[string]*node{}}
	r.read(response)
	made := row.make(r)
	if row.link != "" {
		r.choice(r.named("link"), row.link)
	}
	if weights := r.named("weights"); weights != nil && (b.learning || b.hasColumns(weights)) {
		made = likelihood.Weighted{Family: made, Weights: r.companion("Weights", weights)}
	}
	if r.total != nil {
		r.failf(response, "cbind(successes, failures) goes with the family binomial or betabinomial, without trials=")
	}
	if err := r.finish(); err != nil {
		return nil, err
	}
	compiled, err := made.Compile()
	if bad := (*likelihood.RowError)(nil); errors.As(err, &bad) && r.sources[bad.Input] != nil {
		n = r.sources[bad.Input]
		bad.Column, bad.Row = n.String(), b.data.Row(bad.Row-1)
	}
	if err != nil {
		return nil, n.Blame(err)
	}
	if b.observed = compiled.Observed; b.learning && !slices.Contains(b.observed, true) {
		b.warn("no row has a response, so the fit gives the priors")
	}
	return made, nil
}
