package formula_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
)

// These are inputs on which other tools have given wrong answers in silence.

// fit returns the posterior means and deviations by name.
func fit(text, family, rows string) (map[string][2]float64, error) {
	ctx, folder := context.Background(), files()
	folder["parts.graph"] = &fstest.MapFile{Data: []byte("6\n1 1 2\n2 2 1 3\n3 1 2\n4 1 5\n5 1 4\n6 0\n")}
	design, err := formula.Build(ctx, formula.Spec{Formula: text, Family: family, Files: folder}, csv(rows))
	if err != nil {
		return nil, err
	}
	posterior, err := lgm.Fit(ctx, design.Model, lgm.Options{Engine: lgm.INLA{}})
	if err != nil {
		return nil, err
	}
	moments := map[string][2]float64{}
	for _, row := range must(posterior.Summary(ctx, []float64{0.16, 0.5, 0.84})) {
		moments[row.Name] = [2]float64{row.Mean, row.StdDev}
		if math.IsNaN(row.StdDev) || strings.Contains(row.Name, ".") { // a hyperparameter's moments may not be finite
			moments[row.Name] = [2]float64{row.Quantiles[1], (row.Quantiles[2] - row.Quantiles[0]) / 2}
		}
	}
	return moments, nil
}

// agree checks that a parameter of one fit is a multiple of that of another, to a hundredth of its deviation.
func agree(t *testing.T, name string, got, want [2]float64, factor float64) {
	t.Helper()
	if !(math.Abs(got[0]/factor-want[0]) < 0.01*want[1] && math.Abs(got[1]/factor/want[1]-1) < 0.01) {
		t.Errorf("%s is %v, want %v times %v", name, got, factor, want)
	}
}

func TestGapsCountAndOrderDoesNot(t *testing.T) {
	const rows = "y,t 3,1 5,2 9,3 12,4 8,5 6,6 1,10"
	for _, text := range []string{"y ~ ar1(t)", "y ~ rw1(t)", "y ~ rw2(t)"} {
		want := must(fit(text, "poisson", rows+" NA,7 NA,8 NA,9"))
		for _, other := range []string{rows, "y,t 1,10 3,1 9,3 6,6 5,2 8,5 12,4"} {
			got := must(fit(text, "poisson", other))
			for name := range want {
				agree(t, text+": "+name, got[name], want[name], 1)
			}
		}
	}
}

func TestDatesAreOrderedAndMonthsAreSteps(t *testing.T) {
	want := must(fit("y ~ ar1(t)", "poisson", "y,t 3,1 5,2 9,3 12,5"))
	got := must(fit("y ~ ar1(t)", "poisson", "y,t 12,2024-04-01 3,2023-12-01 9,2024-02-01 5,2024-01-01"))
	agree(t, "rho", got["t.rho"], want["t.rho"], 1)
	agree(t, "March", got["t[2024-03-01]"], want["t[4]"], 1)
}

// priorOnly fits a term of unit scale to responses that say nothing.
func priorOnly(term string, locations ...string) map[string][2]float64 {
	return must(fit("y ~ 0 + "+term, "gaussian(sd=fixed(1e6))", "y,t 0,"+strings.Join(locations, " 0,")))
}

func TestSpacingCounts(t *testing.T) {
	// With the ends known, a walk's mean is linear in time between them.
	got := must(fit("y ~ rw1(t, sd=fixed(0.05))", "gaussian(sd=fixed(1e-3))", "y,t 0,0 NA,0.1234 1,1.01"))
	if share := (got["t[0.1234]"][0] - got["t[0]"][0]) / (got["t[1.01]"][0] - got["t[0]"][0]); math.Abs(share-0.1234/1.01) > 1e-4 {
		t.Errorf("the middle value is %v of the way", share)
	}
}

func TestEachPartOfAGraphHasItsOwnScale(t *testing.T) {
	got := priorOnly("besag(t, graph='parts.graph', sd=fixed(1))", "1", "4", "6")
	for area, variance := range []float64{5.0 / 9 / 0.4093, 2.0 / 9 / 0.4093, 5.0 / 9 / 0.4093, 1, 1, 1} {
		name := fmt.Sprintf("t[%d]", area+1)
		agree(t, name, got[name], [2]float64{0, math.Sqrt(variance)}, 1)
	}
}

func TestACycleKeepsItsPeriod(t *testing.T) {
	rows := "y,day"
	for day := time.Date(2023, 1, 1, 0, 0, 0, 0, time.UTC); day.Month() <= 8; day = day.AddDate(0, 0, 1) {
		rows += fmt.Sprintf(" %d,%s", day.YearDay(), day.Format(time.DateOnly))
	}
	for _, period := range []string{"365", "365.25", "'year'"} {
		got := must(fit("y ~ rw1(day, cyclic=true, period="+period+", sd=fixed(50))", "gaussian(sd=fixed(1))", rows))
		var means []float64
		for name, moments := range got {
			if strings.HasPrefix(name, "day[") {
				means = append(means, moments[0])
			}
		}
		if rise := slices.Max(means) - slices.Min(means); len(means) < 365 || len(means) > 366 || math.Abs(rise-242) > 1 {
			t.Errorf("period=%s: %d nodes rise by %v from January to August", period, len(means), rise)
		}
	}
}

func TestBadDataAreRefusedByName(t *testing.T) {
	const field = "y ~ matern(x, z, nodes='nodes.csv', triangles='triangles.csv')"
	for _, c := range []struct{ text, family, rows, message string }{
		{"y ~ ar1(t)", "", "y,t 1,20240131 2,20240201", "looks like a date"},
		{"y ~ fourier(t, period=12)", "", "y,t 1,202312 2,202401", "looks like a date"},
		{"y ~ x", "", "y,x 1,1 2,2+", "factor(x)"},
		{"y ~ ar1(t)", "", "y,t 1,first 2,second", "no order"},
		{"y ~ ar1(t)", "", "y,t 1,0 2,1 3,1.4142136 4,3.1415927", "ou"},
		{"y ~ besag(t, graph='line.graph')", "", "y,t 1,1 2,57", `area "57" in row 2`},
		{field, "", "y,x,z 1,0,0 2,1000,1000", "row 2"},
		{field, "", "y,x,z 1,0,0 2,1000,1000", "[-5, 5]"},
		{"y ~ x", "", "y,x 1,1 2,NA 3,3", `column "x", row 2`},
		{"y ~ x", "", "y,x 1,1 2,l 3,3", `column "x", row 2`},
		{"y ~ (1 | g)", "", "y,g 1,1 2,NA 3,3", `column "g", row 2`},
		{"y ~ 1", "poisson", "y 1 -1", `column "y" is -1 in row 2`},
		{"y ~ 1", "poisson", "y 1 2.5", `column "y" is 2.5 in row 2`},
		{"y ~ 1", "binomial(trials=n)", "y,n 1,2 3,2", `column "y" is 3 in row 2`},
	} {
		if _, err := fit(c.text, c.family, c.rows); !errors.Is(err, lgm.ErrInput) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s on %s: got %v, want an error with %s", c.text, c.rows, err, c.message)
		}
	}
	if _, err := fit(field, "", "y,x,z 1,5,0 2,0,0 4,-5,-5"); err != nil {
		t.Errorf("points on edges: %v", err)
	}
}

func TestLabelsKeepTheirSpellingAndBaseline(t *testing.T) {
	got := must(fit("y ~ factor(variant) + factor(level, ref='B') + (1 | area) + (1 | market)", "poisson",
		"y,variant,level,area,market 1,1,B,01001,NA 4,2,A,01003,EU 2,3,C,01001,EU"))
	for _, name := range []string{"factor(variant)2", "factor(variant)3", "factor(level)A", "factor(level)C", "area[01001]", "market[NA]"} {
		if _, found := got[name]; !found {
			t.Errorf("there is no %s", name)
		}
	}
}

func TestUnitsChangeNothingElse(t *testing.T) {
	rows := func(height, dose, year, length float64) string {
		text := "y,dose,year,east,north,g"
		for i := range 40 {
			k := float64(i)
			east, north := math.Mod(k*0.618, 1), math.Mod(k*0.387, 1)
			y := 1.7 + 0.1*math.Sin(k) + 0.01*float64(i%7) + 0.2*math.Sin(3*east) + 0.03*math.Cos(k*k) + 0.05*float64(i%5)
			text += fmt.Sprintf(" %v,%v,%v,%v,%v,%d", height*y, dose*math.Sin(k), year+float64(i%7), length*east, length*north, i%5)
		}
		return text
	}
	for text, factors := range map[string]map[string]float64{
		"y ~ dose + year + (1 | g) + rw2(east)":                             {"dose": 1e3 / 1e9, "year": 1e3, "g.sd": 1e3, "g[2]": 1e3, "east.sd": 1e3, "obs.sd": 1e3},
		"y ~ dose + matern(east, north, max_edge=0.3*LENGTH, name='field')": {"dose": 1e3 / 1e9, "field.range": 1e3, "field.sd": 1e3},
	} {
		want := must(fit(strings.Replace(text, "LENGTH", "1", 1), "", rows(1, 1, -3, 1)))
		got := must(fit(strings.Replace(text, "LENGTH", "1000", 1), "", rows(1e3, 1e9, 2017, 1e3)))
		for name, factor := range factors {
			agree(t, name, got[name], want[name], factor)
		}
	}
}
