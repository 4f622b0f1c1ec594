package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/latentgo/latent/internal/testdata"
)

type ran struct {
	code     int
	out, err string
}

func runLGM(t *testing.T, input string, args ...string) ran {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var out, err bytes.Buffer
	code := run(t.Context(), console{strings.NewReader(input), &out, &err}, args)
	return ran{code, out.String(), err.String()}
}

type fitJSON struct {
	Key, Error, Engine string
	Divergences        *int
	Probabilities      []float64
	Parameters         []struct {
		Name, Kind string
		Mean, SD   *float64
		Quantiles  []float64
		RHat       *float64
	}
}

func decode[T any](t *testing.T, r ran) (result T) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.out), &result); err != nil {
		t.Fatalf("%v: exit code %d, %s%s", err, r.code, r.out, r.err)
	}
	return result
}

const counts = "y,x,site\n3,0.5,a\n7,1.5,a\n4,0.25,b\n12,2.5,b\n2,-1,c\n9,2,c\n"

func fitCounts(t *testing.T, input string, flags ...string) ran {
	t.Helper()
	return runLGM(t, input, append([]string{"fit", "-f", "y ~ x + (1 | site)", "--family", "poisson", "--engine", "inla"}, flags...)...)
}

func TestFitMatchesAnExactPosterior(t *testing.T) {
	c := testdata.Load("nhtemp")
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", c.Files); err != nil {
		t.Fatal(err)
	}
	got := decode[fitJSON](t, runLGM(t, "", "fit", "data.csv", "--formula", c.Formula, "--family", c.Family, "--fixed-prior", c.FixedPrior,
		"--format", "json", "--quantiles", "0.1,0.9"))
	found := 0
	for _, row := range got.Parameters {
		for _, want := range c.Parameters {
			if want.Name != row.Name {
				continue
			}
			if found++; want.Kind != row.Kind || math.Abs(c.CDF(row.Name, row.Quantiles[1])-0.9) > 0.02 {
				t.Errorf("%s is %s with the quantiles %v", row.Name, row.Kind, row.Quantiles)
			}
		}
	}
	if found != len(c.Parameters) {
		t.Errorf("found %d of %d parameters", found, len(c.Parameters))
	}
}

func TestReferenceCasesHaveEveryName(t *testing.T) {
	for _, name := range testdata.Names() {
		c := testdata.Load(name)
		t.Chdir(t.TempDir())
		if err := os.CopyFS(".", c.Files); err != nil {
			t.Fatal(err)
		}
		got, kinds := runLGM(t, "", "fit", "data.csv", "-f", c.Formula, "--family", c.Family, "--fixed-prior", c.FixedPrior, "--engine=mode", "--format=json"), map[string]string{}
		for _, row := range decode[fitJSON](t, got).Parameters {
			kinds[row.Name] = row.Kind
		}
		for _, want := range c.Parameters {
			if kinds[want.Name] != want.Kind {
				t.Errorf("%s has no %s parameter %s", name, want.Kind, want.Name)
			}
		}
	}
}

func TestFormulaReadsFilesBesideTheWorkingDirectory(t *testing.T) {
	c, folder := testdata.Load("germany"), t.TempDir()
	if err := os.CopyFS(folder+"/maps", c.Files); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder + "/maps")
	data, _ := fs.ReadFile(c.Files, "data.csv")
	got := runLGM(t, string(data), "fit", "-", "-f", `y ~ offset(log(E)) + besag(region, graph="../maps/germany.graph")`, "--family=poisson", "--engine=mode")
	if got.code != 0 || !strings.Contains(got.out, "region: 544 labels") {
		t.Errorf("got %+v", got)
	}
}

func TestSavedFormsGiveOneAnswer(t *testing.T) {
	want := fitCounts(t, counts, "--format", "csv")
	european := strings.NewReplacer(",", " ; ", ".", ",", "\n", "\r\n\r\n").Replace(counts)
	for _, input := range []string{"\ufeffVisits in 2024\n\n" + european, strings.ReplaceAll(counts, ",", "\t")} {
		if got := fitCounts(t, input, "--format", "csv"); got != want || got.code != 0 {
			t.Errorf("%q gave %+v, want %+v", input, got, want)
		}
	}
}

func TestOutputDoesNotDependOnThreads(t *testing.T) {
	timing := regexp.MustCompile(`"seconds":[^,]*`)
	for _, flags := range [][]string{{"--engine=auto"}, {"--engine=nuts", "--warmup=50", "--draws=50"}, {"--by=site"}} {
		var want string
		for _, threads := range []string{"1", "8"} {
			got := fitCounts(t, counts, append(flags, "--format=json", "--seed=3", "--threads="+threads)...)
			text := timing.ReplaceAllString(got.out, "")
			if got.code != 0 || want != "" && text != want {
				t.Errorf("%v on %s threads: %+v", flags, threads, got)
			}
			want = text
		}
	}
}

func TestTableShowsQuantilesAndReadings(t *testing.T) {
	if got := fitCounts(t, counts, "--quantiles=0.1"); !strings.Contains(got.out, " 10% ") || !strings.Contains(got.out, "site: 3 labels (a, b, c)") {
		t.Errorf("got %+v", got)
	}
}

func TestSampledFitHasDiagnostics(t *testing.T) {
	got := decode[fitJSON](t, fitCounts(t, counts, "--engine=nuts", "--chains=2", "--warmup=50", "--draws=50", "--format=json"))
	sampled := 0
	for _, row := range got.Parameters {
		if row.RHat != nil {
			sampled++
		}
	}
	if got.Engine != "nuts" || got.Divergences == nil || sampled == 0 {
		t.Errorf("got %+v", got)
	}
}

func TestLabelsStayText(t *testing.T) {
	const label = "=1+\"\\é\x1b[2J"
	input := "y,x,site\n" + strings.Repeat(`3,1,"`+strings.ReplaceAll(label, `"`, `""`)+"\"\n", 2)
	records, err := csv.NewReader(strings.NewReader(fitCounts(t, input, "--by=site", "--format=csv").out)).ReadAll()
	if err != nil || len(records) < 2 || records[0][0] != "site" || records[1][0] != "'"+label {
		t.Errorf("got %q, %v", records, err)
	}
	if got := decode[struct{ Groups []fitJSON }](t, fitCounts(t, input, "--by=site", "--format=json")); got.Groups[0].Key != label {
		t.Errorf("the key is %q", got.Groups[0].Key)
	}
	if got := fitCounts(t, input, "--by=site"); strings.Contains(got.out+got.err, "\x1b") {
		t.Errorf("an escape reached the terminal: %q", got.out)
	}
}

func TestGroupsAreFittedAlone(t *testing.T) {
	r := fitCounts(t, strings.Replace(counts, "12,2.5", "-1,2.5", 1), "--by=site", "--format=json")
	groups := decode[struct{ Groups []fitJSON }](t, r).Groups
	if r.code != exitFailure || len(groups) != 3 || !strings.Contains(groups[1].Error, "row 4") || !strings.Contains(r.err, "1 of 3 groups failed") {
		t.Fatalf("got %+v", r)
	}
	alone := decode[fitJSON](t, fitCounts(t, "y,x,site\n2,-1,c\n9,2,c\n", "--format=json"))
	if alone.Key = "c"; !reflect.DeepEqual(groups[2], alone) {
		t.Errorf("got %+v, want %+v", groups[2], alone)
	}
}

func TestFailuresNameTheMend(t *testing.T) {
	for _, c := range []struct {
		input, flag string
		code        int
		message     string
	}{
		{counts, "--draws=10", exitUsage, "--engine nuts or exact"},
		{counts, "--tolerance=0.1", exitUsage, "--engine auto"},
		{counts, "--engine=nust", exitUsage, `did you mean "nuts"?`},
		{counts, "--famly=poisson", exitUsage, "did you mean --family?"},
		{counts, "--quantiles=2.5", exitUsage, "between 0 and 1"},
		{counts, "--memory-limit=1", exitUsage, "500MB"},
		{counts, "--memory-limit=0.1KB", exitFailure, "limit"},
		{counts, "--prior=z=flat", exitFailure, "the coefficients are (Intercept), x"},
		{counts, "--missing=1.5", exitFailure, `column "x", row 2`},
		{counts, "absent.csv", exitFailure, "absent.csv"},
		{"y;x;site\n1;1.234;a\n", "-", exitFailure, "--decimal"},
		{"y,x,site\n1,01/02/2024,a\n", "-", exitFailure, "--dates"},
	} {
		if got := fitCounts(t, c.input, c.flag); got.code != c.code || got.out != "" || !strings.Contains(got.err, c.message) {
			t.Errorf("%s: got %+v, want %d and %s", c.flag, got, c.code, c.message)
		}
	}
}

func TestInterruptEndsAWaitForInput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	input, pipe := io.Pipe()
	defer pipe.Close()
	if code := run(ctx, console{input, io.Discard, io.Discard}, []string{"fit", "-f", "y ~ 1"}); code != exitInterrupted {
		t.Errorf("the exit code is %d", code)
	}
}

func TestEveryCommandHasHelp(t *testing.T) {
	for _, command := range commands() {
		if got := runLGM(t, "", command.name, "--help"); got.code != 0 || !strings.Contains(got.out, "Examples:\n  lgm ") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestLongOutputIsTheSameOnAnyThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	input := []byte("y,x,site\n")
	for i := range 9000 {
		input = fmt.Appendf(input, "%d,%d,%d\n", i*i%7, i%5, i/2)
	}
	alone := decode[fitJSON](t, fitCounts(t, string(input), "--format", "json", "--threads", "1"))
	shared := decode[fitJSON](t, fitCounts(t, string(input), "--format", "json", "--threads", "3"))
	if len(alone.Parameters) < 4500 || !reflect.DeepEqual(alone, shared) {
		t.Errorf("one thread prints %d parameters, and three print %d that differ", len(alone.Parameters), len(shared.Parameters))
	}
}
