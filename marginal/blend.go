package marginal

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
)

// Blend is a weighted average of any distributions, such as one for each mode of a density.
type Blend struct {
	parts   []Marginal
	weights []float64
}

// NewBlend takes a positive weight for each of one or more parts. The weights need not sum to one.
func NewBlend(parts []Marginal, weights []float64) (*Blend, error) {
	if len(parts) == 0 || len(parts) != len(weights) || !(floats.Min(weights) > 0) || !special.Finite(kernel.Sum(weights)) {
		return nil, fault.Input("marginal: a blend of %d parts has the weights %v, and needs a positive one for each", len(parts), weights)
	}
	return &Blend{slices.Clone(parts), floats.ScaleTo(make([]float64, len(weights)), 1/kernel.Sum(weights), weights)}, nil
}

func (b *Blend) average(f func(Marginal, float64) float64, x float64) (sum float64) {
	for k, part := range b.parts {
		sum += b.weights[k] * f(part, x)
	}
	return sum
}

// Prob returns the density.
func (b *Blend) Prob(x float64) float64 { return b.average(Marginal.Prob, x) }

// LogProb returns the logarithm of the density.
func (b *Blend) LogProb(x float64) float64 { return math.Log(b.Prob(x)) }

// CDF returns P(X ≤ x).
func (b *Blend) CDF(x float64) float64 { return min(b.average(Marginal.CDF, x), 1) }

// Quantile is the inverse of CDF.
func (b *Blend) Quantile(p float64) float64 {
	if !special.IsProbability(p) {
		return math.NaN()
	}
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, part := range b.parts {
		own := part.Quantile(p)
		lo, hi = min(lo, own), max(hi, own)
	}
	switch {
	case p == 0:
		return lo
	case p == 1 || lo == hi:
		return hi
	}
	return invert(func(x float64) (float64, float64) { return b.CDF(x), b.Prob(x) }, p, (lo+hi)/2, lo, hi)
}

func (b *Blend) visit(f func(x, weight float64)) {
	for k, part := range b.parts {
		visit(part, func(x, weight float64) { f(x, weight*b.weights[k]) })
	}
}

// Mean returns the mean, or NaN if a part has none.
func (b *Blend) Mean() float64 {
	return b.average(func(part Marginal, _ float64) float64 { return part.Mean() }, 0)
}

// StdDev returns the standard deviation, or NaN if a part has none.
func (b *Blend) StdDev() float64 {
	return math.Sqrt(b.average(func(part Marginal, mean float64) float64 {
		return math.Pow(part.StdDev(), 2) + math.Pow(part.Mean()-mean, 2)
	}, b.Mean()))
}

// Mode returns the highest of the peaks.
func (b *Blend) Mode() float64 { return findMode(b.LogProb, bulk(b)) }

// HDI returns the shortest single interval of the given probability.
func (b *Blend) HDI(mass float64) (lo, hi float64) { return shortest(b, mass) }

// Rand returns a draw.
func (b *Blend) Rand(src rand.Source) float64 { return b.Quantile(uniform(src)) }
