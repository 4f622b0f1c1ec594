package report

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/prior"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const hostile = `<img src=x>, "a"`

// shops has the sales of three shops over eight months. They rise with time, and from shop to shop.
type shops struct {
	y, x   []float64
	shop   []string
	month  []time.Time
	places []mesh.Point
}

func newShops() (s shops) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 48 {
		shop, month := i%3, i/6
		s.y, s.x = append(s.y, float64(3*shop+month)+0.3*random.NormFloat64()), append(s.x, random.NormFloat64())
		s.shop, s.month = append(s.shop, []string{"a", hostile, "c"}[shop]), append(s.month, time.Date(2020, time.Month(1+month), 1, 0, 0, 0, 0, time.UTC))
		s.places = append(s.places, mesh.Point{X: float64(shop), Y: random.Float64()})
	}
	return s
}

func (s shops) fit(t *testing.T, engine lgm.Engine, terms ...lgm.Term) Fit {
	model := lgm.Model{Likelihood: likelihood.Gaussian{Y: s.y}, Fixed: []lgm.Covariate{lgm.Intercept()}, Terms: terms}
	return Fit{Posterior: must(lgm.Fit(t.Context(), model, lgm.Options{Engine: engine})), Model: model}
}

func pageOf(t *testing.T, f Fit) string {
	t.Helper()
	var page strings.Builder
	if err := f.WriteHTML(t.Context(), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestThePageLeadsWithTheVerdictAndEscapesText(t *testing.T) {
	s := newShops()
	for engine, want := range map[lgm.Engine]string{
		lgm.Auto{}: "can be trusted, but read the notes",
		lgm.INLA{}: "has not been checked",
		lgm.NUTS{Chains: 2, Warmup: 20, Draws: 20}: "Do not rely",
	} {
		f := s.fit(t, engine, lgm.Term{Name: hostile, Field: gmrf.IID{}, Labels: s.shop})
		f.Title, f.Formula, f.Response, f.Notes = hostile, hostile, hostile, []string{hostile}
		page := pageOf(t, f)
		if top, _, _ := strings.Cut(page, "<table>"); !strings.Contains(top, want) {
			t.Errorf("%v: the top of the page lacks %q", engine, want)
		}
		for _, banned := range []string{"<img", "<script", `href="http`, "NaN"} {
			if strings.Contains(page, banned) {
				t.Errorf("%v: the page holds %q", engine, banned)
			}
		}
		if traced := strings.Contains(page, "<h2>Traces"); traced != f.Posterior.Account().Sampled {
			t.Errorf("%v: the page has traces: %v", engine, traced)
		}
	}
}

func TestEachKindOfTermGetsItsPlots(t *testing.T) {
	s := newShops()
	var squares []mesh.Region
	for i := range 3 {
		squares = append(squares, mesh.Region{mesh.Box{Min: mesh.Point{X: float64(i)}, Max: mesh.Point{X: float64(i + 1), Y: 1}}.Polygon()})
	}
	shapes := must(areal.NewMap(squares, []string{"a", hostile, "c"}))
	graph := must(shapes.Graph(t.Context(), areal.Contiguity{}))
	for want, term := range map[string]lgm.Term{
		"1 report.Line ":                   {Field: gmrf.RW1{}, Dates: s.month},
		"1 report.Intervals ":              {Field: gmrf.IID{}, Labels: s.shop},
		"2 report.Intervals x":             {Field: gmrf.Slopes{}, Labels: s.shop, Slopes: []lgm.Covariate{lgm.Intercept(), {Name: "x", Values: s.x}}},
		"3 report.Line c":                  {Field: gmrf.RW1{}, Dates: s.month, Replicate: s.shop},
		"3 report.Line " + hostile:         {Field: gmrf.IID{Levels: []string{"a", "c", hostile}}, Labels: s.shop, Group: &lgm.Group{Field: gmrf.RW1{}, Dates: s.month}},
		"3 report.Surface probability":     {Field: gmrf.Matern{MeshOptions: mesh.Options{MaxEdge: 1}}, Points: s.places},
		"18 report.Areas 2020-08-01: prob": {Name: "mapped", Field: gmrf.Besag{Graph: graph}, Labels: s.shop, Group: &lgm.Group{Field: gmrf.RW1{}, Dates: s.month}},
	} {
		if term.Name == "" {
			term.Name = "f"
		}
		f := s.fit(t, lgm.Mode{}, term)
		f.Maps = map[string]*areal.Map{"mapped": shapes}
		figure := must(f.Term(t.Context(), term.Name))
		last := figure.Plots[len(figure.Plots)-1]
		if got := fmt.Sprintf("%d %T %s", len(figure.Plots), last.Layers[len(last.Layers)-1], last.Title); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		svgTexts(t, figure)
	}
}

func TestIntervalsKeepTheirLabels(t *testing.T) {
	s := newShops()
	f := s.fit(t, lgm.INLA{}, lgm.Term{Name: "shop", Field: gmrf.IID{}, Labels: s.shop})
	intervals := must(f.Term(t.Context(), "shop")).Plots[0].Layers[1].(Intervals)
	for i, label := range []string{"c", hostile, "a"} {
		want := must(f.Posterior.Marginal("shop[" + label + "]")).Quantile(0.975)
		if intervals.Labels[i] != label || math.Abs(intervals.Upper[i]-want) > 0.01 {
			t.Errorf("row %d is %q up to %v, want %q up to %v", i, intervals.Labels[i], intervals.Upper[i], label, want)
		}
	}
}

func TestThePriorDrawnIsThatOfTheDeviation(t *testing.T) {
	s := newShops()
	f := s.fit(t, lgm.INLA{}, lgm.Term{Name: "shop", Field: gmrf.IID{Scale: prior.PCPrecision(2, 0.1)}, Labels: s.shop})
	drawn := must(f.Marginals("shop.sd")).Plots[0].Layers[1].(Density).Of
	if below := quad.Fixed(drawn.Prob, 0, 2, 50, nil, 0); math.Abs(below-0.9) > 1e-9 {
		t.Errorf("P(sd < 2) = %v, want 0.9", below)
	}
}

func TestFitRefuses(t *testing.T) {
	f := newShops().fit(t, lgm.Mode{})
	_, noTerm := f.Term(t.Context(), "none")
	_, noParameter := f.Marginals("none")
	for i, err := range []error{noTerm, noParameter, Fit{}.WriteHTML(t.Context(), io.Discard)} {
		if !errors.Is(err, fault.ErrInput) {
			t.Errorf("case %d: got %v, want an input error", i, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := f.WriteHTML(ctx, io.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}

func TestAForecastMarksTheRowsWithoutAResponse(t *testing.T) {
	s := newShops()
	for row := 42; row < 48; row++ {
		s.y[row] = math.NaN()
	}
	f := s.fit(t, lgm.INLA{}, lgm.Term{Name: "shop", Field: gmrf.IID{}, Labels: s.shop}, lgm.Term{Name: "month", Field: gmrf.RW2{}, Dates: s.month})
	layers := must(f.Forecast(t.Context())).Plots[0].Layers
	predicted, data := layers[1].(Line), layers[2].(Points)
	// The mean over the shops is 3 plus the month.
	if !math.IsNaN(predicted.X[5]) || math.Abs(predicted.X[7]-float64(s.month[47].Unix())) > 1 || predicted.Lower[7] > 10 || predicted.Upper[7] < 10 || predicted.Upper[7] > 12 {
		t.Errorf("the forecast is %+v", predicted)
	}
	if !math.IsNaN(data.Y[7]) || math.Abs(data.Y[6]-9) > 0.4 {
		t.Errorf("the data are %v", data.Y)
	}
}

func TestThePageTellsOfAModelThatMissesTheData(t *testing.T) {
	y := make([]float64, 200)
	for row := range y {
		y[row] = float64(20 * (row % 2))
	}
	model := lgm.Model{Likelihood: likelihood.Poisson{Y: y}, Fixed: []lgm.Covariate{lgm.Intercept()}}
	f := Fit{Posterior: must(lgm.Fit(t.Context(), model, lgm.Options{}))}
	if !strings.Contains(pageOf(t, f), "the model misses the data") {
		t.Error("a Poisson model passes for counts of 0 and 20")
	}
	layers := must(f.Checks(t.Context())).Plots[1].Layers
	if simulated, data := layers[0].(Line), layers[1].(Points); math.Abs(data.Y[0]-0.5) > 1e-9 || simulated.Upper[0] > 0.05 {
		t.Errorf("the lowest bin holds %v of the data, and up to %v of simulations", data.Y[0], simulated.Upper[0])
	}
}

func TestResponsesAreDrawnAsTheyWereGiven(t *testing.T) {
	y := []float64{1, 2, math.NaN(), 7, 4}
	for _, family := range []likelihood.Family{
		likelihood.LogNormal{Y: y}, likelihood.Hurdle{Counts: likelihood.Poisson{Y: y}}, likelihood.ZeroInflated{Counts: likelihood.Poisson{Y: y}},
	} {
		f := Fit{Posterior: must(lgm.Fit(t.Context(), lgm.Model{Likelihood: family, Fixed: []lgm.Covariate{lgm.Intercept()}}, lgm.Options{Engine: lgm.INLA{}}))}
		if got := f.responses(); fmt.Sprint(got) != fmt.Sprint(y) {
			t.Errorf("%T: got %v", family, got)
		}
	}
}

func TestATrendSpansItsTimes(t *testing.T) {
	s := newShops()
	for _, step := range []time.Duration{time.Hour, 24 * time.Hour, 7 * 24 * time.Hour} {
		var times []time.Time
		for row := range s.y {
			times = append(times, s.month[0].Add(time.Duration(row)*step))
		}
		f := s.fit(t, lgm.Mode{}, lgm.Term{Name: "t", Field: gmrf.RW1{Knots: 5}, Dates: times})
		for i, x := range must(f.Term(t.Context(), "t")).Plots[0].Layers[1].(Line).X {
			if want := float64(times[0].Unix()) + float64(i)*47/4*step.Seconds(); math.Abs(x-want) > 1 {
				t.Errorf("with a step of %v, knot %d is at %v, want %v", step, i, x, want)
			}
		}
	}
}
