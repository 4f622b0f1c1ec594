package lgm_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

// readREML returns the columns and the estimates of glmmTMB 1.1.5 that testdata/reml/fit.R wrote.
func readREML(t *testing.T) (columns map[string][]float64, estimates map[string]map[string]float64) {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile("testdata/reml/estimates.json")
	check(err)
	check(json.Unmarshal(text, &estimates))
	text, err = os.ReadFile("testdata/reml/data.csv")
	check(err)
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	check(err)
	columns = map[string][]float64{}
	for _, record := range records[1:] {
		for k, name := range records[0] {
			value, err := strconv.ParseFloat(record[k], 64)
			check(err)
			columns[name] = append(columns[name], value)
		}
	}
	return columns, estimates
}

func TestModeWithFlatPriorsIsREML(t *testing.T) {
	data, estimates := readREML(t)
	flat, trials := prior.Flat(), func(n float64) []float64 { return slices.Repeat([]float64{n}, len(data["x"])) }
	intercepts := lgm.Term{Name: "g", Values: data["g"], Field: gmrf.IID{Scale: flat}}
	slopes := lgm.Term{Name: "g", Values: data["g"], Field: gmrf.Slopes{Scale: flat, Cor: flat},
		Slopes: []lgm.Covariate{lgm.Intercept(), {Name: "x", Values: data["x"]}}}
	constant := lgm.Intercept()
	constant.Prior = flat
	for _, c := range []struct {
		name   string
		family likelihood.Family
		term   lgm.Term
	}{
		{"poisson", likelihood.Poisson{Y: data["poisson"]}, intercepts},
		{"negbinomial", likelihood.NegativeBinomial{Y: data["negbinomial"], Size: flat}, intercepts},
		{"zip", likelihood.ZeroInflated{Counts: likelihood.Poisson{Y: data["zip"]}, Zero: flat}, intercepts},
		{"zinb", likelihood.ZeroInflated{Counts: likelihood.NegativeBinomial{Y: data["zinb"], Size: flat}, Zero: flat}, intercepts},
		{"hurdle", likelihood.Hurdle{Counts: likelihood.NegativeBinomial{Y: data["zinb"], Size: flat}, Zero: flat}, intercepts},
		{"beta", likelihood.Beta{Y: data["beta"], Phi: flat}, intercepts},
		{"tweedie", likelihood.Tweedie{Y: data["tweedie"], Dispersion: flat, Power: flat}, intercepts},
		{"gamma", likelihood.Gamma{Y: data["gamma"], Shape: flat}, intercepts},
		{"probit", likelihood.Binomial{Y: data["binomial"], Trials: trials(8), Link: likelihood.Probit}, intercepts},
		{"cloglog", likelihood.Binomial{Y: data["binomial"], Trials: trials(8), Link: likelihood.CLogLog}, intercepts},
		{"betabinomial", likelihood.BetaBinomial{Y: data["betabinomial"], Trials: trials(12), Phi: flat}, intercepts},
		{"slopes", likelihood.Gaussian{Y: data["slopes"], SD: flat}, slopes},
		{"poisson_slopes", likelihood.Poisson{Y: data["poisson_slopes"]}, slopes},
	} {
		t.Run(c.name, func(t *testing.T) {
			model := lgm.Model{Likelihood: c.family, Fixed: []lgm.Covariate{constant, {Name: "x", Values: data["x"], Prior: flat}}, Terms: []lgm.Term{c.term}}
			post, err := lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.Mode{}})
			if err != nil || len(estimates[c.name]) < 3 {
				t.Fatal(err, estimates[c.name])
			}
			worst := 0.0
			for name, want := range estimates[c.name] {
				m, err := post.Marginal(name)
				if err != nil {
					t.Fatal(err)
				}
				miss := math.Abs(m.Mean() - want)
				if worst = max(worst, miss); !(miss <= 1e-3) {
					t.Errorf("%s is %.7g, and %.7g in glmmTMB", name, m.Mean(), want)
				}
			}
			t.Logf("the largest difference is %.1e", worst)
		})
	}
}
