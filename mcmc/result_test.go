package mcmc_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/latentgo/latent/mcmc"
)

// independent returns four chains of independent draws, each passed through spoil.
func independent(draws int, spoil func(chain, i int, draw []float64, t *mcmc.Transition)) *mcmc.Result {
	rng := rand.New(rand.NewPCG(1, 2))
	result := &mcmc.Result{Names: []string{"a", "b"}, Chains: make([]mcmc.Chain, 4)}
	for c := range result.Chains {
		trace := &result.Chains[c].Trace
		for i := range draws {
			draw, transition := []float64{rng.NormFloat64(), rng.NormFloat64()}, mcmc.Transition{Energy: rng.NormFloat64()}
			spoil(c, i, draw, &transition)
			trace.Draws, trace.Transitions = append(trace.Draws, draw), append(trace.Transitions, transition)
		}
	}
	return result
}

func TestDiagnose(t *testing.T) {
	for _, c := range []struct {
		draws int
		spoil func(chain, i int, draw []float64, t *mcmc.Transition)
		want  []mcmc.Symptom
		text  string
	}{
		{500, func(_, _ int, _ []float64, _ *mcmc.Transition) {}, nil, "R-hat"},
		{500, func(_, _ int, x []float64, t *mcmc.Transition) { x[0], t.Energy = 7, 0 }, nil, "NaN"},
		{500, func(_, i int, _ []float64, t *mcmc.Transition) { t.Divergent = i == 3 }, []mcmc.Symptom{mcmc.Divergences}, "4 of 2000"},
		{500, func(_, i int, _ []float64, t *mcmc.Transition) { t.Saturated = i < 2 }, []mcmc.Symptom{mcmc.SaturatedDepth}, "8 of 2000"},
		{500, func(c, _ int, x []float64, _ *mcmc.Transition) { x[1] += float64(c) }, []mcmc.Symptom{mcmc.HighRHat, mcmc.LowESS}, "for b:"},
		{500, func(c, _ int, x []float64, _ *mcmc.Transition) { x[1] = float64(c) }, []mcmc.Symptom{mcmc.HighRHat, mcmc.LowESS}, "for b:"},
		{500, func(c, i int, _ []float64, t *mcmc.Transition) { t.Energy += float64(i * (c / 3)) }, []mcmc.Symptom{mcmc.LowEBFMI}, "in chain 4"},
		{3, func(_, _ int, _ []float64, _ *mcmc.Transition) {}, []mcmc.Symptom{mcmc.LowESS}, "too short"},
	} {
		result := independent(c.draws, c.spoil)
		var got []mcmc.Symptom
		for _, problem := range result.Diagnose() {
			got = append(got, problem.Symptom)
		}
		if !slices.Equal(got, c.want) || !strings.Contains(result.String(), c.text) {
			t.Errorf("symptoms %v, want %v and %q in\n%v", got, c.want, c.text, result)
		}
	}
}

func TestWriteStanCSV(t *testing.T) {
	result := &mcmc.Result{
		Names: []string{"b[2, 3]", "f.rho", "f_rho", "=cmd(),\n", "lp__", "g[0]", "1"},
		Chains: []mcmc.Chain{{Trace: mcmc.Trace{
			Draws:       [][]float64{{1.0 / 3, 2, 3, 4, 5, 6, 7e-300}},
			Transitions: []mcmc.Transition{{LogProb: -1, Accept: 0.5, StepSize: 0.25, Depth: 2, Evaluations: 3, Divergent: true, Energy: 9}},
		}}},
	}
	var text strings.Builder
	if err := result.WriteStanCSV(&text, 0); err != nil {
		t.Fatal(err)
	}
	want := "\nlp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__,b.2.3,f_rho,f_rho_3,cmd,lp,g_0,x1\n"
	row := "\n-1,0.5,0.25,2,3,1,9,0.3333333333333333,2,3,4,5,6,7e-300\n"
	if !strings.Contains(text.String(), want) || !strings.Contains(text.String(), row) {
		t.Errorf("got\n%s", text.String())
	}
	if result.WriteStanCSV(&text, 1) == nil {
		t.Error("a chain that is not there was written")
	}
}

func TestCheckGradient(t *testing.T) {
	for _, scale := range []float64{1e-8, 1, 1e8} {
		for _, offset := range []float64{0, 1e6} {
			for _, slip := range []float64{1, 1.001, -1, 0} {
				target := mcmc.Func{N: 2, F: func(x, grad []float64) float64 {
					u := x[1] / scale
					grad[0], grad[1] = -x[0], slip*(3/u-1)/scale
					return offset - x[0]*x[0]/2 + 3*math.Log(u) - u
				}}
				err := mcmc.CheckGradient(target, []float64{0, 0.7 * scale})
				if (err == nil) != (slip == 1) || err != nil && !strings.Contains(err.Error(), "coordinate 1") {
					t.Errorf("scale %g, offset %g, slip %g: %v", scale, offset, slip, err)
				}
			}
		}
	}
}

func TestBoundedGradient(t *testing.T) {
	target, err := mcmc.Bounded(gaussian, []mcmc.Bound{mcmc.Between(-1, 3), mcmc.Below(2)})
	if err != nil {
		t.Fatal(err)
	}
	for _, x := range [][]float64{{-0.9, 1.5}, {2.5, -4}} {
		if err := mcmc.CheckGradient(target, x); err != nil {
			t.Error(err)
		}
	}
	for _, bounds := range [][]mcmc.Bound{{{}}, {{}, mcmc.Between(1, 1)}, {{}, mcmc.Between(0, 0)}, {{}, mcmc.Above(math.NaN())}} {
		if _, err := mcmc.Bounded(gaussian, bounds); err == nil {
			t.Errorf("%v was taken", bounds)
		}
	}
}
