package gmrf_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/prior"
)

func TestAutoregressions(t *testing.T) {
	const sd, first, second = 0.7, 0.6, -0.4
	lag := func(i, j int) int { return max(i-j, j-i) }
	s := compile(t, gmrf.AR1{N: 6}, gmrf.Locations{})
	want := fromFunction(6, func(i, j int) float64 { return sd * sd / (1 - first*first) * math.Pow(first, float64(lag(i, j))) })
	requireNear(t, "AR(1)", covariance(s, math.Log(sd), math.Atanh(first)), want, 1e-12)

	cor := []float64{1, first} // by the Yule-Walker equations
	for k := 2; k < 6; k++ {
		cor = append(cor, first*(1-second)*cor[k-1]+second*cor[k-2])
	}
	working := []float64{math.Log(sd), math.Atanh(first), math.Atanh(second)}
	s = compile(t, gmrf.AR{Order: 2, N: 6, MarginalScale: prior.HalfNormal(1)}, gmrf.Locations{})
	requireNear(t, "AR(2)", covariance(s, working...), fromFunction(6, func(i, j int) float64 { return sd * sd * cor[lag(i, j)] }), 1e-12)
	s = compile(t, gmrf.AR{Order: 2, N: 6}, gmrf.Locations{})
	if got, want := s.Derived[0].Value(working), math.Sqrt(covariance(s, working...).At(3, 3)); s.Derived[0].Name != "marginal_sd" || math.Abs(got-want) > 1e-12 {
		t.Errorf("%s = %v, want marginal_sd = %v", s.Derived[0].Name, got, want)
	}

	times := []float64{0, 0.1, 1.7, 1.75, 9}
	want = fromFunction(5, func(i, j int) float64 { return sd * sd * math.Exp(-2*math.Abs(times[i]-times[j])/3) })
	requireNear(t, "OU", covariance(compile(t, gmrf.OU{}, values(times...)), math.Log(sd), math.Log(3)), want, 1e-12)
}

func TestAR1KeepsPrecisionNearOne(t *testing.T) {
	const z = 25.0 // tanh rounds to 1
	if _, logDet := fill(compile(t, gmrf.AR1{N: 5}, gmrf.Locations{}), []float64{0, z}); math.Abs(logDet-(math.Log(4)-2*z)) > 1e-12 {
		t.Errorf("logDet = %v", logDet)
	}
}

func geometricMeanVariance(c *mat.Dense, from, to int) float64 {
	sum := 0.0
	for i := from; i < to; i++ {
		sum += math.Log(c.At(i, i))
	}
	return math.Exp(sum / float64(to-from))
}

func TestWalksAreScaled(t *testing.T) {
	for name, c := range specimens() {
		switch c.field.(type) {
		case gmrf.RW1, gmrf.RW2:
			s := compile(t, c.field, c.at)
			if got := geometricMeanVariance(covariance(s, math.Log(2)), 0, s.Len()); math.Abs(got-4) > 1e-9 {
				t.Errorf("%s: the typical variance is %v, want 4", name, got)
			}
		}
	}
}

// The scale of a second-order walk tends to n³ times an integral of the variance of a detrended integrated Brownian motion.
func TestLongSecondOrderWalk(t *testing.T) {
	scale := func(n int) float64 {
		s := compile(t, gmrf.RW2{N: n}, gmrf.Locations{})
		entries := make([]float64, len(s.Pattern.Row))
		must(s.NewPrecision().Fill([]float64{0}, entries))
		return entries[0] / math.Pow(float64(n), 3)
	}
	variance := func(x float64) float64 {
		residual := func(k float64) float64 {
			r := max(x-k, 0) - (1-k)*(1-k)/2 - (x-0.5)*(1-k)*(1-k)*(1+2*k)
			return r * r
		}
		return quad.Fixed(residual, 0, x, 5, nil, 0) + quad.Fixed(residual, x, 1, 5, nil, 0)
	}
	limit := math.Exp(quad.Fixed(func(x float64) float64 { return math.Log(variance(x)) }, 0, 1, 200, nil, 0))
	if got := scale(200_000); math.Abs(got/limit-1) > 1e-8 {
		t.Errorf("the scale is %v n³, want %v n³", got, limit)
	}
}

func TestSpacingCounts(t *testing.T) {
	times := []float64{0.3, 1, 1.41, 3.14, 4}
	c := covariance(compile(t, gmrf.RW1{}, values(times...)), 0)
	rate := func(i int) float64 { return (c.At(i, i) + c.At(i+1, i+1) - 2*c.At(i, i+1)) / (times[i+1] - times[i]) }
	if math.Abs(rate(0)-rate(2)) > 1e-12 {
		t.Errorf("increments have the variances %v and %v for a unit of time", rate(0), rate(2))
	}
	q, _ := fill(compile(t, gmrf.RW2{}, values(times...)), []float64{0})
	if line := mat.NewVecDense(5, times); math.Abs(mat.Inner(line, q, line)) > 1e-10 {
		t.Error("a second-order walk penalises a straight line")
	}
}

func TestSeasonalSums(t *testing.T) {
	sums := mat.NewDense(6, 9, nil)
	sums.Apply(func(i, j int, _ float64) float64 { return map[bool]float64{true: 1}[i <= j && j < i+4] }, sums)
	q, _ := fill(compile(t, gmrf.Seasonal{N: 9, Period: 4}, gmrf.Locations{}), []float64{math.Log(2)})
	requireNear(t, "the precision", q, times(0.25, product(sums.T(), sums)), 1e-14)
}

func TestBrokenMap(t *testing.T) {
	besag := compile(t, gmrf.Besag{Graph: brokenMap()}, gmrf.Locations{})
	q, _ := fill(besag, []float64{0})
	if math.Abs(q.At(0, 0)-0.4093) > 5e-5 || math.Abs(q.At(3, 3)-0.25) > 1e-12 || q.At(5, 5) != 1 || csr.Rows(besag.Constraints) != 2 {
		t.Errorf("%d constraints and the precision\n%.4f", csr.Rows(besag.Constraints), mat.Formatted(q))
	}
	if notes := besag.Notes([]float64{0}); !slices.Equal(notes, []string{"areas without a neighbour are independent, with the standard deviation sd: 6"}) {
		t.Errorf("notes = %q", notes)
	}
}

func TestMapsMixTheirParts(t *testing.T) {
	const sd, phi = 2, 0.3
	working := []float64{math.Log(sd), prior.Proportion.Working(phi)}
	for _, g := range []*areal.Graph{brokenMap(), latticeMap(2, 2, 21)} {
		spatial := covariance(compile(t, gmrf.Besag{Graph: g}, gmrf.Locations{}), 0)
		if got := geometricMeanVariance(spatial, 0, g.Len()); math.Abs(got-1) > 1e-10 || math.Abs(mat.Sum(spatial)-float64(len(g.Islands()))) > 1e-10 {
			t.Errorf("the typical variance is %v, and that of the sum %v", got, mat.Sum(spatial))
		}
		want := plus(times(sd*sd*phi, spatial), times(sd*sd*(1-phi), identity(g.Len())))
		requireNear(t, "BYM2", covariance(compile(t, gmrf.BYM2{Graph: g}, gmrf.Locations{}), working...), want, 1e-10)
		q, _ := fill(compile(t, gmrf.Leroux{Graph: g}, gmrf.Locations{}), working)
		requireNear(t, "Leroux", times(sd*sd, q), fromFunction(g.Len(), func(i, j int) float64 {
			if i == j {
				return phi*float64(len(g.Neighbors(i))) + 1 - phi
			}
			return map[bool]float64{true: -phi}[slices.Contains(g.Neighbors(i), j)]
		}), 1e-14)
	}
}

func TestPCMixing(t *testing.T) {
	for _, g := range []*areal.Graph{brokenMap(), latticeMap(9, 8, 1)} {
		p := must(gmrf.PCMixing(t.Context(), g, 0.5, 0.8))
		spatial := covariance(compile(t, gmrf.Besag{Graph: g}, gmrf.Locations{}), 0)
		var eigen mat.EigenSym
		eigen.Factorize(mat.NewSymDense(g.Len(), spatial.RawMatrix().Data), false)
		distance := func(phi float64) (sum float64) {
			for _, gamma := range eigen.Values(nil) {
				if gamma > 1e-9 {
					sum += phi*(gamma-1) - math.Log1p(phi*(gamma-1))
				}
			}
			return math.Sqrt(sum)
		}
		logDensity := func(phi float64) float64 {
			return p.LogProb(phi) - math.Log((distance(phi+1e-6)-distance(phi-1e-6))/2e-6)
		}
		rate := (logDensity(0.2) - logDensity(0.7)) / (distance(0.7) - distance(0.2))
		for _, phi := range []float64{0.001, 0.05, 0.5, 0.9, 0.999} {
			if gap := logDensity(phi) - logDensity(0.2) + rate*(distance(phi)-distance(0.2)); math.Abs(gap) > 0.005 {
				t.Errorf("at %v the distance is not exponential, by %v", phi, gap)
			}
			if want := (p.LogProb(phi+1e-7) - p.LogProb(phi-1e-7)) / 2e-7; math.Abs(p.Score(phi)-want) > 1e-5*(1+math.Abs(want)) {
				t.Errorf("Score(%v) = %v, want %v", phi, p.Score(phi), want)
			}
		}
		mass := func(to float64) float64 {
			return quad.Fixed(func(phi float64) float64 { return math.Exp(p.LogProb(phi)) }, 0, to, 400, nil, 0)
		}
		if math.Abs(mass(1)-1) > 1e-5 || math.Abs(mass(0.5)-0.8) > 1e-5 || math.Abs(p.Quantile(0.8)-0.5) > 1e-9 {
			t.Errorf("the masses are %v and %v, and the quantile %v", mass(1), mass(0.5), p.Quantile(0.8))
		}
	}
}

func TestSlopes(t *testing.T) {
	at := gmrf.Locations{Labels: []string{"g"}, Covariates: []gmrf.Covariate{{Name: "a"}, {Name: "b", Values: []float64{2}}, {Name: "c", Values: []float64{3}}}}
	s := compile(t, gmrf.Slopes{Cor: prior.LKJ(2)}, at)
	working := []float64{0, math.Log(2), math.Log(3), 0.5, -0.3, 0.8}
	var names []string
	for _, h := range s.Hypers {
		names = append(names, h.Name)
	}
	if !slices.Equal(names, []string{"sd[a]", "sd[b]", "sd[c]", "cor[a,b]", "cor[a,c]", "pcor[b,c]"}) || s.Derived[0].Name != "cor[b,c]" || s.Label(1) != "g,b" {
		t.Fatalf("the names are %v, %s and %s", names, s.Derived[0].Name, s.Label(1))
	}
	ab, ac, bc := math.Tanh(0.5), math.Tanh(-0.3), s.Derived[0].Value(working)
	requireNear(t, "the covariance", covariance(s, working...), mat.NewDense(3, 3, []float64{1, 2 * ab, 3 * ac, 2 * ab, 4, 6 * bc, 3 * ac, 6 * bc, 9}), 1e-12)

	// The density of the correlations is that of the partial ones over the Jacobian, and must be |R|^(η-1) times a constant.
	excess := func(ab, ac, partial float64) float64 {
		logProb := s.Hypers[3].Prior.LogProb(ab) + s.Hypers[4].Prior.LogProb(ac) + s.Hypers[5].Prior.LogProb(partial)
		return logProb - math.Log((1-ab*ab)*(1-ac*ac))/2 - math.Log((1-ab*ab)*(1-ac*ac)*(1-partial*partial))
	}
	if gap := excess(0.1, 0.5, -0.7) - excess(-0.8, 0.2, 0.3); math.Abs(gap) > 1e-12 {
		t.Errorf("the prior is not LKJ, by %v", gap)
	}
}

func kronecker(outer, inner mat.Matrix) *mat.Dense {
	var k mat.Dense
	k.Kronecker(outer, inner)
	return &k
}

func TestProductsMatchKronecker(t *testing.T) {
	type factor struct {
		field   gmrf.Field
		working []float64
	}
	inners := []factor{
		{gmrf.IID{N: 3}, []float64{0.2}}, {gmrf.Besag{Graph: brokenMap()}, []float64{0.2}}, {gmrf.RW2{N: 4}, []float64{-0.3}},
		{gmrf.BYM2{Graph: latticeMap(2, 2, 1)}, []float64{0.2, 1}}, {gmrf.Matern{Mesh: squareMesh(2)}, []float64{0.1, -0.5}},
	}
	outers := []factor{{gmrf.IID{N: 2}, nil}, {gmrf.RW1{N: 3}, nil}, {gmrf.RW1{N: 12}, nil}, {gmrf.RW2{N: 4}, nil}, {gmrf.OU{N: 3}, []float64{1}}}
	for _, inner := range inners {
		for _, outer := range outers {
			s := compile(t, gmrf.Product{Inner: inner.field, Outer: outer.field}, gmrf.Locations{})
			want := kronecker(
				covariance(compile(t, outer.field, gmrf.Locations{}), append([]float64{0}, outer.working...)...),
				covariance(compile(t, inner.field, gmrf.Locations{}), inner.working...))
			requireNear(t, s.Name, covariance(s, slices.Concat(inner.working, outer.working)...), want, 1e-9)
			checkAlgebra(t, s, slices.Concat(inner.working, outer.working))
		}
	}
	s := compile(t, gmrf.Product{Inner: gmrf.IID{N: 1}, Outer: gmrf.AR1{N: 2}}, gmrf.Locations{})
	requireNear(t, s.Hypers[1].Name, covariance(s, math.Log(2), math.Atanh(0.5)), mat.NewDense(2, 2, []float64{4, 2, 2, 4}), 1e-12)
}

func TestConstraintsCondition(t *testing.T) {
	weights := [][]float64{{1, 2, 0, 0, -1, 3}, {0, 1, 1, 1, 0, 0}, {1, 3, 1, 1, -1, 3}} // the third is the sum of the others
	working := []float64{0.3, 0.8}
	q, _ := fill(compile(t, gmrf.AR1{N: 6}, gmrf.Locations{}), working)
	for k := range weights {
		want, _, _ := onSubspace(q, csr.FromRows(weights[:k+1], 6))
		s := compile(t, gmrf.Constrained{Field: gmrf.AR1{N: 6}, Weights: weights[:k+1]}, gmrf.Locations{})
		requireNear(t, "the covariance", covariance(s, working...), want, 1e-10)
	}
}

// besselK1 integrates K₁(x) = ∫ exp(-x cosh t) cosh t dt.
func besselK1(x float64) float64 {
	return quad.Fixed(func(t float64) float64 { return math.Exp(-x*math.Cosh(t)) * math.Cosh(t) }, 0, 12, 200, nil, 0)
}

func TestMaternCovariance(t *testing.T) {
	const sd, reach = 2.0, 1.0
	var points []mesh.Point
	var distances []float64
	for k := range 16 {
		d := float64(k) / 10
		points, distances = append(points, mesh.Point{X: 1e6 + 0.6*d, Y: 0.8 * d}), append(distances, d)
	}
	options := mesh.Options{MaxEdge: reach / 10, OuterEdge: reach / 5, Extension: 1.5 * reach, Cover: []mesh.Point{{X: 1e6 - 0.5, Y: -0.5}, {X: 1e6 - 0.5, Y: 1.7}, {X: 1e6 + 1.4, Y: -0.5}, {X: 1e6 + 1.4, Y: 1.7}}}
	for _, c := range []struct {
		specimen
		cor func(d float64) float64
	}{
		{specimen{gmrf.Matern{MeshOptions: options}, gmrf.Locations{Points: points}}, func(d float64) float64 { return math.Sqrt(8) * d * besselK1(math.Sqrt(8)*d) }},
		{specimen{gmrf.Matern{}, values(distances...)}, func(d float64) float64 { return (1 + math.Sqrt(12)*d) * math.Exp(-math.Sqrt(12)*d) }},
	} {
		s, design, err := gmrf.Compile(t.Context(), c.field, gmrf.Data{Locations: c.at})
		if err != nil {
			t.Fatal(err)
		}
		column := csr.Dense(design, 0)
		factorOf(must(s.At(t.Context(), sd, reach))).Solve(column)
		for k, got := range csr.Apply(design, column) {
			if want := c.cor(max(distances[k], 1e-3) / reach); math.Abs(got/(sd*sd)-want) > 0.05 {
				t.Errorf("%s: at %v the covariance is %v of sd², want %v", s.Name, distances[k], got/(sd*sd), want)
			}
		}
	}
}

func TestMaternLogDetOnLargerMeshes(t *testing.T) {
	s := compile(t, gmrf.Matern{Mesh: squareMesh(40)}, gmrf.Locations{})
	entries, forward := make([]float64, len(s.Pattern.Row)), s.NewPrecision()
	for reach := 0.003; reach < 3; reach *= 2.3 {
		got := must(forward.Fill([]float64{0, math.Log(reach)}, entries))
		want := factorOf(must(s.At(t.Context(), 1, reach))).LogDet()
		if math.Abs(got-want) > 1e-5 {
			t.Errorf("at the range %v, logDet = %v, want %v", reach, got, want)
		}
		fresh := compile(t, gmrf.Matern{Mesh: squareMesh(40)}, gmrf.Locations{}).NewPrecision()
		if must(fresh.Fill([]float64{0, math.Log(reach)}, entries)) != got {
			t.Error("logDet depends on earlier calls")
		}
	}
}

// On its coarse level a long walk must give the same values the same energy, and have the determinant of its own matrix.
func TestStabilizedLongWalk(t *testing.T) {
	for _, cyclic := range []bool{false, true} {
		plain := compile(t, gmrf.RW2{N: 2345, Cyclic: cyclic}, gmrf.Locations{})
		s := must(plain.Stabilized(t.Context()))
		d, original := must(s.At(t.Context(), 1)), must(plain.At(t.Context(), 1))
		zero := make([]float64, s.Nodes())
		nodes := d.Rand(seeded())
		if got, want := d.LogProb(nodes)-d.LogProb(zero), original.LogProb(d.Values(nodes))-original.LogProb(zero); !(math.Abs(got-want) < 1e-3) {
			t.Errorf("a draw has the energy %v, and its values %v", got, want)
		}
		// Pin the null directions: what is left is the determinant on the subspace, up to volumes that are known.
		q, constraint := d.Precision(), csr.Dense(s.Constraints, 0)
		for _, pin := range s.Pins {
			q.Set(pin, pin, q.At(pin, pin)+1)
		}
		factor := must(cholesky.Analyze(q)).NewFactor()
		null := slices.Clone(zero)
		for _, pin := range s.Pins {
			if s.Flat == nil || s.Flat.At(0, pin) == 0 {
				null[pin] = 1
			}
		}
		must(factor, factor.Factorize(q)).Solve(null)
		logVolume := 2 * math.Log(math.Abs(floats.Dot(constraint, null))/floats.Norm(constraint, 2))
		want := factor.LogDet() + logVolume
		if got := 2*d.LogProb(zero) + float64(s.Nodes()-len(s.Pins))*math.Log(2*math.Pi); math.Abs(got-want) > 1e-5 {
			t.Errorf("logDet = %v, want %v", got, want)
		}
	}
}
