package main

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/nuts"
)

// counts are Poisson, at one rate for the first k and at another for the rest. The change point k is
// uniform on 1 … n-1, and each rate is exponential with mean 1.
type counts []float64

func simulateCounts() counts {
	y, source := make(counts, 80), rand.NewPCG(1, 1)
	for t := range y {
		rate := 3.0
		if t >= 30 {
			rate = 1.5
		}
		y[t] = distuv.Poisson{Lambda: rate, Src: source}.Rand()
	}
	return y
}

// logProb is the joint log density of the change point and the log rates, with its gradient in those.
func (y counts) logProb(k int, logRates, grad []float64) (sum float64) {
	for i, part := range [2]counts{y[:k], y[k:]} {
		events, expected := 1+floats.Sum(part), float64(1+len(part))*math.Exp(logRates[i])
		sum += events*logRates[i] - expected
		grad[i] = events - expected
	}
	return sum
}

// sweep is an mcmc.Kernel on the position (log rate before, log rate after, k).
type sweep struct {
	y       counts
	k       int // what the block's target is conditional on
	rates   *mcmc.Block
	weights []float64
	rng     *rand.Rand
}

func (s *sweep) Step(ctx context.Context, p *mcmc.Point) (mcmc.Transition, error) {
	logRates := p.X[:2]
	for i := range s.weights {
		s.weights[i] = s.y.logProb(i+1, logRates, p.Grad)
	}
	normalise(s.weights)
	s.k = 1 + int(distuv.NewCategorical(s.weights, s.rng).Rand())
	p.X[2] = float64(s.k)
	return s.rates.Update(ctx, logRates)
}

// normalise turns log weights into probabilities.
func normalise(weights []float64) {
	total := floats.LogSumExp(weights)
	for i, w := range weights {
		weights[i] = math.Exp(w - total)
	}
}

func sampleChange(ctx context.Context, y counts, draws int, seed uint64) (*mcmc.Result, error) {
	return mcmc.Run(ctx, func(setup mcmc.Setup) (mcmc.Kernel, *mcmc.Point, error) {
		s := &sweep{y: y, weights: make([]float64, len(y)-1), rng: setup.Rand}
		conditional := mcmc.Func{N: 2, F: func(x, grad []float64) float64 { return y.logProb(s.k, x, grad) }}
		var err error
		s.rates, err = mcmc.NewBlock(conditional, nuts.Method{}, setup.Warmup, setup.Rand)
		return s, mcmc.NewPoint([]float64{setup.Rand.NormFloat64(), setup.Rand.NormFloat64(), 0}), err
	}, mcmc.Options{Draws: draws, Seed: seed, Names: []string{"log rate before", "log rate after", "change point"}})
}
