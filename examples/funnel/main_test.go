package main

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/mcmc"
)

func TestFunnelGradient(t *testing.T) {
	for _, target := range []funnel{{centred: true}, {}} {
		if err := mcmc.CheckGradient(target, []float64{0.3, -1, 2, 1, 0.5, -0.2, 0.1, 1.5, -2, 0.7}); err != nil {
			t.Error(err)
		}
	}
}

// The quantiles are those of the library's reference case eight-schools, which was computed apart from this code.
func TestExactLogTau(t *testing.T) {
	cdf := exactLogTau()
	for p, tau := range map[float64]float64{0.01: 0.05171984, 0.25: 1.314487, 0.5: 2.780211, 0.75: 4.73724, 0.99: 10.68491} {
		if got := cdf(math.Log(tau)); math.Abs(got-p) > 5e-4 {
			t.Errorf("P(τ < %v) is %v, want %v", tau, got, p)
		}
	}
}

func TestClaims(t *testing.T) {
	if testing.Short() {
		t.Skip("needs ten seeds")
	}
	s := newStudy()
	for trial, seeds := range map[*trial]int{
		&s.funnel: 5, &s.openedFunnel: 3, &s.centred: 5, &s.mostCareful: 3, &s.uncentred: 10, &s.strongCentred: 1, &s.strongUncentred: 1,
	} {
		if err := trial.run(t.Context(), seeds); err != nil {
			t.Fatal(err)
		}
	}
	for _, centred := range []*trial{&s.funnel, &s.centred} {
		if m := centred.summarise(); m.flagged < len(centred.results) {
			t.Errorf("%s should always be flagged: %+v", centred.name, m)
		}
		if level := centred.exact(median(centred.divergedAt(1))); !(level < 0.3) {
			t.Errorf("%s diverges at the %.2f quantile of its scale, not in the neck", centred.name, level)
		}
	}
	for _, uncentred := range []*trial{&s.openedFunnel, &s.uncentred} {
		if m := uncentred.summarise(); !(m.divergences == 0 && m.rHat < 1.01 && m.locationESS > 1000 && m.scaleESS > 1000 && m.miss < 0.04) {
			t.Errorf("%s should be healthy: %+v", uncentred.name, m)
		}
	}
	if plain, careful := s.centred.summarise(), s.mostCareful.summarise(); !(careful.divergences < plain.divergences) {
		t.Errorf("a higher acceptance should diverge less: %+v, %+v", plain, careful)
	}
	if centred, uncentred := s.strongCentred.summarise(), s.strongUncentred.summarise(); !(centred.perGradient > 3*uncentred.perGradient) {
		t.Errorf("strong data should favour the centred form: %+v, %+v", centred, uncentred)
	}
	if err := s.integrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	if fit := s.integrated; !(fit.miss < 0.02 && diagnostic.KS(fit.logTau, s.centred.exact) < 0.08) {
		t.Errorf("lgm should be right as it is: the default is off by %g, and NUTS gives\n%v", fit.miss, fit.sampled)
	}
	if err := s.figure().Save(filepath.Join(t.TempDir(), "funnel.svg")); err != nil {
		t.Error(err)
	}
}
