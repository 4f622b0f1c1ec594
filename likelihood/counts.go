package likelihood

import (
	"math"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// Counts is a family that [ZeroInflated] and [Hurdle] can build on: [Poisson] or [NegativeBinomial].
type Counts interface {
	Family
	counts() []float64
	model(data responses) model
}

func readCounts(f Counts) (responses, error) {
	if f == nil {
		return responses{}, fault.Input("Counts is nil: give a Poisson or a NegativeBinomial")
	}
	return readResponses(f.counts(), count)
}

func compileCounts(f Counts) (*Likelihood, error) {
	data, err := readCounts(f)
	if err != nil {
		return nil, err
	}
	return f.model(data).compile()
}

func (r responses) logCount(row int) float64 { return math.Log(r.y[row] + 0.5) }

// countLaw is the law of a Counts.
type countLaw interface {
	law
	// atLeast returns P(Y ≥ k) for k ≥ 1, precisely when it is small.
	atLeast(k, eta float64) float64
}

func countCDF(l countLaw, y, eta float64) (below, upTo float64) {
	if y > 0 {
		below = 1 - l.atLeast(y, eta)
	}
	return below, 1 - l.atLeast(y+1, eta)
}

// evalCounts calls eval without the interface, through which the caller's scratch space would escape to the heap.
func evalCounts(l countLaw, first int, eta []float64, out Batch) {
	switch l := l.(type) {
	case *poissonLaw:
		l.eval(first, eta, out)
	case *negBinomialLaw:
		l.eval(first, eta, out)
	}
}

// twoPart is what the zero-inflated and the hurdle law share. The zero probability is their last hyperparameter.
type twoPart struct {
	y                []float64
	counts           countLaw
	last             int
	zero, rest       float64 // the zero probability and its complement
	logZero, logRest float64
}

// twoPartModel adds the zero probability to a model of counts.
func twoPartModel(kind string, m model, zero prior.Prior) model {
	m.name, m.spec = kind+"_"+m.spec.Name, Spec{Name: kind, Parts: []Spec{m.spec}}
	m.hypers = append(m.hypers, hyper("zero", prior.Proportion, zero, prior.Beta(1, 1)))
	return m
}

func (l *twoPart) set(working []float64) {
	l.last = len(working) - 1
	l.counts.set(working[:l.last])
	logit := working[l.last]
	l.logZero, l.logRest = -special.Softplus(-logit), -special.Softplus(logit)
	l.zero, l.rest = math.Exp(l.logZero), math.Exp(l.logRest)
}

func (l *twoPart) cache() {
	if counts, ok := l.counts.(cachingLaw); ok {
		counts.cache()
	}
}
