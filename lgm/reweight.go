package lgm

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/prior"
)

// Reweight returns joint draws of the estimated hyperparameters and the coefficients, and the logarithms of the importance
// weights that give them the posterior under other priors. The priors are keyed by parameter, such as "site.sd" or "dose".
// A coefficient's need not be normal. Package check summarises the result.
func (p *Posterior) Reweight(ctx context.Context, priors map[string]prior.Prior) (draws *Quantities, logWeights []float64, err error) {
	defer guard(ctx, &err)
	defer fault.Recover(&err)
	if p.Engine() == (Mode{}).String() {
		return nil, nil, fault.Input("the engine mode gives no posterior to reweight: use another")
	}
	var ratios []func(draw []float64) float64
	for _, name := range slices.Sorted(maps.Keys(priors)) {
		ratio, err := p.priorRatio(name, priors[name])
		if err != nil {
			return nil, nil, err
		}
		ratios = append(ratios, ratio)
	}
	predictor, err := p.Predictor(ctx)
	if err != nil {
		return nil, nil, err
	}
	joint, err := p.fit().Parameters(ctx, predictor.field)
	if err != nil {
		return nil, nil, err
	}
	if draws, err = newQuantities(ctx, append(freeNames(p.system), p.Names(Fixed)...), len(joint), p.config.MemoryLimit); err != nil {
		return nil, nil, err
	}
	hypers, logWeights := p.system.Hypers, make([]float64, len(joint))
	for i, draw := range joint {
		for k, place := range hypers.Free {
			draws.Draws[k][i] = hypers.All[place].Hyper().Domain.Natural(draw[place])
		}
		for j, value := range draw[len(hypers.All):] {
			draws.Draws[hypers.Dim()+j][i] = value
		}
		for _, ratio := range ratios {
			logWeights[i] += ratio(draw)
		}
	}
	return draws, logWeights, nil
}

// priorRatio returns the log of a new prior over the fit's, as a function of all working values and then the coefficients.
func (p *Posterior) priorRatio(name string, other prior.Prior) (func(draw []float64) float64, error) {
	hypers, j := p.system.Hypers, slices.Index(p.Names(Fixed), name)
	k := slices.Index(freeNames(p.system), name)
	if j < 0 && k < 0 {
		return nil, fault.Input("%q has no prior to change; these have: %s", name, list(append(freeNames(p.system), p.Names(Fixed)...)))
	}
	hyper := prior.Hyper{Name: name, Domain: prior.Real, Prior: other}
	if k >= 0 {
		hyper.Domain = hypers.All[hypers.Free[k]].Hyper().Domain
	}
	t, err := prior.Bind(hyper)
	if err != nil {
		return nil, err
	}
	if _, fixed := t.Fixed(); fixed {
		return nil, fault.Input("%s: no weights can give a fixed value: fit the model again", name)
	}
	if k < 0 {
		form := p.model.coefficientPriors[j]
		return func(draw []float64) float64 {
			coefficients := draw[len(hypers.All):]
			z := (coefficients[j] + floats.Dot(form.others, coefficients[:len(form.others)]) - form.mean) / form.sd
			return logPriorAt(t, coefficients[j]) + z*z/2
		}, nil
	}
	own := hypers.All[hypers.Free[k]]
	if math.IsInf(logPriorAt(own, t.Natural(t.Quantile(0.01)))+logPriorAt(own, t.Natural(t.Quantile(0.99))), -1) {
		return nil, fault.Input("%s: the prior %v reaches where the fit's does not, so no weights can give it: fit the model again", name, other)
	}
	return func(draw []float64) float64 {
		value := hyper.Domain.Natural(draw[hypers.Free[k]])
		if ratio := logPriorAt(t, value) - logPriorAt(own, value); ratio < math.Inf(1) {
			return ratio
		}
		return math.Inf(-1) // the draw has rounded to an end of its range
	}, nil
}

// logPriorAt returns a prior's log density on the natural scale.
func logPriorAt(t *prior.Transform, natural float64) float64 {
	free := t.Free(natural)
	if math.IsInf(free, 0) {
		return math.Inf(-1)
	}
	return t.At(free).LogProb - math.Log(t.NaturalSlope(free))
}
