package diagnostic

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
)

func TestMatchesPosterior(t *testing.T) {
	text, err := os.ReadFile("testdata/posterior.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name   string
		Want   map[string]float64
		Chains [][]float64
	}
	if err := json.Unmarshal(text, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("%d cases: %v", len(cases), err)
	}
	var analyzer Analyzer // shared, so that what one case leaves behind would spoil the next
	for _, c := range cases {
		before := slices.Concat(c.Chains...)
		mixing := analyzer.Mix(c.Chains)
		for name, got := range map[string]float64{
			"rhat": mixing.RHat, "ess_bulk": mixing.BulkESS, "ess_tail": mixing.TailESS, "ess_mean": MeanESS(c.Chains),
			"mcse_mean": MeanMCSE(c.Chains), "mcse_sd": StdDevMCSE(c.Chains), "mcse_q25": QuantileMCSE(c.Chains, 0.25),
		} {
			if !scalar.EqualWithinRel(got, c.Want[name], 1e-10) {
				t.Errorf("%s: %s is %.12g, want %.12g", c.Name, name, got, c.Want[name])
			}
		}
		if !slices.Equal(before, slices.Concat(c.Chains...)) {
			t.Errorf("%s: the chains were changed", c.Name)
		}
	}
}

func autoregression(chains, n int, rho float64) [][]float64 {
	rng := rand.New(rand.NewPCG(1, 2))
	draws := make([][]float64, chains)
	for c := range draws {
		x := rng.NormFloat64()
		for range n {
			x = rho*x + math.Sqrt(1-rho*rho)*rng.NormFloat64()
			draws[c] = append(draws[c], x)
		}
	}
	return draws
}

func TestESSOfAutoregression(t *testing.T) {
	for _, rho := range []float64{-0.4, 0, 0.9} {
		want := 4 * 20000 * (1 - rho) / (1 + rho)
		if got := Mix(autoregression(4, 20000, rho)).BulkESS; !scalar.EqualWithinRel(got, want, 0.1) {
			t.Errorf("rho %g: ESS %.0f, want %.0f", rho, got, want)
		}
	}
}

func TestUndefinedIsNaN(t *testing.T) {
	good := []float64{1, 5, 2, 4, 3, 6}
	for name, chains := range map[string][][]float64{
		"no chains": nil, "empty": {{}}, "short": {good[:5]}, "ragged": {good, good[:3]},
		"constant": {make([]float64, 9)}, "NaN": {append(good, math.NaN())}, "infinite": {append(good, math.Inf(1))},
	} {
		m := Mix(chains)
		for i, got := range []float64{m.RHat, m.BulkESS, m.TailESS, MeanESS(chains), MeanMCSE(chains), StdDevMCSE(chains), QuantileMCSE(chains, 0.5)} {
			if !math.IsNaN(got) {
				t.Errorf("%s: figure %d is %g", name, i, got)
			}
		}
	}
}

func TestMixIgnoresUnits(t *testing.T) {
	want := Mix(autoregression(3, 101, 0.5))
	for _, power := range []int{-1010, -60, 1022} {
		chains := autoregression(3, 101, 0.5)
		for _, chain := range chains {
			for i := range chain {
				chain[i] = math.Ldexp(chain[i], power)
			}
		}
		if got := Mix(chains); got != want {
			t.Errorf("times 2^%d: %v, want %v", power, got, want)
		}
	}
}

func TestEBFMIOfAutoregression(t *testing.T) {
	if got := EBFMI(autoregression(1, 50000, 0.8)[0]); math.Abs(got-2*(1-0.8)) > 0.02 {
		t.Errorf("E-BFMI %g, want 0.4", got)
	}
}

func TestKS(t *testing.T) {
	uniform := func(x float64) float64 { return x }
	for _, c := range []struct{ got, want float64 }{
		{KS([][]float64{{0.9}, {0.1, 0.2}}, uniform), 2.0/3 - 0.2},
		{KS([][]float64{{0.9, 0.8}}, uniform), 0.8},
		{KSBetween([][]float64{{3, 1}, {2, 4}}, [][]float64{{3.5, 9}}), 0.75},
		{KS(nil, uniform), math.NaN()},
		{KSBetween([][]float64{{1}}, [][]float64{{2, math.NaN()}}), math.NaN()},
	} {
		if !scalar.Same(scalar.Round(c.got, 12), scalar.Round(c.want, 12)) {
			t.Errorf("distance %g, want %g", c.got, c.want)
		}
	}
}

func BenchmarkMix(b *testing.B) {
	var analyzer Analyzer
	chains := autoregression(4, 2000, 0.5)
	for b.Loop() {
		analyzer.Mix(chains)
	}
}
