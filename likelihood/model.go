package likelihood

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// block is the most rows that a law is given at once, so that its scratch space fits on the stack.
const block = 128

type scratch = [block]float64

// law is the arithmetic of one built-in family. It sees a harmless response in place of a missing one.
type law interface {
	// set takes the hyperparameters on their working scales.
	set(working []float64)
	// eval is Evaluator.Eval for at most a block of rows. out.LogProb is there, and the slices are as long as eta.
	eval(first int, eta []float64, out Batch)
	meanForm() (form MeanForm, factor float64)
	rand(row int, eta float64, rng *rand.Rand) float64
	cdf(row int, eta float64) (below, upTo float64)
}

// A law has these methods where it needs them.
type (
	hyperLaw interface {
		evalHyper(k, first int, eta []float64, out Batch)
	}
	// cachingLaw has constants for its rows, which eval needs and prediction does not.
	cachingLaw interface{ cache() }
	// curvedLaw has a mean of the form MeanOther, and turns linear predictors into means.
	curvedLaw interface{ toMean(eta []float64) }
)

// model is a built-in family whose data have been checked.
type model struct {
	name string
	spec Spec
	responses
	hypers                []prior.Hyper
	guess                 func(row int) float64 // called for rows with a response
	unit                  float64               // zero means 1
	levelSpread           float64
	quadratic, logConcave bool
	newLaw                func() law
}

func (m model) compile() (*Likelihood, error) {
	for _, h := range m.hypers {
		if _, err := prior.Bind(h); err != nil {
			return nil, err
		}
	}
	return &Likelihood{
		Name:         cmp.Or(m.name, m.spec.Name),
		Observed:     m.observed,
		Responses:    m.given,
		Hypers:       m.hypers,
		Guess:        m.guesses(),
		Unit:         cmp.Or(m.unit, 1),
		Quadratic:    m.quadratic,
		LogConcave:   m.logConcave,
		NewEvaluator: func() Evaluator { return &evaluator{m.instance(), m.missing} },
		NewPredictor: func() Predictor { return &predictor{m.instance(), m.observed} },
		Spec:         &m.spec,
		levelSpread:  m.levelSpread,
	}, nil
}

// guesses gives the rows without a response the average of the others' guesses.
func (m model) guesses() []float64 {
	guesses, sum := make([]float64, len(m.y)), 0.0
	for row, observed := range m.observed {
		if observed {
			guesses[row] = m.guess(row)
			sum += guesses[row]
		}
	}
	for _, row := range m.missing {
		guesses[row] = sum / float64(max(1, len(m.y)-len(m.missing)))
	}
	return guesses
}

// hyper declares a hyperparameter, with the default where the user gave no prior.
func hyper(name string, domain prior.Domain, given, fallback prior.Prior) prior.Hyper {
	if given == nil {
		given = fallback
	}
	return prior.Hyper{Name: hyperPrefix + name, Domain: domain, Prior: given}
}

const hyperPrefix = "obs."

type instance struct {
	law     law
	working []float64
}

func (m model) instance() instance { return instance{m.newLaw(), make([]float64, len(m.hypers))} }

// SetHypers keeps the working values where their exponentials can still be squared.
func (i *instance) SetHypers(working []float64) {
	for k := range i.working {
		i.working[k] = special.Clamp(working[k], 150)
	}
	i.law.set(i.working)
}

type evaluator struct {
	instance
	missing []int
}

func (e *evaluator) SetHypers(working []float64) {
	e.instance.SetHypers(working)
	if law, ok := e.law.(cachingLaw); ok {
		law.cache()
	}
}

func (e *evaluator) Eval(first int, eta []float64, out Batch) {
	if out.LogProb == nil {
		return
	}
	for lo := 0; lo < len(eta); lo += block {
		hi := min(lo+block, len(eta))
		e.law.eval(first+lo, eta[lo:hi], out.slice(lo, hi))
	}
	out.zero(e.missing, first, len(eta))
}

func (e *evaluator) EvalHyper(k, first int, eta []float64, out Batch) {
	if out.LogProb == nil {
		return
	}
	for lo := 0; lo < len(eta); lo += block {
		hi := min(lo+block, len(eta))
		e.law.(hyperLaw).evalHyper(k, first+lo, eta[lo:hi], out.slice(lo, hi))
	}
	out.zero(e.missing, first, len(eta))
}

type predictor struct {
	instance
	observed []bool
}

func (p *predictor) Mean(_ int, eta, dst []float64) {
	dst = dst[:copy(dst, eta)]
	form, factor := p.law.meanForm()
	switch form {
	case MeanOther:
		p.law.(curvedLaw).toMean(dst)
		return
	case MeanExp:
		kernel.Exp(dst, dst)
	}
	if factor != 1 {
		for i := range dst {
			dst[i] *= factor
		}
	}
}

func (p *predictor) MeanForm(int) (MeanForm, float64) { return p.law.meanForm() }

func (p *predictor) Rand(row int, eta float64, rng *rand.Rand) float64 {
	if math.IsNaN(eta) {
		return eta
	}
	return p.law.rand(row, eta, rng)
}

func (p *predictor) CDF(row int, eta float64) (below, upTo float64) {
	if !p.observed[row] || math.IsNaN(eta) {
		return math.NaN(), math.NaN()
	}
	return p.law.cdf(row, eta)
}
