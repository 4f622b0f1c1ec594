package main

import (
	"math/rand/v2"
	"testing"

	"github.com/latentgo/latent/mcmc"
)

func TestGradients(t *testing.T) {
	list, err := problems()
	if err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for _, p := range list {
		target := p.target()
		x := make([]float64, target.Dim())
		for i := range x {
			x[i] = rng.Float64() - 0.5
		}
		if err := mcmc.CheckGradient(target, x); err != nil {
			t.Errorf("%s: %v", p.name, err)
		}
	}
}
