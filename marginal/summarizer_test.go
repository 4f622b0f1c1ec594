package marginal

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/latentgo/latent/internal/special"
)

// randomMixture scatters n components by the given amounts, partly along one direction as a hyperparameter would.
func randomMixture(rng *rand.Rand, n int, means, logSDs, skewness, skewnesses float64) []Component {
	components, tilt := make([]Component, n), rng.NormFloat64()
	for i := range components {
		u := rng.NormFloat64()
		components[i] = Component{rng.ExpFloat64(), 5 + means*(tilt*u+rng.NormFloat64()/2), math.Exp(logSDs * u), skewness + skewnesses*(u+rng.NormFloat64())}
	}
	return components
}

func TestSummarizerAccuracy(t *testing.T) {
	probabilities := []float64{1e-5, 0.001, 0.025, 0.1, 0.3, 0.5, 0.7, 0.9, 0.975, 0.999}
	s, quantiles, rng := NewSummarizer(probabilities), make([]float64, len(probabilities)), rand.New(rand.NewPCG(7, 8))
	size := func(largest float64) float64 { return largest * math.Exp(-5*rng.Float64()) }
	var seen [bySearch + 1]int
	var worst [bySearch + 1]float64
	for range 400 {
		components := randomMixture(rng, 1+rng.IntN(12), size(3), size(1.5), rng.NormFloat64()*size(2), size(0.4))
		mean, sd := s.Mixture(components, quantiles)
		m, method := must(NewMixture(components)), s.outline.method
		if seen[method]++; mean != m.Mean() || sd != m.StdDev() || !slices.IsSorted(quantiles) {
			t.Fatalf("%v: mean %g, sd %g, quantiles %g", components, mean, sd, quantiles)
		}
		for i, p := range probabilities {
			miss := math.Abs(m.CDF(quantiles[i]) - p)
			if worst[method] = max(worst[method], miss); quantiles[i] != m.Quantile(p) || miss > min(1e-3, min(p, 1-p)/4) {
				t.Errorf("method %d, %.3g: quantile %g misses by %g", method, components, p, miss)
			}
		}
	}
	if t.Logf("%d mixtures by each method, with errors up to %.1e", seen, worst); seen[byExpansion] < 50 || seen[bySearch] < 50 {
		t.Error("a method was hardly tried")
	}
}

func TestSummarizerInOtherUnits(t *testing.T) {
	s, plain, scaled := NewSummarizer([]float64{0.025}), []float64{0}, []float64{0}
	for _, spread := range []float64{0.01, 1} {
		components := randomMixture(rand.New(rand.NewPCG(1, 2)), 9, spread, spread, 0.2, 0.01)
		s.Mixture(components, plain)
		for i := range components {
			components[i].Mean, components[i].StdDev = components[i].Mean*1e-100, components[i].StdDev*1e-100
		}
		if n := testing.AllocsPerRun(4, func() { s.Mixture(components, scaled) }); n > 0 {
			t.Errorf("%g allocations", n)
		}
		near(t, "the quantile", scaled[0]*1e100, plain[0], 1e-12)
	}
}

func TestSummarizerPassesNaN(t *testing.T) {
	s, quantiles, nan := NewSummarizer([]float64{1e-9, 0.5}), make([]float64, 2), math.NaN()
	for _, c := range []Component{{nan, 0, 1, 0}, {1, nan, 1, 0}, {1, 0, math.Inf(1), 0}, {1, 0, 1, nan}} {
		for _, components := range [][]Component{nil, {c}, {c, {1, 0, 1, 0}}} {
			if s.Mixture(components, quantiles); special.Finite(quantiles[0]) || special.Finite(quantiles[1]) {
				t.Errorf("%v has the quantiles %v", components, quantiles)
			}
		}
	}
}

func TestSummarizerOfFarComponents(t *testing.T) {
	s, quantiles := NewSummarizer([]float64{0.1, 0.9}), make([]float64, 2)
	for _, gap := range []float64{1e80, 1e110, 1e150} {
		mean, sd := s.Mixture([]Component{{3, 0, 1, 0}, {1, gap, 1, 0}}, quantiles)
		near(t, "the mean", mean/gap, 0.25, 1e-12)
		near(t, "the deviation", sd/gap, math.Sqrt(3)/4, 1e-12)
		near(t, "the lower quantile", quantiles[0]/gap, 0, 1e-3)
		near(t, "the upper quantile", quantiles[1]/gap, 1, 1e-3)
	}
}

func BenchmarkSummarizer(b *testing.B) {
	for _, c := range []struct {
		n      int
		spread float64
	}{{5, 0.01}, {30, 0.01}, {15, 0.1}, {100, 0.3}, {100, 1}} {
		b.Run(fmt.Sprintf("%d components spread by %g", c.n, c.spread), func(b *testing.B) {
			rng, mixtures := rand.New(rand.NewPCG(1, 2)), make([][]Component, 64)
			for i := range mixtures {
				mixtures[i] = randomMixture(rng, c.n, c.spread, c.spread, -0.4*rng.Float64(), c.spread/10)
			}
			s, quantiles, fastest := NewSummarizer([]float64{0.025, 0.5, 0.975}), make([]float64, 3), time.Hour
			for b.Loop() {
				start := time.Now()
				for _, components := range mixtures {
					s.Mixture(components, quantiles)
				}
				fastest = min(fastest, time.Since(start))
			}
			b.ReportMetric(float64(fastest)/64, "ns/op")
		})
	}
}

func TestComponentsWhoseFourthPowersOverflow(t *testing.T) {
	components := []Component{{Weight: 0.5, Mean: 0, StdDev: 1, Skewness: 0.1}, {Weight: 0.5, Mean: 1e120, StdDev: 1}}
	quantiles := make([]float64, 2)
	NewSummarizer([]float64{0.1, 0.9}).Mixture(components, quantiles)
	if !(math.Abs(quantiles[0]) < 1e118 && math.Abs(quantiles[1]-1e120) < 1e118) {
		t.Errorf("the quantiles are %v", quantiles)
	}
}
