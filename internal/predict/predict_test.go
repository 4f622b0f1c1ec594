package predict

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/marginal"
)

func TestQuantilesOfDrawsMatchSorting(t *testing.T) {
	rng, probabilities := rand.New(rand.NewPCG(1, 2)), []float64{0.5, 0.025, 0.975, 0.975, 0.1}
	for n := 2; n < 300; n++ {
		draws, got := make([]float64, n), make([]float64, len(probabilities))
		for i := range draws {
			draws[i] = float64(rng.IntN(1 + n*(n%3))) // with few ties, many, or only ties
		}
		sorted := slices.Sorted(slices.Values(draws))
		SummarizeDraws(draws, probabilities, got)
		for k, p := range probabilities {
			if want := stat.Quantile(p, stat.Empirical, sorted, nil); got[k] != want {
				t.Fatalf("of %d draws, the quantile at %v is %v, want %v", n, p, got[k], want)
			}
		}
	}
}

// A mean in d dimensions needs at most d + 1 of the points.
func TestNearestMixtureKeepsTheMean(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for d := 1; d < 20; d++ {
		points, mean := make([][]float64, 200), make([]float64, d)
		for k := range points {
			points[k] = normals(make([]float64, d), rng)
		}
		chosen, weights := nearestMixture(points, 0, 64, 1e-6)
		for i, k := range chosen {
			floats.AddScaled(mean, weights[i], points[k])
		}
		if len(chosen) > d+1 || floats.Min(weights) < 0 || math.Abs(floats.Sum(weights)-1) > 1e-12 || floats.Norm(mean, math.Inf(1)) > 1e-6 {
			t.Errorf("in %d dimensions, the weights %v give the mean %v", d, weights, mean)
		}
	}
}

// The skew-normal's own integration judges each of the three rules on the second moment of a lognormal.
func TestQuadratureOfAnExponential(t *testing.T) {
	var q quadrature
	for _, sd := range []float64{0.1, 0.39, 0.99, 1.4} {
		for _, skewness := range []float64{-0.8, -0.3, 0, 0.1} {
			m, _ := marginal.NewMixture([]marginal.Component{{Weight: 1, StdDev: sd, Skewness: skewness}})
			want, got := quad.Fixed(func(x float64) float64 { return math.Exp(2*x) * m.Prob(x) }, -12*sd, 12*sd, 300, nil, 0), 0.0
			nodes, weights := q.rule(sd, skewness)
			for i, z := range nodes {
				got += weights[i] * math.Exp(2*sd*z)
			}
			if math.Abs(got/want-1) > 0.004 {
				t.Errorf("with deviation %v and skewness %v it is %v, want %v", sd, skewness, got, want)
			}
		}
	}
}
