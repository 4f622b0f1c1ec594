//go:build unix

package main

import (
	"math"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/mesh"
)

// workload simulates rows of a model whose latent field suits a fit of size rows.
type workload struct {
	name string
	// terms returns the terms of the rows, and adds their effects to eta.
	terms  func(size int, eta []float64, rng *rand.Rand) []lgm.Term
	family func(eta []float64, rng *rand.Rand) likelihood.Family
}

func workloads() []workload {
	grouped := func(size int, eta []float64, rng *rand.Rand) []lgm.Term {
		return []lgm.Term{groups("g", size/20, eta, rng)}
	}
	crossed := func(size int, eta []float64, rng *rand.Rand) []lgm.Term {
		return []lgm.Term{groups("g", size/20, eta, rng), groups("h", size/500+5, eta, rng)}
	}
	return []workload{
		{"gaussian groups", grouped, gaussian}, {"poisson groups", grouped, poisson}, {"binary groups", grouped, binary},
		{"gaussian crossed", crossed, gaussian}, {"poisson surface", surface, poisson},
	}
}

func (w workload) model(size, rows int, seed uint64) lgm.Model {
	rng, eta, x := rand.New(rand.NewPCG(seed, 1)), make([]float64, rows), make([]float64, rows)
	for i := range x {
		x[i] = rng.NormFloat64()
		eta[i] = 0.3 + 0.5*x[i]
	}
	terms := w.terms(size, eta, rng)
	return lgm.Model{Likelihood: w.family(eta, rng), Fixed: []lgm.Covariate{lgm.Intercept(), {Name: "x", Values: x}}, Terms: terms}
}

func groups(name string, levels int, eta []float64, rng *rand.Rand) lgm.Term {
	effects, labels, own := make([]float64, levels), make([]string, len(eta)), rand.New(rand.NewPCG(uint64(levels), 2))
	for k := range effects {
		effects[k] = 0.7 * own.NormFloat64()
	}
	for i := range eta {
		k := rng.IntN(levels)
		labels[i], eta[i] = strconv.Itoa(k), eta[i]+effects[k]
	}
	return lgm.Term{Name: name, Field: gmrf.IID{}, Labels: labels}
}

func surface(_ int, eta []float64, rng *rand.Rand) []lgm.Term {
	points := make([]mesh.Point, len(eta))
	for i := range points {
		x, y := rng.Float64(), rng.Float64()
		points[i], eta[i] = mesh.Point{X: x, Y: y}, eta[i]+math.Sin(9*x)*math.Cos(7*y)
	}
	return []lgm.Term{{Name: "s", Field: gmrf.Matern{}, Points: points}}
}

func responses(eta []float64, draw func(eta float64) float64) []float64 {
	y := make([]float64, len(eta))
	for i := range y {
		y[i] = draw(eta[i])
	}
	return y
}

func gaussian(eta []float64, rng *rand.Rand) likelihood.Family {
	return likelihood.Gaussian{Y: responses(eta, func(eta float64) float64 { return eta + rng.NormFloat64() })}
}

func poisson(eta []float64, rng *rand.Rand) likelihood.Family {
	return likelihood.Poisson{Y: responses(eta, func(eta float64) float64 { return distuv.Poisson{Lambda: math.Exp(eta), Src: rng}.Rand() })}
}

func binary(eta []float64, rng *rand.Rand) likelihood.Family {
	return likelihood.Bernoulli{Y: responses(eta, func(eta float64) float64 { return distuv.Bernoulli{P: 1 / (1 + math.Exp(-eta)), Src: rng}.Rand() })}
}
