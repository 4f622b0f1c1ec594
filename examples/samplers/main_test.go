package main

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/latentgo/latent/examples/textbook"
	"github.com/latentgo/latent/mcmc"
)

func TestClaims(t *testing.T) {
	if testing.Short() {
		t.Skip("needs long chains")
	}
	gaussian, credit := textbook.NewWishart(30), textbook.NewCredit(false)
	p := plan{warmup: 100, effort: 0.4, shares: []float64{0.125, 0.25, 0.5, 1}, seed: 1}
	contests, err := p.compete(t.Context(), []problem{
		{"Gaussian", func() mcmc.Target { return gaussian }, make([]float64, 30), 5000},
		{"logistic", func() mcmc.Target { return textbook.NewLogistic(credit, false) }, make([]float64, 25), 4000},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range contests {
		worst := c.best()
		for _, s := range c.hmc {
			if s.efficiency() < worst.efficiency() {
				worst = s
			}
		}
		if nuts := c.nuts.efficiency(); !(nuts > c.best().efficiency()/3 && nuts > 2*worst.efficiency()) {
			t.Errorf("%s: NUTS should be near the best HMC and well above the worst: %v, %v", c.name, c.nuts, c.hmc)
		}
	}
	if ratio := contests[0].best().length / contests[1].best().length; !(ratio > 10) {
		t.Errorf("the best lengths differ only %g-fold", ratio)
	}

	walks, err := p.walk(t.Context(), []int{8, 24})
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range walks {
		if accept, efficiency := w.best(); math.Abs(accept-0.234) > 0.1 || math.Abs(efficiency*float64(w.dim)-0.331) > 0.06 {
			t.Errorf("d = %d: the best efficiency is %g, at an acceptance of %g", w.dim, efficiency, accept)
		}
	}
	if err := draw(contests, walks).Save(filepath.Join(t.TempDir(), "samplers.svg")); err != nil {
		t.Error(err)
	}
}
