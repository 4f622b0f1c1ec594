package lgm_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/internal/testdata"
	"github.com/latentgo/latent/lgm"
)

// requireCase fits a reference case, and compares the kinds of parameter that have a limit with their exact marginals. The
// limits on the Kolmogorov-Smirnov distance are beyond the noise of the reference's draws and of the fit's.
func requireCase(t *testing.T, name string, engine lgm.Engine, limits map[string]float64) *lgm.Posterior {
	t.Helper()
	c := testdata.Load(name)
	post := orPanic(lgm.Fit(t.Context(), caseModel(t, name), lgm.Options{Engine: engine, Seed: 1}))
	for _, p := range c.Parameters {
		limit, compared := limits[p.Kind]
		if !compared {
			continue
		}
		variance := 0.0
		if p.ESS > 0 {
			variance = 1 / p.ESS
		}
		if chains := orPanic(post.Draws(p.Name)); chains != nil {
			mixing := diagnostic.Mix(chains)
			if variance += 1 / mixing.BulkESS; mixing.RHat > 1.01 || mixing.BulkESS < 1000 {
				t.Errorf("%s: %s has not mixed: %+v", engine, p.Name, mixing)
			}
		}
		if distance := c.Distance(p.Name, orPanic(post.Marginal(p.Name)).CDF); !(distance <= limit+1.7*math.Sqrt(variance)) {
			t.Errorf("%s: %s is off by %.3f", engine, p.Name, distance)
		}
	}
	if slices.ContainsFunc(post.Warnings(), lgm.Warning.Serious) {
		t.Errorf("%s warns: %v", engine, post.Warnings())
	}
	return post
}

var strict = map[string]float64{"hyper": 0.02, "fixed": 0.02, "latent": 0.03}

func TestAutoIsRightOnEveryCase(t *testing.T) {
	names := testdata.Names()
	if testing.Short() {
		names = []string{"binary-pairs", "kidney", "two-peaks"}
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			post := requireCase(t, name, lgm.Auto{}, strict)
			if want := testdata.Load(name).LogEvidence; want != nil {
				requireNear(t, "the log evidence", post.LogEvidence(), *want, 0.05)
			}
			if account := post.Account(); !(account.Error <= lgm.DefaultTolerance) || len(account.Steps) < 3 {
				t.Errorf("the account is %+v", account)
			}
		})
	}
}

func TestExactIsRight(t *testing.T) {
	names := []string{"eight-schools", "ar1-counts", "kidney", "two-peaks", "binary-pairs", "drivers"}
	if testing.Short() {
		names = names[:1]
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) { requireCase(t, name, lgm.Exact{}, strict) })
	}
}

func TestEnginesOnLaplacesApproximation(t *testing.T) {
	all := map[string]float64{"hyper": 0.02, "fixed": 0.02, "latent": 0.02}
	requireCase(t, "eight-schools", lgm.INLA{}, all)
	requireCase(t, "eight-schools", lgm.NUTS{}, all)
	if !testing.Short() {
		requireCase(t, "epil", lgm.NUTS{Warmup: 300, Draws: 1000}, map[string]float64{"hyper": 0.05, "fixed": 0.05})
	}
}

func TestAutoOwnsUpWhenItsBudgetIsSpent(t *testing.T) {
	post := orPanic(lgm.Fit(t.Context(), caseModel(t, "toenail"), lgm.Options{Engine: lgm.Auto{Budget: 1}}))
	distance := testdata.Load("toenail").Distance("patient.sd", orPanic(post.Marginal("patient.sd")).CDF)
	if warnings := post.Warnings(); len(warnings) == 0 || warnings[0].Kind != lgm.Inaccurate || post.Account().Error < distance {
		t.Errorf("the error is %v, the estimate %v, and the warnings are %v", distance, post.Account().Error, warnings)
	}
}

func TestAutoSamplesWhereNoApproximationSuffices(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
	// A second term, too small to matter, takes away the independence that quadrature needs.
	model := caseModel(t, "binary-pairs")
	slight := model.Terms[0]
	slight.Name, slight.Field = "slight", fixedIID(1e-3)
	model.Terms = append(model.Terms, slight)
	post := orPanic(lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.Auto{Tolerance: 0.04}}))
	distance := testdata.Load("binary-pairs").Distance("pair.sd", orPanic(post.Marginal("pair.sd")).CDF)
	if account := post.Account(); !account.Sampled || account.Error > 0.04 || distance > 0.04 {
		t.Errorf("the error is %v, and the account %+v", distance, account)
	}
}

func TestSummaryAndTable(t *testing.T) {
	post := orPanic(lgm.Fit(t.Context(), caseModel(t, "ar1-counts"), lgm.Options{Engine: lgm.INLA{}}))
	rows := orPanic(post.Summary(t.Context(), []float64{0.1, 0.9}))
	if want := slices.Concat(post.Names(lgm.Hyper), post.Names(lgm.Fixed), post.Names(lgm.Latent)); len(rows) != len(want) || len(want) != 7+80 {
		t.Fatalf("there are %d rows and %d names", len(rows), len(want))
	}
	for _, row := range rows {
		if m := orPanic(post.Marginal(row.Name)); math.Abs(m.CDF(row.Quantiles[1])-0.9) > 2e-3 {
			t.Errorf("the row of %s differs from its marginal", row.Name)
		}
		if strings.HasSuffix(row.Name, "prec") && !math.IsNaN(row.Mean) {
			t.Errorf("%s has the mean %v, which its prior lacks", row.Name, row.Mean)
		}
	}
	if values, weights, _ := post.DesignPoints("f.rho"); len(values) != 15 || len(weights) != 15 {
		t.Errorf("the design has %d points", len(values))
	}
	for _, want := range []string{"poisson", "f.rho", "pc_prec(1, 0.01)", "not checked"} {
		if !strings.Contains(post.String(), want) {
			t.Errorf("the table lacks %q:\n%v", want, post)
		}
	}
	if _, err := post.Marginal("rho"); err == nil || !strings.Contains(err.Error(), "f.rho") {
		t.Errorf("a wrong name gave %v", err)
	}
}
