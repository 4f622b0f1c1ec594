package main

import (
	"github.com/latentgo/latent/examples/textbook"
	"github.com/latentgo/latent/mcmc"
)

// problem is a target with a start near its bulk, so that warm-up has only the step size to find.
type problem struct {
	name   string
	target func() mcmc.Target
	start  []float64
	draws  int // of NUTS, in the default run
}

// problems returns Hoffman and Gelman's targets, on simulated data.
func problems() []problem {
	gaussian, volatility := textbook.NewWishart(250), textbook.NewVolatility(3000)
	small, large := textbook.NewCredit(false), textbook.NewCredit(true)
	hierarchicalStart := make([]float64, 302)
	hierarchicalStart[301] = -4
	return []problem{
		{"Gaussian", func() mcmc.Target { return gaussian }, make([]float64, 250), 1000},
		{"logistic", func() mcmc.Target { return textbook.NewLogistic(small, false) }, make([]float64, 25), 4000},
		{"hierarchical logistic", func() mcmc.Target { return textbook.NewLogistic(large, true) }, hierarchicalStart, 1000},
		{"stochastic volatility", func() mcmc.Target { return textbook.NewVolatility(3000) }, volatility.Truth, 400},
	}
}
