package gmrf_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/prior"
)

func dates(text ...string) (at gmrf.Locations) {
	for _, day := range text {
		at.Dates = append(at.Dates, must(time.Parse(time.DateOnly, day)))
	}
	return at
}

func TestNodesAndLabels(t *testing.T) {
	summer := time.FixedZone("summer", 2*60*60)
	for _, c := range []struct {
		specimen
		want string
	}{
		{specimen{gmrf.IID{}, labels("b", "NA", "01001", "b")}, "01001 NA b"},
		{specimen{gmrf.IID{}, labels("10", "9", "09", "-1")}, "-1 09 9 10"},
		{specimen{gmrf.IID{}, labels("10", "9", "0")}, "0 9 10"},
		{specimen{gmrf.IID{}, values(1e6, 2.5, 2.5)}, "2.5 1000000"},
		{specimen{gmrf.IID{Levels: []string{"B", "A", "C"}}, labels("A")}, "B A C"},
		{specimen{gmrf.AR1{}, values(10, 4, 6)}, "4 6 8 10"},
		{specimen{gmrf.AR1{Step: 1}, values(4, 6)}, "4 5 6"},
		{specimen{gmrf.AR1{}, values(0.1, 0.2, 0.5)}, "0.1 0.2 0.3 0.4 0.5"},
		{specimen{gmrf.AR1{}, values(2020, 2020.083, 2020.167, 2020.25)}, "2020 2020.083 2020.167 2020.25"},
		{specimen{gmrf.AR1{}, dates("2021-03-01", "2020-12-01", "2021-01-01")}, "2020-12-01 2021-01-01 2021-02-01 2021-03-01"},
		{specimen{gmrf.AR1{}, dates("2024-01-31", "2024-02-29", "2024-04-30")}, "2024-01-31 2024-02-29 2024-03-31 2024-04-30"},
		{specimen{gmrf.AR1{}, dates("1969-12-21", "1969-12-28", "1970-01-11")}, "1969-12-21 1969-12-28 1970-01-04 1970-01-11"},
		{specimen{gmrf.AR1{Calendar: gmrf.Week}, dates("2024-01-01", "2024-01-03", "2024-01-16")}, "2024-01-03 2024-01-10 2024-01-17"},
		{specimen{gmrf.AR1{}, gmrf.Locations{Dates: []time.Time{time.Date(2024, 3, 30, 0, 0, 0, 0, time.UTC), time.Date(2024, 4, 1, 0, 0, 0, 0, summer), time.Date(2024, 4, 2, 0, 0, 0, 0, summer)}}},
			"2024-03-30 2024-03-31 2024-04-01 2024-04-02"},
		{specimen{gmrf.RW1{}, values(1, 2, 5)}, "1 2 3 4 5"},
		{specimen{gmrf.RW2{}, values(1, 200, 501)}, "1 200 501"},
		{specimen{gmrf.RW2{Knots: 3}, values(0, 0.123, 1)}, "0 0.5 1"},
		{specimen{gmrf.RW1{Period: 4}, dates("2020-01-01", "2020-04-01", "2023-04-01")}, "2020-01-01 2020-04-01 2020-07-01 2020-10-01"},
		{specimen{gmrf.Product{Inner: gmrf.IID{}, Outer: gmrf.AR1{}}, within(labels("b", "a"), values(7, 8))}, "a,7 b,7 a,8 b,8"},
	} {
		s := compile(t, c.field, c.at)
		got := make([]string, s.Len())
		for v := range got {
			got[v] = s.Label(v)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s has the labels %v, want %s", s.Name, got, c.want)
		}
	}
}

func TestCycleKeepsItsPeriod(t *testing.T) {
	var at gmrf.Locations
	for day := range 240 {
		at.Dates = append(at.Dates, time.Date(2021, 1, 1+day, 0, 0, 0, 0, time.UTC))
	}
	s := compile(t, gmrf.RW2{Period: 365}, at)
	design := must(s.Place(t.Context(), dates("2021-08-28", "2021-09-01", "2022-01-01", "2020-12-31"))).Design
	if got := design.RawMatrix().Ind; s.Len() != 365 || !slices.Equal(got, []int{239, 243, 0, 364}) {
		t.Errorf("the dates lie at %v of %d nodes", got, s.Len())
	}
}

func TestSmoothOfAContinuousCovariate(t *testing.T) {
	rng, x := seeded(), make([]float64, 5000)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	s, design, err := gmrf.Compile(t.Context(), gmrf.RW2{}, gmrf.Data{Locations: values(x...)})
	if err != nil || s.Len() > 251 || s.Len() < 100 {
		t.Fatal(s.Name, err)
	}
	for i, got := range csr.Apply(design, s.Describe().Axis.Knots) {
		if math.Abs(got-x[i]) > 1e-12 {
			t.Fatalf("%v is interpolated as %v", x[i], got)
		}
	}
}

type panicking struct{}

func (panicking) Compile(context.Context, gmrf.Data) (*gmrf.Structure, error) { panic("oops") }

func TestRefusals(t *testing.T) {
	singular := toCSC(fromFunction(3, func(i, j int) float64 { return map[bool]float64{true: 0.2, false: -0.1}[i == j] }))
	lopsided := toCSC(fromFunction(2, func(i, j int) float64 { return float64(max(0, 1+i-j)) }))
	for _, c := range []struct {
		specimen
		kind error
		want string
	}{
		{specimen{nil, values(1)}, fault.ErrInput, "no Field"},
		{specimen{gmrf.IID{}, labels("a", "")}, fault.ErrInput, "row 2"},
		{specimen{gmrf.IID{N: 2}, gmrf.Locations{Index: []int{0, 2}}}, fault.ErrInput, "index 2 in row 2"},
		{specimen{gmrf.IID{}, gmrf.Locations{Index: []int{math.MaxInt}}}, fault.ErrLimit, "latent nodes"},
		{specimen{gmrf.IID{}, gmrf.Locations{Index: []int{1}, Values: []float64{1}}}, fault.ErrInput, "only one"},
		{specimen{gmrf.IID{Scale: prior.HalfNormal(-1)}, values(1)}, fault.ErrInput, "prior of sd"},
		{specimen{gmrf.AR1{}, values(1, math.NaN())}, fault.ErrInput, "row 2 is NaN"},
		{specimen{gmrf.AR1{}, labels("spring")}, fault.ErrInput, `"spring"`},
		{specimen{gmrf.AR1{}, values(1, 2.5, 3.7, 4.1)}, fault.ErrInput, "use ou"},
		{specimen{gmrf.AR1{Step: 2}, values(1, 3, 4)}, fault.ErrInput, "4 in row 3"},
		{specimen{gmrf.AR1{}, values(1, 2, 1e12)}, fault.ErrLimit, "1e+12 latent nodes"},
		{specimen{gmrf.AR{Order: 300, N: 1e6}, gmrf.Locations{}}, fault.ErrLimit, "entries"},
		{specimen{gmrf.RW2{}, values(1, 2, 1)}, fault.ErrInput, "at least 3"},
		{specimen{gmrf.RW2{Knots: 1e9}, values(1, 2)}, fault.ErrLimit, "knots"},
		{specimen{gmrf.RW2{Cyclic: true}, dates("2020-01-01", "2020-01-02")}, fault.ErrInput, "period"},
		{specimen{gmrf.RW2{Period: 365.25}, dates("2020-01-01", "2020-02-01")}, fault.ErrInput, "12 months"},
		{specimen{gmrf.Seasonal{Period: 12}, values(1, 2, 8)}, fault.ErrInput, "period of 12"},
		{specimen{gmrf.Besag{}, values(1)}, fault.ErrInput, "Graph"},
		{specimen{gmrf.BYM2{Graph: brokenMap()}, values(1, 57)}, fault.ErrInput, `area "57" in row 2`},
		{specimen{gmrf.Matern{Mesh: squareMesh(2)}, gmrf.Locations{Points: []mesh.Point{{X: 1, Y: 0.5}, {X: 1000, Y: 1000}}}}, fault.ErrInput, "row 2 is outside the mesh"},
		{specimen{gmrf.Generic{Matrix: singular}, gmrf.Locations{}}, fault.ErrInput, "Null"},
		{specimen{gmrf.Generic{Matrix: singular, Null: [][]float64{{1, 2, 3}}}, gmrf.Locations{}}, fault.ErrInput, "not zero"},
		{specimen{gmrf.Generic{Matrix: lopsided}, gmrf.Locations{}}, fault.ErrInput, "not symmetric"},
		{specimen{gmrf.Constrained{Field: gmrf.IID{N: 1}, SumToZero: true}, gmrf.Locations{}}, fault.ErrInput, "no value free"},
		{specimen{gmrf.Constrained{Field: gmrf.IID{N: 3}, Weights: [][]float64{{1, 1}}}, gmrf.Locations{}}, fault.ErrInput, "3 values"},
		{specimen{gmrf.Product{Inner: gmrf.IID{N: 1e5}, Outer: gmrf.RW1{N: 1e5}}, gmrf.Locations{}}, fault.ErrLimit, "1e+10"},
		{specimen{gmrf.Product{Inner: gmrf.IID{N: 2}, Outer: gmrf.AR1{N: 2, Scale: prior.HalfNormal(1)}}, gmrf.Locations{}}, fault.ErrInput, "no scale"},
		{specimen{panicking{}, values(1)}, nil, "oops"},
	} {
		_, _, err := gmrf.Compile(t.Context(), c.field, gmrf.Data{Locations: c.at})
		if err == nil || c.kind != nil && !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%T: the error is %q, want %v that says %q", c.field, err, c.kind, c.want)
		}
	}
	if _, err := compile(t, ring{N: 3}, gmrf.Locations{}).Describe().Rebuild(t.Context(), 0); err == nil || !strings.Contains(err.Error(), "ring") {
		t.Errorf("rebuilding a user's own field gives %v", err)
	}
}

func TestFillStopsWhenCancelled(t *testing.T) {
	s := compile(t, gmrf.Product{Inner: gmrf.Matern{Mesh: squareMesh(3)}, Outer: gmrf.IID{N: 2}}, gmrf.Locations{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	precision := s.NewPrecision()
	gmrf.SetContext(ctx, precision)
	if _, err := precision.Fill([]float64{0, 0}, make([]float64, len(s.Pattern.Row))); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestManyReplicatesStayLinear(t *testing.T) {
	s := compile(t, gmrf.Product{Inner: gmrf.RW1{N: 20}, Outer: gmrf.IID{N: 5000}}, gmrf.Locations{})
	if s.Constraints != nil || len(s.Pattern.Row) > 3*s.Len() || s.Values.NNZ() > 2*s.Len() {
		t.Errorf("%d constraints and %d entries for %d values", csr.Rows(s.Constraints), len(s.Pattern.Row), s.Len())
	}
}
