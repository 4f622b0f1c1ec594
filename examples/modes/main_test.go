package main

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/report"
)

func TestClaims(t *testing.T) {
	if err := mcmc.CheckGradient(mcmc.Func{N: 2, F: mixture}, []float64{0.8, 1}); err != nil {
		t.Error(err)
	}
	attempts, err := sampleMixture(t.Context(), 2000, 1)
	if err != nil {
		t.Fatal(err)
	}
	if one := attempts[0]; len(one.Diagnose()) > 0 || one.upperWeight() != 0 {
		t.Errorf("one chain should look healthy in the lower mode:\n%v", one)
	}
	if dispersed := attempts[1]; !(dispersed.Mixing()[0].RHat > 1.5) {
		t.Errorf("dispersed chains should disagree:\n%v", dispersed)
	}
	if tempered := attempts[2]; math.Abs(tempered.upperWeight()-0.75) > 0.04 || !(tempered.Mixing()[0].RHat < 1.01) {
		t.Errorf("tempering finds the weight %g:\n%v", tempered.upperWeight(), tempered)
	}

	y := simulateCounts()
	result, err := sampleChange(t.Context(), y, 1000, 1)
	if err != nil {
		t.Fatal(err)
	}
	if distance := y.totalVariation(result); distance > 0.06 {
		t.Errorf("the change point is %g from its exact posterior", distance)
	}
	figure := report.Figure{Plots: append(plotAttempts(attempts), plotChange(y, result)...)}
	if err := figure.Save(filepath.Join(t.TempDir(), "modes.svg")); err != nil {
		t.Error(err)
	}
}
