package predict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/internal/system"
)

// thin returns a few of the components, the most central first, with new weights. They give nearly the same answer
// as all of them to a number of probes: probabilities and moments of latent values, and of what a hyperparameter scales.
func (f Fit) thin(all []engine.Component) []engine.Component {
	const few, most, tolerance = 5, 64, 0.001
	p := probes{weights: make([]float64, len(all)), gaps: make([][]float64, len(all))}
	for k := range all {
		p.weights[k] = all[k].Weight
	}
	floats.Scale(1/kernel.Sum(p.weights), p.weights)
	if p.addHypers(f.System, all); all[0].Mean != nil {
		p.addValues(f.System, all)
	}
	distances := make([]float64, len(all))
	for k, gaps := range p.gaps {
		distances[k] = floats.Dot(gaps, gaps)
	}
	chosen, weights := make([]int, len(all)), p.weights
	for k := range chosen {
		chosen[k] = k
	}
	if len(all) > few {
		chosen, weights = nearestMixture(p.gaps, floats.MinIdx(distances), most, tolerance)
	}
	kept, central := make([]engine.Component, len(chosen)), 0
	for i, k := range chosen {
		kept[i] = all[k]
		if kept[i].Weight = weights[i]; distances[k] < distances[chosen[central]] {
			central = i
		}
	}
	kept[0], kept[central] = kept[central], kept[0]
	return kept
}

// probes holds how far each component's answers are from those of the mixture, on the scale of a probability.
type probes struct {
	weights []float64
	gaps    [][]float64
}

func (p *probes) mean(answer func(k int) float64) (mean float64) {
	for k, weight := range p.weights {
		mean += weight * answer(k)
	}
	return mean
}

func (p *probes) add(answer func(k int) float64) {
	last, mean := len(p.gaps[0]), 0.0
	for k, weight := range p.weights {
		p.gaps[k] = append(p.gaps[k], answer(k))
		mean += weight * p.gaps[k][last]
	}
	for k := range p.gaps {
		if p.gaps[k][last] -= mean; !(math.Abs(mean) < math.Inf(1)) {
			p.gaps[k][last] = 0
		}
	}
}

// addNormal probes a mixture of normal distributions.
func (p *probes) addNormal(mean, sd func(k int) float64, thresholds ...float64) {
	center := p.mean(mean)
	square := func(k int) float64 { return sd(k)*sd(k) + (mean(k)-center)*(mean(k)-center) }
	spread := math.Sqrt(p.mean(square))
	p.add(func(k int) float64 { return 0.2 * (mean(k) - center) / spread })
	p.add(func(k int) float64 { return 0.1 * square(k) / (spread * spread) })
	for _, z := range thresholds {
		p.add(func(k int) float64 { return special.NormalCDF((center + z*spread - mean(k)) / sd(k)) })
	}
}

// addHypers probes each hyperparameter as the scale of a new value. Where it can move a prediction in a way that the fitted values
// do not show, its own spread must be kept too, however small that is.
func (p *probes) addHypers(s *system.System, all []engine.Component) {
	const mostPaired = 6
	hypers, working := s.Hypers, make([][]float64, len(all))
	for k := range working {
		working[k] = hypers.Working(all[k].Free)
	}
	zero := func(int) float64 { return 0 }
	hidden := all[0].Mean == nil || s.HasMultipliers()
	for i, h := range hypers.Free {
		if hidden || h >= hypers.Start[len(s.Blocks)] && !isPlainGaussian(s.Likelihood) {
			p.addNormal(func(k int) float64 { return working[k][h] }, zero)
		}
		p.addNormal(zero, func(k int) float64 { return math.Exp(working[k][h] - working[0][h]) }, 0.3, 1, 2.5)
		for _, other := range hypers.Free[:i] {
			if hypers.Dim() <= mostPaired {
				p.addNormal(zero, func(k int) float64 {
					return math.Exp((working[k][h] + working[k][other] - working[0][h] - working[0][other]) / 2)
				}, 1)
			}
		}
	}
}

func (p *probes) addValues(s *system.System, all []engine.Component) {
	for b := range s.Blocks {
		first, size := s.ValueStart[b], s.ValueStart[b+1]-s.ValueStart[b]
		count := min(size, max(24/len(s.Blocks), 3))
		for i := range count {
			value := first + i*(size-1)/max(count-1, 1)
			p.addNormal(func(k int) float64 { return all[k].Mean[value] }, func(k int) float64 { return all[k].StdDev[value] }, -1.5, 0.3, 1.8)
		}
	}
}

// nearestMixture returns at most that many of the points, and weights with which their mean is within the tolerance of zero
// in every coordinate. It is Wolfe's method for the point of least norm in a polytope, stopped early.
func nearestMixture(points [][]float64, start, most int, tolerance float64) (chosen []int, weights []float64) {
	chosen, weights = []int{start}, []float64{1}
	mean, along := slices.Clone(points[start]), make([]float64, len(points))
	for round := 0; round < 4*most && len(chosen) < most && floats.Norm(mean, math.Inf(1)) > tolerance; round++ {
		square := floats.Dot(mean, mean)
		for k, point := range points {
			// The gain of a step towards the point, which spares the far tails until they are needed.
			along[k] = (square - floats.Dot(point, mean)) / (floats.Distance(point, mean, 2) + 1e-12)
		}
		next := floats.MaxIdx(along)
		if slices.Contains(chosen, next) {
			break
		}
		chosen, weights = settle(points, append(chosen, next), append(weights, 0))
		clear(mean)
		for i, k := range chosen {
			floats.AddScaled(mean, weights[i], points[k])
		}
	}
	return chosen, weights
}

// settle moves the weights to those of least norm, and drops each point whose weight reaches zero on the way.
func settle(points [][]float64, chosen []int, weights []float64) ([]int, []float64) {
	for {
		n := len(chosen)
		gram, best := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
		for i, k := range chosen {
			for j := i; j < n; j++ {
				gram.SetSym(i, j, 1e-3+floats.Dot(points[k], points[chosen[j]]))
			}
			gram.SetSym(i, i, gram.At(i, i)*(1+1e-10))
		}
		var factor mat.Cholesky
		target, share, blocked := weights, 1.0, -1
		if factor.Factorize(gram) && factor.SolveVecTo(best, mat.NewVecDense(n, slices.Repeat([]float64{1}, n))) == nil {
			target = best.RawVector().Data
			floats.Scale(1/kernel.Sum(target), target)
		}
		for i, weight := range target {
			if reach := weights[i] / (weights[i] - weight + 1e-300); weight <= 0 && reach <= share {
				share, blocked = reach, i
			}
		}
		for i := range weights {
			weights[i] += share * (target[i] - weights[i])
		}
		if blocked < 0 {
			return chosen, weights
		}
		chosen, weights = slices.Delete(chosen, blocked, blocked+1), slices.Delete(weights, blocked, blocked+1)
	}
}
