package check

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/lgm"
)

// Difference is a model's ELPD less that of the best, with the standard error of that difference.
type Difference struct {
	ELPD, StdErr float64
}

// Compare returns each score's difference from the best. The scores must be of the same responses, on the same scale, and of one kind.
// Since the rows are paired, a difference is known far better than either score.
func Compare(scores ...Score) ([]Difference, error) {
	if err := checkScores(scores); err != nil {
		return nil, err
	}
	best := slices.MaxFunc(scores, func(a, b Score) int { return int(math.Copysign(1, a.ELPD-b.ELPD)) })
	differences, room := make([]Difference, len(scores)), make([]float64, len(best.Pointwise))
	for k, s := range scores {
		d := &differences[k]
		d.ELPD, d.StdErr = total(byGroup(floats.SubTo(room, s.Pointwise, best.Pointwise), best.groups))
	}
	return differences, nil
}

func checkScores(scores []Score) error {
	if len(scores) == 0 {
		return fault.Input("check: there are no scores to compare")
	}
	for k, s := range scores {
		sameRows := slices.EqualFunc(s.Pointwise, scores[0].Pointwise, func(a, b float64) bool { return math.IsNaN(a) == math.IsNaN(b) })
		if !sameRows || !slices.Equal(s.groups, scores[0].groups) {
			return fault.Input("check: models 1 and %d were scored on different rows or groups: fit both to the same responses", k+1)
		}
		if row := slices.IndexFunc(s.Pointwise, func(x float64) bool { return math.IsInf(x, 0) }); row >= 0 {
			return fault.Input("check: model %d cannot predict row %d from the others: give its coefficients proper priors", k+1, row+1)
		}
	}
	return nil
}

// StackingWeights returns the weights with which a mixture of the models has the best score (Yao, Vehtari, Simpson and Gelman, 2018).
// Unlike weights by evidence, they do not take one of the models to be true.
func StackingWeights(scores ...Score) ([]float64, error) {
	if err := checkScores(scores); err != nil {
		return nil, err
	}
	var densities [][]float64 // of each row, relative to its best
	for row, first := range scores[0].Pointwise {
		if math.IsNaN(first) {
			continue
		}
		own := make([]float64, len(scores))
		for k, s := range scores {
			own[k] = s.Pointwise[row]
		}
		peak := floats.Max(own)
		for k := range own {
			own[k] = math.Exp(own[k]-peak) + 1e-300
		}
		densities = append(densities, own)
	}
	return bestMixture(densities, len(scores)), nil
}

// bestMixture maximises Σ log(densities·weights), which is concave. Each step moves weight from the model with the least
// gradient to that with the greatest, and the gap between those two bounds what is left to gain.
func bestMixture(densities [][]float64, models int) []float64 {
	weights, gradient, mixed := slices.Repeat([]float64{1 / float64(models)}, models), make([]float64, models), make([]float64, len(densities))
	for range 100 * models {
		clear(gradient)
		for i, own := range densities {
			mixed[i] = floats.Dot(own, weights)
			floats.AddScaled(gradient, 1/mixed[i], own)
		}
		to, from := floats.MaxIdx(gradient), floats.MaxIdx(weights)
		for k, slope := range gradient {
			if weights[k] > 0 && slope < gradient[from] {
				from = k
			}
		}
		if gradient[to]-gradient[from] < 1e-5 {
			break
		}
		rising := func(step float64) bool {
			slope := 0.0
			for i, own := range densities {
				slope += (own[to] - own[from]) / max(mixed[i]+step*(own[to]-own[from]), 1e-300)
			}
			return slope > 0
		}
		lo, hi := 0.0, weights[from]
		if rising(hi) {
			lo = hi
		}
		for hi-lo > 1e-3*hi && hi > 1e-12 {
			if mid := (lo + hi) / 2; rising(mid) {
				lo = mid
			} else {
				hi = mid
			}
		}
		weights[to], weights[from] = weights[to]+lo, weights[from]-lo
	}
	return weights
}

// EvidenceWeights returns the posterior probability of each model, if all were equally likely before. They must be fitted to the same
// responses. It refuses a fit that has no evidence: one with a flat prior, or from the engine NUTS.
func EvidenceWeights(posteriors ...*lgm.Posterior) ([]float64, error) {
	if len(posteriors) == 0 {
		return nil, fault.Input("check: there are no models to weigh")
	}
	weights := make([]float64, len(posteriors))
	for k, p := range posteriors {
		if weights[k] = p.LogEvidence(); math.IsNaN(weights[k]) {
			return nil, fault.Input("check: model %d has no evidence, because a prior is flat (as the trend of an rw2 is) or the engine is nuts: compare by LOO", k+1)
		}
	}
	sum := floats.LogSumExp(weights)
	for k := range weights {
		weights[k] = math.Exp(weights[k] - sum)
	}
	return weights, nil
}

// Average mixes the models' draws of the same quantities: each joint draw comes from one model, as often as its weight asks.
// The result has as many draws as the shortest.
func Average(weights []float64, models ...*lgm.Quantities) (*lgm.Quantities, error) {
	if len(models) == 0 || len(weights) != len(models) || !(floats.Min(weights) >= 0 && kernel.Sum(weights) > 0) {
		return nil, fault.Input("check: %d models need as many weights, none negative and not all zero, and have %v", len(models), weights)
	}
	count := math.MaxInt
	for k, m := range models {
		if m == nil || len(m.Names) == 0 || !slices.Equal(m.Names, models[0].Names) || len(m.Draws) != len(m.Names) {
			return nil, fault.Input("check: model %d does not have draws of the first one's quantities", k+1)
		}
		for _, draws := range m.Draws {
			count = min(count, len(draws))
		}
	}
	ends := floats.CumSum(make([]float64, len(weights)), weights)
	mixed := &lgm.Quantities{Names: slices.Clone(models[0].Names), Draws: make([][]float64, len(models[0].Names))}
	for i, rank := range rand.New(rand.NewPCG(1, 2)).Perm(count) {
		model, _ := slices.BinarySearch(ends, (float64(rank)+0.5)/float64(count)*ends[len(ends)-1])
		for k := range mixed.Draws {
			mixed.Draws[k] = append(mixed.Draws[k], models[model].Draws[k][i])
		}
	}
	return mixed, nil
}
