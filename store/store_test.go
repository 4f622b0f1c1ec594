package store_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/testdata"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
	"github.com/latentgo/latent/store"
	"github.com/latentgo/latent/table"
)

var levels = []float64{0.05, 0.5, 0.95}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rowsOf simulates n rows, at times from first on.
func rowsOf(first, n int) *table.Table {
	rng := rand.New(rand.NewPCG(3, uint64(first)))
	var text strings.Builder
	text.WriteString("y,yes,t,week,x,year,g,h,east,north\n")
	for i := first; i < first+n; i++ {
		x := rng.NormFloat64()
		fmt.Fprintf(&text, "%.0f,%d,%d,%d,%.3f,%d,g%d,h%d,%.3f,%.3f\n", math.Exp(1+0.3*x+math.Sin(float64(i)/4)+0.3*rng.NormFloat64()),
			rng.IntN(2), i, i/4, x, 2020+i%3, i%4, i%36/12+i/36, 0.1+0.8*rng.Float64(), 0.1+0.8*rng.Float64())
	}
	return must(table.ReadCSV(strings.NewReader(text.String()), table.Options{}))
}

func fitOf(t testing.TB, spec formula.Spec, engine lgm.Engine, data *table.Table) *store.Fit {
	design := must(formula.Build(t.Context(), spec, data))
	return must(store.New(t.Context(), must(lgm.Fit(t.Context(), design.Model, lgm.Options{Engine: engine})), design.Coding))
}

func encode(fit *store.Fit) []byte {
	var file bytes.Buffer
	if err := fit.Encode(&file); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func requireSamePredictions(t *testing.T, fit *store.Fit, rows *table.Table) {
	t.Helper()
	file := encode(fit)
	loaded := must(store.Decode(t.Context(), bytes.NewReader(file), store.Options{}))
	if !bytes.Equal(encode(loaded), file) {
		t.Error("the loaded fit is saved as other bytes")
	}
	for _, scale := range []lgm.Scale{lgm.Link, lgm.Response, lgm.Observation} {
		var answers [2][]any
		for k, f := range []*store.Fit{fit, loaded} {
			p := must(f.PredictTable(t.Context(), rows, lgm.PredictOptions{Scale: scale, Draws: 50, Threads: 1 + 2*k}))
			answers[k] = []any{must(p.Summary(t.Context(), levels)), must(p.Totals(t.Context(), nil, nil)), p.Unseen(0)}
		}
		if !reflect.DeepEqual(answers[0], answers[1]) {
			t.Errorf("on the scale %v the loaded fit predicts\n%v\nand the fit in memory\n%v", scale, answers[1][0], answers[0][0])
		}
	}
}

var savedModels = []struct {
	formula, family string
	engine          lgm.Engine
}{
	{"y ~ x + year + (1 | g) + (1 | h)", "poisson", lgm.Auto{Tolerance: 0.1}},
	{"y ~ factor(g) + offset(log(year)) + ar1(t)", "negbinomial", lgm.INLA{}},
	{"y ~ rw2(t) + (1 + x | g)", "gaussian", lgm.Mode{}},
	{"y ~ rw1(week, replicate=g) + seasonal(t, period=4)", "gaussian", lgm.INLA{}},
	{"y ~ ou(t) + ar(week, order=2)", "hurdle_poisson", lgm.Mode{}},
	{"y ~ matern(east, north, max_edge=0.5)", "zero_inflated_poisson", lgm.Mode{}},
	{"yes ~ x + rw1(t)", "bernoulli", lgm.Exact{Chains: 2, Warmup: 20, Draws: 20}},
	{"y ~ 0 + ar1(t)", "poisson", lgm.NUTS{Chains: 2, Warmup: 30, Draws: 30}},
	{"y ~ 1", "gaussian", lgm.INLA{}},
}

func TestLoadedFitPredictsTheSame(t *testing.T) {
	for _, m := range savedModels {
		t.Run(m.formula, func(t *testing.T) {
			requireSamePredictions(t, fitOf(t, formula.Spec{Formula: m.formula, Family: m.family}, m.engine, rowsOf(0, 36)), rowsOf(34, 6))
		})
	}
	for _, name := range []string{"binary-pairs", "germany"} {
		c := testdata.Load(name)
		data := must(table.ReadCSV(bytes.NewReader(must(fs.ReadFile(c.Files, "data.csv"))), table.Options{}))
		fit := fitOf(t, formula.Spec{Formula: c.Formula, Family: c.Family, FixedPrior: c.FixedPrior, Files: c.Files}, nil, data)
		requireSamePredictions(t, fit, must(data.Select([]int{0, 7, 99})))
	}
}

func TestSizeDoesNotFollowTheRows(t *testing.T) {
	spec := formula.Spec{Formula: "yes ~ x + (1 | g)", Family: "bernoulli"}
	small, large := len(encode(fitOf(t, spec, lgm.INLA{}, rowsOf(0, 500)))), len(encode(fitOf(t, spec, lgm.INLA{}, rowsOf(0, 10_000))))
	if large > 3*small/2 {
		t.Errorf("500 rows take %d bytes, and 10,000 take %d", small, large)
	}
}

var update = flag.Bool("update", false, "write the file of this version of the format, if there is none")

// A file of each version stays here, with what it predicted when it was written.
func TestFileOfVersion1(t *testing.T) {
	path, spec := "testdata/version1.lgm", formula.Spec{Formula: "y ~ x + rw1(week) + (1 | g)", Family: "poisson"}
	describe := func(fit *store.Fit) string {
		return fmt.Sprintf("%.6g\n", must(must(fit.PredictTable(t.Context(), rowsOf(22, 4), lgm.PredictOptions{Scale: lgm.Link})).Summary(t.Context(), nil)))
	}
	if _, err := os.Stat(path); *update && err != nil {
		fit := fitOf(t, spec, nil, rowsOf(0, 24))
		if err := errors.Join(fit.Save(path), os.WriteFile(path+".txt", []byte(describe(fit)), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	fit := must(store.Load(t.Context(), path, store.Options{}))
	if got, want := describe(fit), string(must(os.ReadFile(path+".txt"))); strings.TrimSpace(got) != strings.TrimSpace(want) {
		t.Errorf("it predicts %s, and did predict %s", got, want)
	}
	if s := fit.Summary; s.Engine != "auto" || !strings.Contains(s.Text, "week.sd") || s.Parameters[1].Name != "week.prec" || !math.IsNaN(float64(s.Parameters[1].Mean)) {
		t.Errorf("its summary is %+v", s)
	}
}

func TestBrokenFilesAreRefusedByName(t *testing.T) {
	file := must(os.ReadFile("testdata/version1.lgm"))
	refuse := func(data []byte, options store.Options, kind error, words string) {
		t.Helper()
		if _, err := store.Decode(t.Context(), bytes.NewReader(data), options); !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
			t.Fatalf("%d bytes give %v, want %q", len(data), err, words)
		}
	}
	changed := func(at int, bits byte) []byte {
		data := bytes.Clone(file)
		data[at] ^= bits
		return data
	}
	for size := 0; size < len(file); size += 1 + size/8 {
		refuse(file[:size], store.Options{}, lgm.ErrInput, "cut short")
		if size >= 20 {
			refuse(changed(size, 4), store.Options{}, lgm.ErrInput, "damaged")
		}
	}
	refuse(file[:len(file)-1], store.Options{}, lgm.ErrInput, "cut short")
	refuse(changed(8, 3), store.Options{}, lgm.ErrInput, "version 2")
	refuse([]byte("y,x\n1,2\n"), store.Options{}, lgm.ErrInput, "not a saved fit")
	refuse(file, store.Options{MemoryLimit: 1000}, lgm.ErrLimit, "memory")
	refuse(binary.LittleEndian.AppendUint64(bytes.Clone(file[:12]), 1<<60)[:24], store.Options{}, lgm.ErrLimit, "memory")
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	directory := t.TempDir()
	path, failure := filepath.Join(directory, "fit.lgm"), errors.New("the disk is full")
	for _, step := range []struct {
		text, want string
		err        error
	}{{"old", "old", nil}, {"half", "old", failure}, {"new", "new", nil}} {
		err := store.WriteFile(path, func(w io.Writer) error {
			io.WriteString(w, strings.Repeat(step.text, 1<<16))
			return step.err
		})
		if got := must(os.ReadFile(path)); err != step.err || string(got) != strings.Repeat(step.want, 1<<16) || len(must(os.ReadDir(directory))) != 1 {
			t.Errorf("writing %q gives %v, and leaves %.8q", step.text, err, got)
		}
	}
}

// ownField is a field from outside the library.
type ownField struct{}

func (ownField) Compile(ctx context.Context, _ gmrf.Data) (*gmrf.Structure, error) {
	s, err := gmrf.IID{N: 3}.Compile(ctx, gmrf.Data{})
	return &gmrf.Structure{Hypers: s.Hypers, Pattern: s.Pattern, NewPrecision: s.NewPrecision}, err
}

func TestOwnFieldAndFamilyAreSuppliedAgain(t *testing.T) {
	family := func(y ...float64) likelihood.Custom {
		return likelihood.Custom{Name: "waiting", Y: y, LogProb: func(_ int, y, eta float64, _ []float64) float64 { return -eta - y*math.Exp(-eta) },
			Mean: func(_ int, eta float64, _ []float64) float64 { return math.Exp(eta) }}
	}
	intercept := lgm.Intercept()
	intercept.Prior = prior.Normal(0, 2)
	model := lgm.Model{Likelihood: family(1, 3, 0.5, 7, 2, 4), Fixed: []lgm.Covariate{intercept}, Terms: []lgm.Term{{Name: "u", Field: ownField{}, Index: []int{0, 1, 0, 2, 1, 2}}}}
	post := must(lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.INLA{}}))
	file := encode(must(store.New(t.Context(), post, nil)))
	if _, err := store.Decode(t.Context(), bytes.NewReader(file), store.Options{}); err == nil || !strings.Contains(err.Error(), "ownField") {
		t.Errorf("without the field, loading gives %v", err)
	}
	fit := must(store.Decode(t.Context(), bytes.NewReader(file), store.Options{Fields: map[string][]gmrf.Field{"u": {ownField{}}}}))
	rows := lgm.Model{Terms: []lgm.Term{{Name: "u", Index: []int{2}}}}
	if _, err := fit.Predict(t.Context(), rows, lgm.PredictOptions{}); err == nil || !strings.Contains(err.Error(), "waiting") {
		t.Errorf("without the family, predicting gives %v", err)
	}
	rows.Likelihood = family(math.NaN())
	got := must(must(fit.Predict(t.Context(), rows, lgm.PredictOptions{})).Summary(t.Context(), levels))[0]
	if want := must(must(post.Fitted(t.Context(), lgm.PredictOptions{})).Summary(t.Context(), levels))[3]; !reflect.DeepEqual(got, want) {
		t.Errorf("the loaded fit predicts %v, want %v", got, want)
	}
}
