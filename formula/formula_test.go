package formula_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
	"github.com/latentgo/latent/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// csv reads a table whose rows are separated by spaces or line ends.
func csv(text string) *table.Table {
	return must(table.ReadCSV(strings.NewReader(strings.ReplaceAll(text, " ", "\n")), table.Options{}))
}

const sample = "y,n,x,g,h,t,day,e 1,2,0.5,b,u,1,2024-01-01,1 0,3,1.5,a,u,2,2024-01-02,0 2,2,-1,b,v,3,2024-01-07,2"

func files() fstest.MapFS {
	square := func(id string, x int) string {
		return fmt.Sprintf(`{"type":"Feature","properties":{"code":%q},"geometry":{"type":"Polygon","coordinates":[[[%[2]d,0],[%[3]d,0],[%[3]d,1],[%[2]d,1],[%[2]d,0]]]}}`, id, x, x+1)
	}
	return fstest.MapFS{
		"line.graph":    {Data: []byte("3\n1 1 2\n2 2 1 3\n3 1 2\n")},
		"oneway.graph":  {Data: []byte("3\n1 1 2\n2 1 3\n3 1 2\n")},
		"edges.csv":     {Data: []byte("from,to\nc,b\nb,a\n")},
		"map.geojson":   {Data: []byte(`{"type":"FeatureCollection","features":[` + square("c", 0) + "," + square("b", 1) + "," + square("a", 2) + "]}")},
		"nodes.csv":     {Data: []byte("x,y\n-5,-5\n5,-5\n5,5\n-5,5\n")},
		"triangles.csv": {Data: []byte("a,b,c\n1,2,3\n1,3,4\n")},
	}
}

func build(text, family string, data *table.Table) (*formula.Design, error) {
	return formula.Build(context.Background(), formula.Spec{Formula: text, Family: family, Files: files()}, data)
}

func names(covariates []lgm.Covariate) (names []string) {
	for _, c := range covariates {
		names = append(names, c.Name)
	}
	return names
}

func TestCovariatesAreThoseOfR(t *testing.T) {
	var cases []struct {
		Formula string
		Names   []string
		Columns [][]float64
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/design.json")), &cases); err != nil {
		t.Fatal(err)
	}
	data := csv(string(must(os.ReadFile("testdata/design.csv"))))
	for _, c := range cases {
		fixed := must(build("y ~ "+c.Formula, "", data)).Model.Fixed
		if !slices.Equal(names(fixed), c.Names) {
			t.Errorf("%s: got %q, want %q", c.Formula, names(fixed), c.Names)
			continue
		}
		for j, column := range fixed {
			if column.Name != "(Intercept)" && !floats.EqualApprox(column.Values, c.Columns[j], 1e-10) {
				t.Errorf("%s: %s is %v, want %v", c.Formula, column.Name, column.Values, c.Columns[j])
			}
		}
	}
}

func TestTermsAreThoseOfGo(t *testing.T) {
	times, x := []float64{1, 2, 3}, []float64{0.5, 1.5, -1}
	g := lgm.Term{Name: "g", Index: []int{1, 0, 1}, Field: gmrf.IID{Levels: []string{"a", "b"}}}
	slope := lgm.Term{Name: "g.x", Index: g.Index, Field: g.Field, By: x}
	half := prior.HalfNormal(2)
	for text, want := range map[string][]lgm.Term{
		"iid(g)":                {g},
		"(1|g)":                 {g},
		"iid(1 | `g`)":          {g},
		"(1 + x || g)":          {g, slope},
		"(1 | g) + (0 + x | g)": {g, slope},
		"(1 | g/h)":             {g, {Name: "g:h", Index: []int{1, 0, 2}, Field: gmrf.IID{Levels: []string{"a:u", "b:u", "b:v"}}}},
		"iid(x | g, sd=half_normal(2), cor=lkj(3))": {{Name: "g", Index: g.Index, Slopes: []lgm.Covariate{lgm.Intercept(), {Name: "x", Values: x}},
			Field: gmrf.Slopes{Levels: []string{"a", "b"}, Scale: half, Cor: prior.LKJ(3)}}},
		"ar1(t, name='f', prec=gamma(1, 5e-5), rho=pc_cor0(0.7, 1/10, positive=true), by=x, replicate=h)": {{Name: "f", Values: times, By: x,
			Replicate: []string{"u", "u", "v"}, Field: gmrf.AR1{Scale: prior.OnPrecision(prior.Gamma(1, 5e-5)), Rho: prior.PCPositiveCor(0.7, 0.1)}}},
		"ar(t, order=2, marginal_sd=half_normal(2))": {{Name: "t", Values: times, Field: gmrf.AR{Order: 2, MarginalScale: half}}},
		"ou(x, range=pc_range(1, 0.5))":              {{Name: "x", Values: x, Field: gmrf.OU{Range: prior.PCRange1D(1, 0.5)}}},
		"rw2(x, knots=10)":                           {{Name: "x", Values: x, Field: gmrf.RW2{Knots: 10}}},
		"rw1(weekday(day), cyclic=TRUE)":             {{Name: "weekday(day)", Values: []float64{1, 2, 7}, Field: gmrf.RW1{Cyclic: true, Period: 7}}},
		"seasonal(t, period=2, step=1)":              {{Name: "t", Values: times, Field: gmrf.Seasonal{Period: 2, Step: 1}}},
		"iid(g, group=rw1(t), sum_to_zero=true)":     {{Name: "g", Index: g.Index, Field: g.Field, SumToZero: true, Group: &lgm.Group{Field: gmrf.RW1{}, Values: times}}},
	} {
		if got := must(build("y ~ "+text, "", csv(sample))).Model.Terms; !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", text, got, want)
		}
	}
}

func TestAreasAreMatchedByLabel(t *testing.T) {
	for _, graph := range []string{`"edges.csv"`, `"./map.geojson", id="code", contiguity="rook"`} {
		design := must(build("y ~ besag(g, graph="+graph+")", "", csv(sample)))
		if mapped := design.Maps["g"] != nil; mapped != strings.Contains(graph, "geojson") || design.Response != "y" {
			t.Errorf("%s: got the maps %v of %s", graph, design.Maps, design.Response)
		}
		term := design.Model.Terms[0]
		if got := fmt.Sprint(term.Index, term.Field.(gmrf.Besag).Graph.Lists()); got != "[1 2 1] [[1] [0 2] [1]]" {
			t.Errorf("%s: got %s", graph, got)
		}
	}
}

func TestFamiliesAreThoseOfGo(t *testing.T) {
	y, n := []float64{1, 0, 2}, []float64{2, 3, 2}
	for text, want := range map[[2]string]likelihood.Family{
		{"y", "gaussian(known_sd=sqrt(n^2))"}:              likelihood.Gaussian{Y: y, KnownSD: n},
		{"y", `poisson(link="log", weights=n)`}:            likelihood.Weighted{Family: likelihood.Poisson{Y: y}, Weights: n},
		{"y", "binomial(trials=n, link=probit)"}:           likelihood.Binomial{Y: y, Trials: n, Link: likelihood.Probit},
		{"cbind(y, n - y)", "binomial"}:                    likelihood.Binomial{Y: y, Trials: n},
		{`I(g == "b")`, "binomial"}:                        likelihood.Bernoulli{Y: []float64{1, 0, 1}},
		{"n", "weibull(event=y > 0)"}:                      likelihood.Weibull{Y: n, Event: []float64{1, 0, 1}},
		{"y", "hurdle_negbinomial(zero=beta(1, 2))"}:       likelihood.Hurdle{Counts: likelihood.NegativeBinomial{Y: y}, Zero: prior.Beta(1, 2)},
		{"y", "tweedie(power=fixed(1.5),dispersion=flat)"}: likelihood.Tweedie{Y: y, Power: prior.Fixed(1.5), Dispersion: prior.Flat()},
	} {
		if got := must(build(text[0]+" ~ 1", text[1], csv(sample))).Model.Likelihood; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}

// In each mistake, the part that the error must mark stands between « and ».
var mistakes = []struct{ formula, family, message string }{
	{"y ~ «dya»", "", `did you mean "day"?`},
	{"y ~ «iidd»(g)", "", `did you mean "iid"?`},
	{"y ~ «f»(t, model='rw2')", "", "rw2(t)"},
	{"y ~ ar1(t, «rhoo»=flat)", "", `did you mean "rho"?`},
	{"y ~ besag(t, «grahp»='line.graph')", "", `did you mean "graph"?`},
	{"y ~ iid(g, sd=«half_nromal»(1))", "", `did you mean "half_normal"?`},
	{"y ~ iid(g, sd=«half_normal(-1)»)", "", "half_normal"},
	{"y ~ iid(g, sd=«2»)", "", "fixed(2)"},
	{"y ~ iid(g, sd=flat, «prec»=flat)", "", "give one"},
	{"y ~ iid(g, «h»)", "", "without a name"},
	{"y ~ iid«(»g", "", "never closes"},
	{"y ~ x«)»", "", "never opened"},
	{"y ~ x «g»", "", "operator is missing"},
	{"y ~ x +«»", "", "ends"},
	{"y «=» x", "", "response ~ terms"},
	{"y ~ «x^2»", "", "I(x^2)"},
	{"y ~ «x + 1 | g»", "", "brackets"},
	{"y ~ x:«iid(g)»", "", "by=x"},
	{"y ~ «0»", "", "nothing to estimate"},
	{"y ~ factor(g, ref=«'c'»)", "", "the levels are a, b"},
	{"y ~ «fourier(t, period=4, k=3)»", "", "at most 2 harmonics"},
	{"y ~ rw1(t) + «iid(t)»", "", "name="},
	{"y ~ ar1(«g»)", "", `column "g", row 1: "b" is text`},
	{"y ~ offset(«log(e)»)", "", `row 2: the result is -Inf, where column "e" is 0`},
	{"y ~ besag(«g», graph='line.graph')", "", `area "a" in row 2 is not in the graph`},
	{"y ~ besag(t, graph=«'oneway.graph'»)", "", `area "1" lists "2"`},
	{"y ~ besag(t, graph=«'../line.graph'»)", "", "../line.graph"},
	{"«x» ~ 1", "poisson", `column "x" is 0.5 in row 1`},
	{"«n» ~ 1", "binomial(trials=y)", `row 1`},
	{"«g» ~ 1", "bernoulli", `I(g == "b")`},
	{"y ~ 1", "«poison»", `did you mean "poisson"?`},
	{"y ~ 1", "«nbinomial»", `did you mean "negbinomial"?`},
	{"y ~ 1", "«binomial»", "trials="},
	{"y ~ 1", "poisson(link=«sqrt»)", "the choices are log"},
}

func unmarked(text string) string { return strings.NewReplacer("«", "", "»", "").Replace(text) }

func TestMistakesAreShownAtTheirPlace(t *testing.T) {
	for _, m := range mistakes {
		_, err := build(unmarked(m.formula), unmarked(m.family), csv(sample))
		var placed *formula.Error
		if !errors.As(err, &placed) || !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), m.message) {
			t.Errorf("%s, %s: got %v, want an error with %s", m.formula, m.family, err, m.message)
			continue
		}
		if got := placed.Text[:placed.Start] + "«" + placed.Text[placed.Start:placed.End] + "»" + placed.Text[placed.End:]; got != m.formula && got != m.family {
			t.Errorf("%s, %s: the error marks %s", m.formula, m.family, got)
		}
	}
}

func TestNoFileIsReadWithoutFiles(t *testing.T) {
	_, err := formula.Build(t.Context(), formula.Spec{Formula: "y ~ besag(t, graph='testdata/design.csv')"}, csv(sample))
	if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), "may not read files") {
		t.Errorf("got %v", err)
	}
}

func TestLimits(t *testing.T) {
	many := func(format, separator string, n int) string {
		parts := make([]string, n)
		for i := range parts {
			parts[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(parts, separator)
	}
	for name, spec := range map[string]formula.Spec{
		"length":    {Formula: "y ~ x" + strings.Repeat(" ", formula.MaxLength)},
		"nesting":   {Formula: "y ~ " + strings.Repeat("(", 1000) + "x" + strings.Repeat(")", 1000)},
		"signs":     {Formula: "y ~ " + strings.Repeat("-", 1000) + "x"},
		"crossing":  {Formula: "y ~ " + many("I(x + %d)", "*", 60)},
		"power":     {Formula: "y ~ (" + many("I(x + %d)", "+", 1000) + ")^9"},
		"levels":    {Formula: "y ~ " + many("factor(t + %d)", ":", 60)},
		"harmonics": {Formula: "y ~ fourier(x, period=1, k=1e9)"},
		"terms":     {Formula: "y ~ " + many("iid(g, name='%d')", "+", 1000)},
		"nested":    {Formula: "y ~ (1 | g" + strings.Repeat("/g", 10_000) + ")"},
		"labels":    {Formula: "y ~ iid(g" + strings.Repeat(":g", 40_000) + ")", MemoryLimit: 1 << 20},
		"memory":    {Formula: "y ~ x*g*h", MemoryLimit: 100},
	} {
		if _, err := formula.Build(t.Context(), spec, csv(sample)); !errors.Is(err, fault.ErrLimit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestNewRowsAreCodedLikeTheFit(t *testing.T) {
	design := must(build("y ~ factor(g, ref='b')*scale(x) + day + fourier(day, period='week') + weekday(day) + offset(e) + "+
		"(x | h) + besag(g, graph='edges.csv', group=ar1(t))", "binomial(trials=n)", csv(sample)))
	var coding formula.Coding
	if err := json.Unmarshal(must(json.Marshal(design.Coding)), &coding); err != nil {
		t.Fatal(err)
	}
	rows := must(coding.Apply(t.Context(), csv("e,day,t,h,g,x 0,2024-01-02,2,u,a,1.5")))
	if !slices.Equal(names(rows.Fixed), names(design.Model.Fixed)) || rows.Fixed[1].Name != "factor(g)a" {
		t.Fatalf("got %q, and the fit had %q", names(rows.Fixed), names(design.Model.Fixed))
	}
	for j, column := range rows.Fixed[1:] {
		if want := design.Model.Fixed[j+1].Values[1]; column.Values[0] != want {
			t.Errorf("%s is %v, and was %v in the fit", column.Name, column.Values[0], want)
		}
	}
	if got := fmt.Sprint(rows.Likelihood, rows.Terms[0].Labels, rows.Terms[1].Labels, rows.Terms[1].Group.Values); got != "{[NaN] [NaN] logit} [u] [a] [2]" {
		t.Errorf("got %s", got)
	}
	if _, err := coding.Apply(t.Context(), csv("e,day,t,h,g,x 0,2024-01-02,2,u,c,1.5")); err == nil || !strings.Contains(err.Error(), `row 1: the level "c"`) {
		t.Errorf("an unseen level gave %v", err)
	}
}

func TestWhatIsLeftOutNeedsNoColumns(t *testing.T) {
	design := must(build("y ~ x + offset(e) + (1 | g) + (0 + x | g) + ar1(t, name='f', by=n) + matern(n, t) + (1 | h)", "", csv(sample)))
	options := lgm.PredictOptions{Without: []string{"g", "g.x", "f", "n"}, WithoutOffset: true}
	if rows := must(design.Coding.ApplyFor(t.Context(), csv("x,h 1,u"), options)); len(rows.Terms) != 1 || rows.Terms[0].Name != "h" || rows.Offset != nil {
		t.Errorf("got %+v", rows)
	}
}

func TestRowsWithoutAResponseChangeNoCoding(t *testing.T) {
	const text = "y ~ scale(x) + day"
	with, without := must(build(text, "", csv(sample+" NA,1,100,a,u,4,2020-01-01,1"))), must(build(text, "", csv(sample)))
	if !reflect.DeepEqual(with.Coding, without.Coding) {
		t.Errorf("got %+v, want %+v", with.Coding, without.Coding)
	}
}

func TestFourierFollowsTheStepOfDates(t *testing.T) {
	for _, period := range []string{"12", "365.25", "'year'"} {
		fixed := must(build("y ~ 0 + fourier(d, period="+period+")", "", csv("y,d 1,2023-01-31 2,2023-04-30 3,2023-05-31 4,2024-07-31"))).Model.Fixed
		if !floats.EqualApprox(fixed[0].Values, []float64{1, 0, -0.5, -1}, 1e-12) {
			t.Errorf("period=%s: the cosine is %v", period, fixed[0].Values)
		}
	}
}

func TestPriorsOfCoefficients(t *testing.T) {
	spec := formula.Spec{Formula: "y ~ x", FixedPrior: "flat", Priors: map[string]string{"x": "normal(-1, 2)"}}
	fixed := must(formula.Build(t.Context(), spec, csv(sample))).Model.Fixed
	if fixed[0].Prior != prior.Flat() || fixed[1].Prior != prior.Normal(-1, 2) {
		t.Errorf("got %v and %v", fixed[0].Prior, fixed[1].Prior)
	}
}

func FuzzBuild(f *testing.F) {
	for _, m := range mistakes {
		f.Add(unmarked(m.formula), unmarked(m.family))
	}
	f.Add("log(n) ~ (g + h + x)^2 + fourier(day, period=7, k=2) + (x || g/h) + rw2(day, period='year', step='week')", "student_t(df=fixed(4))")
	f.Add("cbind(y, e) ~ matern(x, t, nodes='nodes.csv', triangles='triangles.csv', group=ar1(t)) + bym2(g, graph='map.geojson', id='code', phi=pc_phi(0.5, 0.7))", "betabinomial")
	f.Add("y ~ I(day >= '2024-01-02') + scale(x, center=1) + month(day) + seasonal(t, period=2, replicate=g:h) + matern(x)", "hurdle_poisson(weights=n)")
	data := csv(sample)
	f.Fuzz(func(t *testing.T, text, family string) {
		design, err := build(text, family, data)
		if err != nil {
			if err.Error() == "" || !errors.Is(err, fault.ErrInput) && !errors.Is(err, fault.ErrLimit) {
				t.Errorf("the error has no kind: %v", err)
			}
			return
		}
		again, err := design.Coding.Apply(t.Context(), data)
		if err != nil || !slices.Equal(names(again.Fixed), names(design.Model.Fixed)) || len(again.Terms) != len(design.Model.Terms) {
			t.Errorf("the fit's own rows are coded differently: %v", err)
		}
	})
}
