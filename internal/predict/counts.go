package predict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/marginal"
)

// tally is the law of a new count, from the probability of each value. For small counts that is exact, and quicker than draws.
type tally struct {
	reader     *reader
	evaluators []likelihood.Evaluator // of each component, on rows whose responses are 0, 1, 2 …
	values     int
	masses     []float64
	eta, terms [tallyRun]float64
}

// The values that are tallied at a time, and in all.
const tallyRun, mostTallied = 16, 256

// newTally returns nil unless the family is one of counts that needs nothing of a row but its linear predictor.
func (r *reader) newTally() *tally {
	spec, t := r.Likelihood.Spec, &tally{reader: r, values: mostTallied}
	if spec == nil || !slices.Contains([]string{"poisson", "negbinomial", "zero_inflated", "hurdle", "bernoulli"}, spec.Name) {
		return nil
	}
	if spec.Name == "bernoulli" {
		t.values = 2
	}
	family, err := spec.Family(likelihood.Columns{Y: floats.Span(make([]float64, t.values), 0, float64(t.values-1))})
	if err != nil {
		return nil
	}
	l, err := family.Compile()
	if err != nil {
		return nil
	}
	for _, c := range r.Field.Components {
		t.evaluators = append(t.evaluators, l.NewEvaluator())
		t.evaluators[len(t.evaluators)-1].SetHypers(r.ofLikelihood(c.Working))
	}
	return t
}

// count sets the masses of the reader's row. It reports false if they reach too far, or are too sharp for the quadrature.
func (t *tally) count() bool {
	const budget, neglected = 50_000, 1e-7 // evaluations that cost as much as the draws, and mass
	r := t.reader
	_, _, widest := r.extent()
	mean, sd := r.responseMoments(nil)
	// A Poisson probability is a peak in the linear predictor, of the width 1/√mean.
	sharpness := widest * math.Sqrt(mean+3*sd)
	if !(sharpness < 3 && mean+6*sd < mostTallied) {
		return false
	}
	nodes, weights := r.rule(max(widest, 0.8*sharpness), r.components[0].Skewness)
	run, total := min(tallyRun, t.values), 0.0
	eta, terms := t.eta[:run], t.terms[:run]
	for t.masses = t.masses[:0]; total < 1-neglected; {
		first := len(t.masses)
		if first == t.values || first*len(nodes)*len(r.components) > budget {
			return false
		}
		t.masses = append(t.masses, make([]float64, run)...)
		for k, c := range r.components {
			for i, z := range nodes {
				for j := range eta {
					eta[j] = c.Mean + c.StdDev*z
				}
				t.evaluators[k].Eval(first, eta, likelihood.Batch{LogProb: terms})
				kernel.Exp(terms, terms)
				kernel.Axpy(c.Weight*weights[i], terms, t.masses[first:])
			}
		}
		total += kernel.Sum(t.masses[first:])
	}
	return !math.IsNaN(total)
}

func (t *tally) summarize(quantiles []float64) (mean, sd float64) {
	for y, mass := range t.masses {
		mean += mass * float64(y)
	}
	for y, mass := range t.masses {
		sd += mass * (float64(y) - mean) * (float64(y) - mean)
	}
	for k, p := range t.reader.probabilities {
		y := 0
		for reached := t.masses[0]; reached < p && y+1 < len(t.masses); reached += t.masses[y] {
			y++
		}
		quantiles[k] = float64(y)
	}
	return mean, math.Sqrt(max(sd, 0))
}

func (t *tally) above(threshold float64) float64 {
	first := int(min(max(math.Floor(threshold)+1, 0), float64(len(t.masses))))
	return min(max(kernel.Sum(t.masses[first:]), 0), 1)
}

func (t *tally) marginal() (marginal.Marginal, error) {
	draws, err := t.reader.simulate()
	if err != nil {
		return nil, err
	}
	return draws.marginal()
}
