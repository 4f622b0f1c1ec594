package cholesky

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/testmatrix"
)

// toCSC stores both triangles, as users' matrices come: rows in no order, and entries in two parts.
func toCSC(m testmatrix.Matrix) *sparse.CSC {
	type part struct {
		row   int
		value float64
	}
	columns := make([][]part, m.Size())
	eachEntry(m, func(k, i, j int) {
		columns[j] = append(columns[j], part{i, m.Values[k] / 2}, part{i, m.Values[k] / 2})
		if i != j {
			columns[i] = append(columns[i], part{j, m.Values[k]})
		}
	})
	rng := rand.New(rand.NewPCG(6, 6))
	start, rows, values := []int{0}, []int{}, []float64{}
	for _, column := range columns {
		for _, k := range rng.Perm(len(column)) {
			rows, values = append(rows, column[k].row), append(values, column[k].value)
		}
		start = append(start, len(rows))
	}
	return sparse.NewCSC(m.Size(), m.Size(), start, rows, values)
}

func requireRefusal(t *testing.T, err, reason error, text string) {
	t.Helper()
	if !errors.Is(err, reason) || !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want %q with %q", err, reason, text)
	}
}

func TestCSC(t *testing.T) {
	for _, m := range bothPaths(t) {
		s, err := Analyze(toCSC(m))
		must(t, err)
		f := s.NewFactor()
		must(t, f.Factorize(toCSC(m)))
		checkAgainstDense(t, m, f)

		tidy := sparse.NewCOO(m.Size(), m.Size(), nil, nil, nil)
		for _, upper := range []bool{true, false} {
			eachEntry(m, func(k, i, j int) {
				if !upper {
					tidy.Set(i, j, m.Values[k])
				} else if i != j {
					tidy.Set(j, i, m.Values[k])
				}
			})
		}
		raw := tidy.ToCSC().RawMatrix()
		clear(f.triangles.lower)
		if !f.triangles.readTidy(raw.Indptr, raw.Ind, raw.Data, s.pattern) || !slices.Equal(f.triangles.lower, m.Values) {
			t.Error("a sorted matrix is not read in one pass")
		}
	}
}

func TestBadCSC(t *testing.T) {
	csc := func(start, rows []int, values ...float64) *sparse.CSC {
		return sparse.NewCSC(len(start)-1, len(start)-1, start, rows, values)
	}
	start, rows := []int{0, 2, 4, 5}, []int{0, 1, 0, 1, 2}
	good := csc(start, rows, 2, 1, 1, 2, 3)
	s, err := Analyze(good)
	must(t, err)
	f := s.NewFactor()
	for _, c := range []struct {
		a      *sparse.CSC
		reason error
		text   string
	}{
		{csc(start, rows, 2, 1, 1.5, 2, 3), ErrNotSymmetric, "row 1, column 0"},
		{csc([]int{0, 2, 3, 4}, []int{0, 1, 1, 2}, 2, 1, 2, 3), ErrNotSymmetric, "both triangles"},
		{sparse.NewCSC(2, 3, []int{0, 0, 0, 0}, nil, nil), ErrNotSymmetric, "2 rows and 3 columns"},
		{csc(start, rows, 2, 1, math.NaN(), 2, 3), ErrNotFinite, "row 0, column 1"},
		{csc(start, rows, 2, 1, 1, math.Inf(1), 3), ErrNotFinite, "row 1, column 1"},
		{csc(start, rows, 2, 1, 1, 2, 0), ErrNotPositiveDefinite, "row 2"},
		{csc(start, rows, 2, 3, 3, 2, 3), ErrNotPositiveDefinite, "pivot"},
		{csc([]int{0, 2, 3, 5}, []int{0, 2, 1, 0, 2}, 2, 1, 2, 1, 3), ErrPattern, "row 2, column 0"},
		{csc([]int{0, 1}, []int{0}, 1), ErrPattern, "size 1"},
		{csc(start, []int{0, 1, 0, 1, 7}, 2, 1, 1, 2, 3), ErrPattern, "row 7"},
		{csc([]int{0, 4, 2, 5}, rows, 2, 1, 1, 2, 3), ErrPattern, "column pointers"},
		{nil, ErrPattern, "nil"},
	} {
		requireRefusal(t, f.Factorize(c.a), c.reason, c.text)
		if !math.IsNaN(f.LogDet()) {
			t.Errorf("%s: the last determinant outlives the error", c.text)
		}
		must(t, f.Factorize(good))
		requireNear(t, "log-determinant", []float64{f.LogDet()}, []float64{math.Log(9)})
	}
}

func TestBadPattern(t *testing.T) {
	for text, p := range map[string]Pattern{
		"must run from 0": {},
		"length of Row":   {[]int{0, 2}, []int32{0}},
		"does not ascend": {[]int{0, 5, 2}, []int32{0, 1}},
		"diagonal":        {[]int{0, 1, 2}, []int32{1, 1}},
		"row 2 after":     {[]int{0, 2, 3}, []int32{0, 2, 1}},
		"row 0 after":     {[]int{0, 2, 3}, []int32{0, 0, 1}},
	} {
		_, err := AnalyzePattern(t.Context(), p, Options{})
		requireRefusal(t, err, ErrPattern, text)
	}
}

func TestEveryBadValueIsCaught(t *testing.T) {
	for _, m := range bothPaths(t) {
		f := factorOf(t, m, 1)
		want := inverseOf(t, f)
		for k := 0; k < len(m.Values); k += 1 + k/20 {
			for bad, reason := range map[float64]error{math.NaN(): ErrNotFinite, math.Inf(1): ErrNotFinite, -1e3: ErrNotPositiveDefinite} {
				values := slices.Clone(m.Values)
				values[k] = bad
				requireRefusal(t, f.FactorizeValues(t.Context(), values), reason, "row")
			}
		}
		x := make([]float64, m.Size())
		if f.Solve(x); !math.IsNaN(x[0]) || !math.IsNaN(f.QuadraticForm(nil, nil)) {
			t.Error("a failed factor gives numbers")
		}
		requireRefusal(t, f.SelectedInverse(t.Context(), slices.Clone(want)), ErrNotFactorized, "")
		requireRefusal(t, f.FactorizeValues(t.Context(), m.Values[1:]), ErrPattern, "values")

		must(t, f.FactorizeValues(t.Context(), m.Values))
		requireRefusal(t, f.SelectedInverse(t.Context(), nil), ErrPattern, "room")
		if !slices.Equal(inverseOf(t, f), want) {
			t.Error("the failures left a trace")
		}
	}
}

// impatient is cancelled after it has been asked a number of times.
type impatient struct {
	context.Context
	patience int
}

func (c *impatient) Err() error {
	if c.patience--; c.patience < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationAtEveryCheck(t *testing.T) {
	for _, m := range bothPaths(t) {
		f := factorOf(t, m, 1)
		want := inverseOf(t, f)
		for _, call := range []func(context.Context) error{
			func(ctx context.Context) error {
				_, err := AnalyzePattern(ctx, f.symbolic.pattern, Options{Threads: 1})
				return err
			},
			func(ctx context.Context) error { return f.FactorizeValues(ctx, m.Values) },
			func(ctx context.Context) error { return f.SelectedInverse(ctx, slices.Clone(want)) },
		} {
			patience := 0
			for ; ; patience++ {
				ctx := &impatient{t.Context(), patience}
				err := call(ctx)
				if ctx.patience >= 0 {
					must(t, err)
					break
				}
				if !errors.Is(err, context.Canceled) {
					t.Fatalf("got %v after cancellation", err)
				}
			}
			if patience == 0 || !slices.Equal(inverseOf(t, f), want) {
				t.Errorf("the context was asked %d times, or cancellation left a trace", patience)
			}
		}
	}
}
