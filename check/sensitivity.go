package check

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/prior"
)

// Reweighted is a posterior under other priors.
type Reweighted struct {
	Parameters []Shift
	// Reliable says that the weights have a ParetoK within diagnostic.ParetoLimit, and leave 200 effective draws.
	// Otherwise the priors are too far from the fit's, and the model must be fitted again.
	Reliable       bool
	ParetoK        float64
	EffectiveDraws float64
}

// Shift tells how other priors move one hyperparameter or coefficient.
type Shift struct {
	Name          string
	Before, After Interval
	// Distance is the largest change in any of its probabilities.
	Distance float64
}

// Interval is a median, with the bounds of the central 95%.
type Interval struct{ Lower, Median, Upper float64 }

// Sensitivity tells what the posterior would be under other priors, by reweighting and without refitting. The priors are keyed by
// parameter, such as "site.sd" or "dose".
func Sensitivity(ctx context.Context, posterior *lgm.Posterior, priors map[string]prior.Prior) (*Reweighted, error) {
	q, weights, err := posterior.Reweight(ctx, priors)
	if err != nil {
		return nil, err
	}
	if math.IsInf(floats.Max(weights), -1) {
		return nil, fault.Input("check: the new priors rule out all of the posterior: fit the model again")
	}
	r := &Reweighted{ParetoK: diagnostic.ParetoSmooth(weights)}
	for i := range weights {
		weights[i] = math.Exp(weights[i])
	}
	r.EffectiveDraws = 1 / floats.Dot(weights, weights)
	// Weights that are nearly equal can have any shape.
	r.Reliable = r.EffectiveDraws >= 200 && (r.ParetoK <= diagnostic.ParetoLimit(len(weights)) || r.EffectiveDraws > 0.9*float64(len(weights)))
	for k, draws := range q.Draws {
		own := append([]float64(nil), weights...)
		stat.SortWeighted(draws, own)
		shift, reached := Shift{Name: q.Names[k], Before: intervalOf(draws, nil), After: intervalOf(draws, own)}, 0.0
		for i, weight := range own {
			reached += weight
			shift.Distance = max(shift.Distance, math.Abs(reached-float64(i+1)/float64(len(own))))
		}
		r.Parameters = append(r.Parameters, shift)
	}
	return r, nil
}

func intervalOf(sorted, weights []float64) Interval {
	at := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, sorted, weights) }
	return Interval{at(0.025), at(0.5), at(0.975)}
}
