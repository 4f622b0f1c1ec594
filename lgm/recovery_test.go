package lgm_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/prior"
)

func orPanic[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func generate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

// gridMap has copies of a square lattice that do not touch.
func gridMap(side, copies int) *areal.Graph {
	neighbors := make([][]int, side*side*copies)
	link := func(i, j int) { neighbors[i], neighbors[j] = append(neighbors[i], j), append(neighbors[j], i) }
	for i := range neighbors {
		if i%side > 0 {
			link(i, i-1)
		}
		if i/side%side > 0 {
			link(i, i-side)
		}
	}
	return orPanic(areal.NewGraph(neighbors, nil))
}

func scatterPoints(rng *rand.Rand, n int) []mesh.Point {
	return generate(n, func(int) mesh.Point { return mesh.Point{X: rng.Float64(), Y: rng.Float64()} })
}

// simulatedField is a draw of a field with its hyperparameters, by their names in a fit of a term called "f".
type simulatedField struct {
	inRows         []float64
	hypers, values map[string]float64
}

func simulateField(t *testing.T, rng *rand.Rand, field gmrf.Field, at gmrf.Locations, hypers ...float64) simulatedField {
	t.Helper()
	s, design, err := gmrf.Compile(t.Context(), field, gmrf.Data{Locations: at})
	if err != nil {
		t.Fatal(err)
	}
	d := orPanic(s.At(t.Context(), hypers...))
	values := d.Values(d.Rand(rng))
	truth := simulatedField{csr.Apply(design, values), map[string]float64{}, map[string]float64{}}
	working := make([]float64, len(hypers))
	for k, h := range s.Hypers {
		truth.hypers["f."+h.Name], working[k] = hypers[k], h.Domain.Working(hypers[k])
	}
	for _, derived := range s.Derived {
		truth.hypers["f."+derived.Name] = derived.Value(working)
	}
	for v, value := range values {
		truth.values["f["+s.Label(v)+"]"] = value
	}
	return truth
}

func fitByINLA(t *testing.T, model lgm.Model) *lgm.Posterior {
	t.Helper()
	post, err := lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.INLA{}})
	if err != nil {
		t.Fatal(err)
	}
	return post
}

// requireRecovered demands that each truth is plausible, under a posterior too narrow to hold half or twice as much as well.
func requireRecovered(t *testing.T, post *lgm.Posterior, truths map[string]float64) {
	t.Helper()
	for name, truth := range truths {
		m := orPanic(post.Marginal(name))
		if p, width := m.CDF(truth), m.Quantile(0.75)-m.Quantile(0.25); p < 0.001 || p > 0.999 || width > 0.6*math.Abs(truth) {
			t.Errorf("%s is %.3g, and its posterior has the median %.3g and quartiles %.3g apart", name, truth, m.Quantile(0.5), width)
		}
	}
}

// requireCalibrated demands that the latent values miss their truths by about one standard deviation.
func requireCalibrated(t *testing.T, post *lgm.Posterior, truths map[string]float64) {
	t.Helper()
	squares, found := 0.0, 0
	for _, row := range orPanic(post.Summary(t.Context(), nil)) {
		if truth, ok := truths[row.Name]; ok {
			squares, found = squares+math.Pow((row.Mean-truth)/row.StdDev, 2), found+1
		}
	}
	if miss := math.Sqrt(squares / float64(found)); found != len(truths) || !(0.6 < miss && miss < 1.5) {
		t.Errorf("%d of %d latent values were found, and they miss by %.2f standard deviations", found, len(truths), miss)
	}
}

func poissonCounts(rng *rand.Rand, logMeans []float64, level float64) likelihood.Poisson {
	return likelihood.Poisson{Y: generate(len(logMeans), func(i int) float64 {
		return distuv.Poisson{Lambda: math.Exp(level + logMeans[i]), Src: rng}.Rand()
	})}
}

// fieldOf spells out the field and the locations that a term stands for.
func fieldOf(term lgm.Term) (gmrf.Field, gmrf.Locations) {
	field, at := term.Field, gmrf.Locations{Index: term.Index, Labels: term.Labels, Values: term.Values, Points: term.Points}
	for _, slope := range term.Slopes {
		at.Covariates = append(at.Covariates, gmrf.Covariate{Name: slope.Name, Values: slope.Values})
	}
	field = gmrf.Constrained{Field: field, SumToZero: term.SumToZero, Weights: term.Constraints}
	if term.Group != nil {
		field, at.Outer = gmrf.Product{Inner: field, Outer: term.Group.Field}, &gmrf.Locations{Index: term.Group.Index}
	}
	if term.Replicate != nil {
		field, at.Outer = gmrf.Product{Inner: field, Outer: gmrf.IID{}}, &gmrf.Locations{Labels: term.Replicate}
	}
	return field, at
}

func TestEveryFieldIsRecovered(t *testing.T) {
	const n = 600
	rng := rand.New(rand.NewPCG(3, 4))
	cycle := func(period int) []int { return generate(n, func(i int) int { return i % period }) }
	runs := func(length int) []int { return generate(n, func(i int) int { return i / length }) }
	names := func(length int) []string {
		return generate(n, func(i int) string { return "g" + strconv.Itoa(i/length) })
	}
	uniform := func() []float64 { return generate(n, func(int) float64 { return 4*rng.Float64() - 2 }) }
	group := func(field gmrf.Field, length int) *lgm.Group { return &lgm.Group{Field: field, Index: runs(length)} }
	small, large := gridMap(5, 1), gridMap(24, 1)
	coarse := gmrf.Matern{MeshOptions: mesh.Options{MaxEdge: 0.12, Cutoff: 0.12}}
	chain := sparse.NewDOK(n, n)
	for i := range n {
		chain.Set(i, i, 2.5)
		chain.Set(i, (i+1)%n, -1)
		chain.Set((i+1)%n, i, -1)
	}
	for k, c := range []struct {
		name   string
		term   lgm.Term
		hypers []float64
	}{
		{"iid", lgm.Term{Field: gmrf.IID{}, Labels: names(4)}, []float64{0.5}},
		{"slopes", lgm.Term{Field: gmrf.Slopes{}, Labels: names(6), Slopes: []lgm.Covariate{lgm.Intercept(), {Name: "x", Values: uniform()}}}, []float64{0.5, 0.3, -0.6}},
		{"three slopes", lgm.Term{Field: gmrf.Slopes{}, Labels: names(6), Slopes: []lgm.Covariate{lgm.Intercept(), {Name: "x", Values: uniform()}, {Name: "z", Values: uniform()}}},
			[]float64{0.5, 0.3, 0.3, 0.6, 0.5, 0.6}},
		{"ar1", lgm.Term{Field: gmrf.AR1{}, Index: cycle(n)}, []float64{0.3, 0.8}},
		{"ar2", lgm.Term{Field: gmrf.AR{Order: 2, MarginalScale: prior.HalfNormal(1)}, Index: cycle(n)}, []float64{0.6, 0.7, -0.5}},
		{"ou", lgm.Term{Field: gmrf.OU{}, Values: uniform()}, []float64{0.6, 0.15}},
		{"rw1", lgm.Term{Field: gmrf.RW1{}, Values: uniform()}, []float64{1}},
		{"rw2", lgm.Term{Field: gmrf.RW2{}, Values: uniform(), Replicate: names(100)}, []float64{0.7}},
		{"cyclic", lgm.Term{Field: gmrf.RW2{Period: 1, Knots: 30}, Values: uniform(), Replicate: names(100)}, []float64{0.7}},
		{"seasonal", lgm.Term{Field: gmrf.Seasonal{Period: 7}, Index: cycle(n)}, []float64{0.1}},
		{"besag", lgm.Term{Field: gmrf.Besag{Graph: gridMap(3, 30)}, Index: cycle(270)}, []float64{0.6}},
		{"bym2", lgm.Term{Field: gmrf.BYM2{Graph: large, Mixing: orPanic(gmrf.PCMixing(t.Context(), large, 0.5, 2.0/3))}, Index: cycle(576)}, []float64{0.6, 0.7}},
		{"leroux", lgm.Term{Field: gmrf.Leroux{Graph: large}, Index: cycle(576)}, []float64{0.8, 0.7}},
		{"matern", lgm.Term{Field: coarse, Points: scatterPoints(rng, n)}, []float64{0.7, 0.3}},
		{"matern on a line", lgm.Term{Field: gmrf.Matern{}, Values: uniform()}, []float64{0.7, 0.3}},
		{"generic", lgm.Term{Field: gmrf.Generic{Matrix: chain.ToCSC()}, Index: cycle(n)}, []float64{0.7}},
		{"constrained ar1", lgm.Term{Field: gmrf.AR1{}, Index: cycle(20), SumToZero: true, Replicate: names(20)}, []float64{0.3, 0.7}},
		{"varying coefficient", lgm.Term{Field: gmrf.RW1{}, Index: cycle(100), By: uniform()}, []float64{0.5}},
		{"type I", lgm.Term{Field: gmrf.IID{}, Index: cycle(25), Group: group(gmrf.IID{}, 25)}, []float64{0.5}},
		{"type II", lgm.Term{Field: gmrf.IID{}, Index: cycle(25), Group: group(gmrf.RW1{}, 25)}, []float64{0.5}},
		{"type III", lgm.Term{Field: gmrf.Besag{Graph: small}, Index: cycle(25), Group: group(gmrf.IID{}, 50)}, []float64{0.5}},
		{"type IV", lgm.Term{Field: gmrf.Besag{Graph: small}, Index: cycle(25), Group: group(gmrf.RW1{}, 50)}, []float64{0.5}},
		{"long type IV", lgm.Term{Field: gmrf.Besag{Graph: small}, Index: cycle(25), Group: group(gmrf.RW1{}, 25)}, []float64{0.5}},
		{"matern in time", lgm.Term{Field: gmrf.Matern{MeshOptions: mesh.Options{MaxEdge: 0.25, Cutoff: 0.25}}, Points: scatterPoints(rng, n), Group: group(gmrf.AR1{}, 150)}, []float64{0.7, 0.5, 0.7}},
	} {
		if testing.Short() && k%5 != 0 {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(5, uint64(k)))
			field, at := fieldOf(c.term)
			truth := simulateField(t, rng, field, at, c.hypers...)
			for row, by := range c.term.By {
				truth.inRows[row] *= by
			}
			// A vague intercept would give all latent values one error in common, and their calibration would be that of one draw.
			level := lgm.Intercept()
			c.term.Name, level.Prior = "f", prior.Normal(3, 0.01)
			post := fitByINLA(t, lgm.Model{Likelihood: poissonCounts(rng, truth.inRows, 3), Fixed: []lgm.Covariate{level}, Terms: []lgm.Term{c.term}})
			requireRecovered(t, post, truth.hypers)
			requireCalibrated(t, post, truth.values)
		})
	}
}

func partIntercept(name string, rows []int) lgm.Covariate {
	intercept := lgm.Intercept()
	intercept.Name, intercept.Rows = name, rows
	return intercept
}

func TestTwoPartModelIsRecovered(t *testing.T) {
	const n = 2000
	rng := rand.New(rand.NewPCG(7, 8))
	sites := generate(n, func(i int) string { return strconv.Itoa(i % 100) })
	truth, depth := simulateField(t, rng, gmrf.IID{}, gmrf.Locations{Labels: sites}, 1), generate(n, func(int) float64 { return 500 + 50*rng.NormFloat64() })
	var found, weights []float64
	for i := range n {
		if found = append(found, 0); rng.Float64() < 1/(1+math.Exp(-(-4+0.01*depth[i]+truth.inRows[i]))) {
			found[i], sites = 1, append(sites, sites[i])
			weights = append(weights, 9000-600*truth.inRows[i]+400*rng.NormFloat64())
		}
	}
	first, second := lgm.RowRange(0, n), lgm.RowRange(n, len(weights))
	post := fitByINLA(t, lgm.Model{
		Likelihood: likelihood.Stack{{Name: "found", Family: likelihood.Bernoulli{Y: found}}, {Name: "weights", Family: likelihood.Gaussian{Y: weights}}},
		Fixed:      []lgm.Covariate{partIntercept("presence", first), partIntercept("weight", second), {Name: "depth", Values: depth, Rows: first}},
		Terms:      []lgm.Term{{Name: "f", Field: gmrf.IID{}, Labels: sites, Multipliers: []lgm.Multiplier{{Name: "on_weight", Rows: second}}}},
	})
	requireRecovered(t, post, map[string]float64{"presence": -4, "depth": 0.01, "weight": 9000, "weights.sd": 400, "f.sd": 1, "f.on_weight": -600})
	requireCalibrated(t, post, truth.values)
}

func TestCoxProcessIsRecovered(t *testing.T) {
	const side, level, slope = 1000.0, -7.0, 0.001 // about 1,800 events on a square kilometre
	rng := rand.New(rand.NewPCG(9, 10))
	window := mesh.Region{{Outer: []mesh.Point{{}, {X: side}, {X: side, Y: side}, {Y: side}}}}
	m := orPanic(mesh.Build(t.Context(), nil, mesh.Options{Boundary: window, MaxEdge: side / 14}))
	candidates := generate(40_000, func(int) mesh.Point { return mesh.Point{X: side * rng.Float64(), Y: side * rng.Float64()} })
	truth := simulateField(t, rng, gmrf.Matern{Mesh: m}, gmrf.Locations{Points: candidates}, 0.6, side/4)
	var events []mesh.Point
	for i, p := range candidates {
		if rng.Float64() < math.Exp(level+slope*p.X+truth.inRows[i])*side*side/float64(len(candidates)) {
			events = append(events, p)
		}
	}
	pattern, points, err := lgm.PatternRows(t.Context(), m, window, events)
	if err != nil {
		t.Fatal(err)
	}
	east := generate(len(points), func(i int) float64 { return points[i].X })
	post := fitByINLA(t, lgm.Model{
		Likelihood: pattern,
		Fixed:      []lgm.Covariate{lgm.Intercept(), {Name: "east", Values: east}},
		Terms:      []lgm.Term{{Name: "f", Field: gmrf.Matern{Mesh: m}, Points: points}},
	})
	truth.hypers["(Intercept)"] = level
	requireRecovered(t, post, truth.hypers)
	requireCalibrated(t, post, truth.values)

	// With no field, the intensity's posterior is all but a gamma distribution.
	even := orPanic(fitByINLA(t, lgm.Model{Likelihood: pattern, Fixed: []lgm.Covariate{lgm.Intercept()}}).Marginal("(Intercept)"))
	if count := float64(len(events)); math.Abs(even.Mean()-math.Log(count/side/side)) > 1e-3 || math.Abs(even.StdDev()*math.Sqrt(count)-1) > 1e-2 {
		t.Errorf("the log intensity of %v events is %v ± %v", count, even.Mean(), even.StdDev())
	}
	if _, _, err := lgm.PatternRows(t.Context(), m, window, slices.Concat(events, []mesh.Point{{X: -side / 4}})); err == nil {
		t.Error("an event outside the window is accepted")
	}
}
