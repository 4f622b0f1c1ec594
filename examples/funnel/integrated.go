package main

import (
	"context"
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/marginal"
	"github.com/latentgo/latent/prior"
)

// integrated is the schools through lgm, with the model written just as it is stated.
type integrated struct {
	tau     marginal.Marginal // from the default engine
	miss    float64           // its distance from the exact marginal
	sampled *lgm.Posterior    // by NUTS on τ alone
	logTau  [][]float64       // the draws of that
}

func (s *study) integrate(ctx context.Context) error {
	model := lgm.Model{
		Likelihood: likelihood.Gaussian{Y: schoolEffects, KnownSD: schoolErrors},
		Fixed:      []lgm.Covariate{lgm.Intercept()},
		Terms:      []lgm.Term{{Name: "school", Index: []int{0, 1, 2, 3, 4, 5, 6, 7}, Field: gmrf.IID{Scale: prior.HalfNormal(5)}}},
	}
	model.Fixed[0].Prior = prior.Normal(0, 5)
	posterior, err := lgm.Fit(ctx, model, lgm.Options{})
	if err != nil {
		return err
	}
	fit := &s.integrated
	if fit.tau, err = posterior.Marginal("school.sd"); err != nil {
		return err
	}
	for _, p := range floats.Span(make([]float64, 999), 0.001, 0.999) {
		fit.miss = max(fit.miss, math.Abs(s.centred.exact(math.Log(fit.tau.Quantile(p)))-p))
	}

	fit.sampled, err = lgm.Fit(ctx, model, lgm.Options{Engine: lgm.NUTS{Chains: 2, Warmup: 500, Draws: 1000}, Seed: 1})
	if err != nil {
		return err
	}
	fit.logTau, err = fit.sampled.Draws("school.sd")
	for _, chain := range fit.logTau {
		for i, tau := range chain {
			chain[i] = math.Log(tau)
		}
	}
	return err
}

func (s *study) printIntegrated(w io.Writer) {
	fit, mixing := s.integrated, diagnostic.Mix(s.integrated.logTau)
	fmt.Fprintf(w, "\nThe schools through lgm, as stated\n- default engine: KS of τ from exact %.4f\n", fit.miss)
	fmt.Fprintf(w, "- engine nuts, first seed: %d divergences, R-hat %.3f, ESS of τ %.0f, KS %.3f\n",
		fit.sampled.Account().Divergences, mixing.RHat, mixing.BulkESS, diagnostic.KS(fit.logTau, s.centred.exact))
}
