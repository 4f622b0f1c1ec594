package main

import (
	"math"
	"strings"
	"testing"
)

func TestCompareAgreesWithTheCriteria(t *testing.T) {
	type score struct {
		ELPD      float64
		Pointwise []float64
	}
	criteria := decode[struct {
		Criteria struct {
			LOO, WAIC score
			Grouped   score `json:"leave_group_out"`
		}
	}](t, fitCounts(t, counts, "--criteria", "--leave-out", "site", "--format", "json")).Criteria
	if len(criteria.LOO.Pointwise) != 6 || math.Abs(criteria.LOO.ELPD-criteria.WAIC.ELPD) > 1 {
		t.Errorf("the criteria are %+v", criteria)
	}
	models := decode[struct {
		Models []struct{ ELPD, Difference float64 }
	}](t, runLGM(t, counts, "compare", "-f", "y ~ 1", "-f", "y ~ x + (1 | site)",
		"--family", "poisson", "--engine", "inla", "--leave-out", "site", "--format", "json")).Models
	if models[1].ELPD != criteria.Grouped.ELPD || models[1].Difference != 0 || math.Abs(models[0].Difference-models[0].ELPD+models[1].ELPD) > 1e-9 {
		t.Errorf("the models are %+v, and the criteria %+v", models, criteria)
	}
}

func TestCompareRefusesDifferentResponses(t *testing.T) {
	if r := runLGM(t, counts, "compare", "-f", "y ~ x", "-f", "log(y) ~ x"); r.code != exitUsage || !strings.Contains(r.err, "same response") {
		t.Errorf("it gives the code %d and %q", r.code, r.err)
	}
}
