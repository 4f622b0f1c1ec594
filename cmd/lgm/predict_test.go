package main

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

type estimateJSON struct {
	Row                             int
	Group, Label, Baseline, Measure string
	Mean, SD                        float64
	Quantiles, Draws                []float64
	Greater                         float64 `json:"p_greater"`
	Exceeds                         float64 `json:"p_exceeds"`
	Unseen                          []string
}

type answersJSON struct{ Predictions, Totals, Contrasts []estimateJSON }

// saveCounts returns the path of a saved fit, and its fitted rows.
func saveCounts(t *testing.T) (string, []estimateJSON) {
	path := filepath.Join(t.TempDir(), "counts.lgm")
	return path, decode[answersJSON](t, fitCounts(t, counts, "--save", path, "--fitted", "--format", "json")).Predictions
}

const newCounts = "site,x,week,w\na,0,1,2\nb,1,1,1\nnew,0,2,1\na,2,2,3\n"

func TestSavedFitPredictsTheFittedRows(t *testing.T) {
	path, fitted := saveCounts(t)
	got := decode[answersJSON](t, runLGM(t, counts, "predict", path, "--format", "json")).Predictions
	if len(got) != 6 || got[5].Row != 6 || !reflect.DeepEqual(got, fitted) {
		t.Errorf("predicted %v, fitted %v", got, fitted)
	}
}

func TestQuestionsAboutSeveralRows(t *testing.T) {
	path, _ := saveCounts(t)
	ask := func(flags ...string) answersJSON {
		return decode[answersJSON](t, runLGM(t, newCounts, append([]string{"predict", path, "--format", "json", "--scale", "link"}, flags...)...))
	}
	near := func(what string, got, want float64) {
		if !(math.Abs(got-want) < 0.08) {
			t.Errorf("%s is %v, want %v", what, got, want)
		}
	}
	rows := ask("--draws", "3", "--quantiles", "0.25").Predictions
	if !slices.Equal(rows[2].Unseen, []string{"site"}) || rows[0].Unseen != nil || len(rows[3].Draws) != 3 {
		t.Errorf("the rows are %v", rows)
	}
	totals := ask("--sum-by", "week", "--weights", "w", "--exceeds", "-100").Totals
	near("the second week's total", totals[1].Mean, rows[2].Mean+3*rows[3].Mean)
	near("its chance of exceeding", totals[1].Exceeds, 1)
	c := ask("--contrast", "week=2").Contrasts[0]
	near("the contrast", c.Mean, (rows[0].Mean+rows[1].Mean-rows[2].Mean-rows[3].Mean)/2)
	if c.Label != "1" || c.Baseline != "2" || c.Measure != "difference" || c.Greater > 0.5 {
		t.Errorf("the contrast is %+v", c)
	}
}

func TestPredictNamesTheMend(t *testing.T) {
	path, _ := saveCounts(t)
	data := filepath.Join(t.TempDir(), "data.csv")
	if err := os.WriteFile(data, []byte(counts), 0o666); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"not a saved fit":    {"predict", data},
		"no row has":         {"predict", path, "--contrast", "site=z"},
		"--sum-by":           {"predict", path, "--sum-by", "month"},
		"to leave out":       {"predict", path, "--without", "sight"},
		"overwrite the data": {"fit", data, "-f", "y ~ x", "--save", data},
		"add that flag":      {"fit", data, "-f", "y ~ x", "--scale", "link"},
	} {
		if r := runLGM(t, newCounts, args...); r.code == 0 || r.out != "" || !strings.Contains(r.err, want) {
			t.Errorf("%q gives the code %d and %q, want %q", args, r.code, r.err, want)
		}
	}
}
