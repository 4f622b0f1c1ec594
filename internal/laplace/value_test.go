package laplace_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

// walkCovariance returns the pseudo-inverse of a first-order walk's structure, scaled to a geometric mean variance of one.
func walkCovariance(n int) *mat.Dense {
	shifted := mat.NewDense(n, n, nil)
	for i := range n - 1 {
		for _, e := range [][3]int{{i, i, 1}, {i + 1, i + 1, 1}, {i, i + 1, -1}, {i + 1, i, -1}} {
			shifted.Set(e[0], e[1], shifted.At(e[0], e[1])+float64(e[2]))
		}
	}
	shifted.Apply(func(_, _ int, v float64) float64 { return v + 1/float64(n) }, shifted)
	var inverse mat.Dense
	must(0, inverse.Inverse(shifted))
	inverse.Apply(func(_, _ int, v float64) float64 { return v - 1/float64(n) }, &inverse)
	logMean := 0.0
	for i := range n {
		logMean += math.Log(inverse.At(i, i)) / float64(n)
	}
	inverse.Scale(math.Exp(-logMean), &inverse)
	return &inverse
}

// With two walks and an intercept, H is singular off the subspace that the constraints leave.
func TestGaussianModelMatchesDenseAlgebra(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	normal := func(int) float64 { return rng.NormFloat64() }
	y, x, offset := column(normal), column(normal), column(normal)
	day, site := column(func(i int) float64 { return float64(i % 9) }), column(func(i int) float64 { return float64(i / 6) })
	intercept := lgm.Intercept()
	intercept.Prior = prior.Normal(2, 3)
	e := evaluator(t, lgm.Model{
		Likelihood: likelihood.Gaussian{Y: y, SD: prior.Fixed(0.7)},
		Offset:     offset,
		Fixed:      []lgm.Covariate{intercept, {Name: "x", Values: x, Prior: prior.Normal(0, 0.5)}},
		Terms: []lgm.Term{
			{Name: "day", Values: day, Field: gmrf.RW1{Scale: prior.Fixed(0.4)}},
			{Name: "site", Values: site, Field: gmrf.RW1{Scale: prior.Fixed(1.3)}},
			{Name: "noise", Values: day, Field: gmrf.AR1{Scale: prior.Fixed(0.2), Rho: prior.Fixed(0.6)}},
		},
	})
	days, sites, covariance := walkCovariance(9), walkCovariance(6), mat.NewSymDense(rows, nil)
	for i := range rows {
		for j := range i + 1 {
			covariance.SetSym(i, j, 9+0.25*x[i]*x[j]+0.16*days.At(int(day[i]), int(day[j]))+1.69*sites.At(int(site[i]), int(site[j]))+
				0.04/0.64*math.Pow(0.6, math.Abs(day[i]-day[j])))
		}
		covariance.SetSym(i, i, covariance.At(i, i)+0.49)
	}
	mean := column(func(i int) float64 { return 2 + offset[i] })
	dense, _ := distmv.NewNormal(mean, covariance, nil)
	if got, want := must(e.Laplace(t.Context(), nil, nil)), dense.LogProb(y); math.Abs(got-want) > 1e-9 {
		t.Errorf("the log marginal is %v, and by dense algebra %v", got, want)
	}

	const value = 2 + 4 // the fifth day
	with := mat.NewVecDense(rows, column(func(i int) float64 { return 0.16 * days.At(4, int(day[i])) }))
	var weights mat.VecDense
	must(0, weights.SolveVec(covariance, with))
	wantMean := floats.Dot(weights.RawVector().Data, floats.SubTo(mean, y, mean))
	wantStdDev := math.Sqrt(0.16*days.At(4, 4) - mat.Dot(&weights, with))
	if m := e.Marginals(); math.Abs(m.Mean[value]-wantMean) > 1e-9 || math.Abs(m.StdDev[value]-wantStdDev) > 1e-9 {
		t.Errorf("a value is %v ± %v, and by dense algebra %v ± %v", m.Mean[value], m.StdDev[value], wantMean, wantStdDev)
	}
}

// groupedCounts returns counts in independent groups, with the exact log marginal and the moments of the first group's effect.
func groupedCounts(groups, size int, sd float64) (model lgm.Model, logMarginal float64, moments [3]float64) {
	rng := rand.New(rand.NewPCG(7, 8))
	var y []float64
	var index []int
	for g := range groups {
		counts := distuv.Poisson{Lambda: math.Exp(sd * rng.NormFloat64()), Src: rng}
		for range size {
			y, index = append(y, counts.Rand()), append(index, g)
		}
		const step = 0.02
		var raw [4]float64
		for b := -8.0; b < 8; b += step {
			logDensity := distuv.Normal{Sigma: sd}.LogProb(b)
			for _, count := range y[len(y)-size:] {
				logDensity += distuv.Poisson{Lambda: math.Exp(b)}.LogProb(count)
			}
			for k := range raw {
				raw[k] += step * math.Exp(logDensity) * math.Pow(b, float64(k))
			}
		}
		if logMarginal += math.Log(raw[0]); g == 0 {
			mean := raw[1] / raw[0]
			variance := raw[2]/raw[0] - mean*mean
			moments = [3]float64{mean, math.Sqrt(variance), (raw[3]/raw[0] - 3*mean*variance - mean*mean*mean) / math.Pow(variance, 1.5)}
		}
	}
	return lgm.Model{Likelihood: likelihood.Poisson{Y: y}, Terms: []lgm.Term{{Name: "g", Index: index, Field: gmrf.IID{Scale: prior.Fixed(sd)}}}}, logMarginal, moments
}

func TestEachRefinementComesNearerToQuadrature(t *testing.T) {
	for _, groups := range []int{12, 200} { // every row gets a solve, and rows are sampled
		model, want, moments := groupedCounts(groups, 4, 0.7)
		e, ctx := evaluator(t, model), t.Context()
		plain := must(e.Laplace(ctx, nil, nil)) - want
		if m := e.Marginals(); math.Abs(m.Mean[0]-moments[0]) > 0.005 || math.Abs(m.StdDev[0]/moments[1]-1) > 0.01 || math.Abs(m.Skewness[0]-moments[2]) > 0.03 {
			t.Errorf("the corrected moments are %v, %v and %v, not %v", m.Mean[0], m.StdDev[0], m.Skewness[0], moments)
		}
		propagated := must(e.Propagate(ctx, nil, nil)) - want
		paired := propagated + must(e.NewPairs(ctx)).Value
		quadrature := e.NewGroups(e.State())
		exact := must(quadrature.LogProb(ctx, nil, nil)) - want
		if math.Abs(paired) > math.Abs(propagated)/4 || math.Abs(paired) > math.Abs(plain)/2 || math.Abs(exact) > 1e-4 {
			t.Errorf("with %d groups the errors are %v, %v, %v and %v", groups, plain, propagated, paired, exact)
		}
		if m := quadrature.Marginals(); !floats.EqualApprox([]float64{m.Mean[0], m.StdDev[0], m.Skewness[0]}, moments[:], 2e-3) {
			t.Errorf("quadrature gives the moments %v, %v and %v, not %v", m.Mean[0], m.StdDev[0], m.Skewness[0], moments)
		}
	}
}

func TestNoncenteredGradient(t *testing.T) {
	e := evaluator(t, build(t, `count ~ x + rw2(t) + besag(g, graph="map")`, "negbinomial"))
	at := make([]float64, e.Dim())
	must(e.Propagate(t.Context(), at, make([]float64, e.Dim())))
	anchor, n := e.NewAnchor(), e.NewNoncentered()
	floats.AddConst(-0.5, at)
	must(n.Set(t.Context(), at, anchor))
	checkGradient(t, "Remainder", n.Remainder, n.Dim(), 1e-6)
}
