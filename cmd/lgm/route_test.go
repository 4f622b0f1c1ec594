package main

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

type routedJSON struct {
	Key, Error  string
	Predictions []struct {
		Row   int
		Mean  float64
		Draws []float64
	}
}

func TestRowsAreRoutedByKey(t *testing.T) {
	t.Chdir(t.TempDir())
	const twin = "3,0.5,twin\n7,1.5,twin\n" // the same rows as those of a
	if got := fitCounts(t, strings.Replace(counts, "12,2.5", "-1,2.5", 1)+twin, "--by=site", "--save=all.lgm"); got.code != exitFailure {
		t.Fatalf("got %+v", got)
	}
	r := runLGM(t, "site,x\nnew,0\nb,0\nc,1\na,2\n", "predict", "all.lgm", "--format=json")
	groups := decode[struct{ Groups []routedJSON }](t, r).Groups
	if r.code != exitFailure || len(groups) != 4 || groups[0].Predictions[0].Row != 4 ||
		!strings.Contains(groups[1].Error, "row 4") || !strings.Contains(groups[3].Error, "not among") {
		t.Fatalf("got %+v", r)
	}

	fitCounts(t, "y,x,site\n2,-1,c\n9,2,c\n", "--save=c.lgm")
	alone := decode[routedJSON](t, runLGM(t, "site,x\nc,1\n", "predict", "c.lgm", "--format=json"))
	if alone.Key, alone.Predictions[0].Row = "c", 3; !reflect.DeepEqual(groups[2], alone) {
		t.Errorf("got %+v, want %+v", groups[2], alone)
	}

	twins := decode[struct{ Groups []routedJSON }](t, runLGM(t, "site,x\na,1\ntwin,1\n", "predict", "all.lgm", "--scale=link", "--draws=1000", "--format=json")).Groups
	if r := stat.Correlation(twins[0].Predictions[0].Draws, twins[1].Predictions[0].Draws, nil); r*r > 0.02 {
		t.Errorf("the draws of two keys have the correlation %v", r)
	}
}

func TestAMistakeOfAllGroupsIsReportedOnce(t *testing.T) {
	if got := fitCounts(t, counts, "--by=site", "--family=poison"); got.code != exitFailure || strings.Count(got.err, "did you mean") != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestABatchWithoutAFitLeavesTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("all.lgm", []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	got := fitCounts(t, counts, "--by=site", "--save=all.lgm", "--family=beta")
	kept, _ := os.ReadFile("all.lgm")
	if files, _ := os.ReadDir("."); got.code != exitFailure || string(kept) != "old" || len(files) != 1 {
		t.Errorf("got %+v, and the files %v", got, files)
	}
}
