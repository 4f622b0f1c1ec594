package gmrf_test

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
)

// placedLaw returns the matrix that takes the fitted nodes to the mean at the locations, and the covariance around that.
func placedLaw(t *testing.T, s *gmrf.Structure, at gmrf.Locations, working []float64) (gain, noise *mat.Dense) {
	t.Helper()
	p := must(s.Place(t.Context(), at))
	gain, noise = p.Design.ToDense(), mat.NewDense(at.Len(), at.Len(), nil)
	if p.Beyond == nil {
		return gain, noise
	}
	law := must(p.Beyond.Given(t.Context(), working))
	for j := range s.Nodes() {
		for row, shift := range csr.Apply(p.Beyond.Design, law.Mean(identity(s.Nodes()).RawRowView(j))) {
			gain.Set(row, j, gain.At(row, j)+shift)
		}
	}
	for row, variance := range must(law.Variances(t.Context(), p.Beyond.Design)) {
		column := csr.Dense(p.Beyond.Design, row)
		law.Factor.Solve(column)
		if noise.SetRow(row, csr.Apply(p.Beyond.Design, column)); math.Abs(variance-noise.At(row, row)) > 1e-10 {
			t.Errorf("row %d has the variance %v, want %v", row, variance, noise.At(row, row))
		}
	}
	return gain, noise
}

func placedCovariance(t *testing.T, s *gmrf.Structure, at gmrf.Locations, working ...float64) *mat.Dense {
	gain, noise := placedLaw(t, s, at, working)
	q, _ := fill(s, working)
	nodes, _, _ := onSubspace(q, s.Constraints)
	return plus(product(gain, nodes, gain.T()), noise)
}

func within(inner, outer gmrf.Locations) gmrf.Locations {
	inner.Outer = &outer
	return inner
}

func labels(l ...string) gmrf.Locations { return gmrf.Locations{Labels: l} }

// Where a field's law does not depend on its extent, placing new rows must match compiling with them.
func TestPlacingMatchesALargerField(t *testing.T) {
	x := func(at gmrf.Locations, x ...float64) gmrf.Locations {
		at.Covariates = []gmrf.Covariate{{Name: "one"}, {Name: "x", Values: x}}
		return at
	}
	for name, c := range map[string]struct {
		field       gmrf.Field
		fitted, all gmrf.Locations
		working     []float64
	}{
		"iid":    {gmrf.IID{}, labels("a", "b"), labels("z", "b", "a", "z", "c"), []float64{0.4}},
		"slopes": {gmrf.Slopes{}, x(labels("a"), 1), x(labels("a", "n", "n"), 1, 2, 3), []float64{0.4, -0.2, 0.7}},
		"ar":     {gmrf.AR{Order: 2}, values(3, 4, 6), values(0, 3, 4, 6, 7, 10), []float64{0.4, 1, -0.3}},
		"ou":     {gmrf.OU{}, values(1, 2.2), values(-0.5, 1, 1.3, 1.31, 2.2, 5), []float64{0.4, 1}},
		"besag in time": {gmrf.Product{Inner: gmrf.Besag{Graph: brokenMap()}, Outer: gmrf.AR1{}},
			within(values(1, 2), values(1, 2)), within(values(1, 2, 1, 3, 6), values(1, 2, 4, 4, 0)), []float64{0.4, 1}},
		"groups in time": {gmrf.Product{Inner: gmrf.IID{}, Outer: gmrf.AR1{}},
			within(labels("a", "b"), values(1, 2)), within(labels("a", "b", "a", "n", "n"), values(1, 2, 4, 1, 4)), []float64{0.4, 1}},
		"new replicates": {gmrf.Product{Inner: gmrf.RW1{}, Outer: gmrf.IID{}},
			within(values(1, 2, 4), labels("a", "a", "b")), within(values(1, 2, 4, 1, 3), labels("a", "a", "b", "n", "n")), []float64{0.4}},
	} {
		got := placedCovariance(t, compile(t, c.field, c.fitted), c.all, c.working...)
		requireNear(t, name, got, placedCovariance(t, compile(t, c.field, c.all), c.all, c.working...), 1e-10)
	}
}

func TestForecasts(t *testing.T) {
	const sd, rho, ahead = 0.5, 0.8, 3
	gain, noise := placedLaw(t, compile(t, gmrf.AR1{}, values(1, 2, 10)), values(10+ahead), []float64{math.Log(sd), math.Atanh(rho)})
	if want := sd * sd / (1 - rho*rho) * (1 - math.Pow(rho, 2*ahead)); math.Abs(gain.At(0, 9)-math.Pow(rho, ahead)) > 1e-12 || math.Abs(noise.At(0, 0)-want) > 1e-12 {
		t.Errorf("ar1 goes on with the gain %v and the variance %v", gain.At(0, 9), noise.At(0, 0))
	}

	walk := compile(t, gmrf.RW2{}, values(1, 2, 5))
	q, _ := fill(walk, []float64{0})
	gain, noise = placedLaw(t, walk, values(7), []float64{0})
	requireNear(t, "rw2's gain", gain, mat.NewDense(1, 5, []float64{0, 0, 0, -2, 3}), 1e-12)
	requireNear(t, "rw2's variance", noise, mat.NewDense(1, 1, []float64{5 / q.At(0, 0)}), 1e-12)

	gain, _ = placedLaw(t, compile(t, gmrf.RW2{}, values(0, 1.3, 2.01)), values(-4, 9), []float64{0})
	requireNear(t, "a line past uneven knots", product(gain, mat.NewDense(3, 1, []float64{0, 1.3, 2.01})), mat.NewDense(2, 1, []float64{-4, 9}), 1e-12)

	gain, _ = placedLaw(t, compile(t, gmrf.Seasonal{Period: 3}, values(1, 2, 4)), values(5, 6), []float64{0})
	requireNear(t, "a season's gain", gain, mat.NewDense(2, 4, []float64{0, 0, -1, -1, 0, 0, 1, 0}), 1e-12)
}

// Each area's walk goes on from its last value, by steps that sum to zero over the map.
func TestForecastOfAnInteraction(t *testing.T) {
	for _, last := range []float64{3, 25} { // with constraints, and on a basis
		space := gmrf.Besag{Graph: latticeMap(2, 2, 1)}
		s := compile(t, gmrf.Product{Inner: space, Outer: gmrf.RW1{Step: 1}}, within(values(1, 2), values(1, last)))
		areas := values(1, 2, 3, 4)
		now, _ := placedLaw(t, s, within(areas, values(last, last, last, last)), []float64{0})
		later, noise := placedLaw(t, s, within(areas, values(last+2, last+2, last+2, last+2)), []float64{0})
		x := mat.NewVecDense(s.Nodes(), must(s.At(t.Context(), 1)).Rand(seeded()))
		requireNear(t, "the mean", product(later, x), product(now, x), 1e-10)
		step, _ := fill(compile(t, gmrf.RW1{N: int(last)}, gmrf.Locations{}), []float64{0})
		requireNear(t, "the covariance", noise, times(2/step.At(0, 0), covariance(compile(t, space, areas), 0)), 1e-10)
	}
}

func TestFlatTrendOfANewReplicateIsRefused(t *testing.T) {
	s := compile(t, gmrf.Product{Inner: gmrf.RW2{}, Outer: gmrf.IID{}}, within(values(1, 2, 3), labels("a", "a", "a")))
	if _, err := s.Place(t.Context(), within(values(1), labels("b"))); !errors.Is(err, fault.ErrInput) {
		t.Errorf("the error is %v", err)
	}
}
