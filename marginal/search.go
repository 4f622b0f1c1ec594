package marginal

import (
	"math"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/latentgo/latent/internal/special"
)

// invert returns the x between lo and hi at which an increasing function reaches the target, by Newton's
// method from a start, with bisection where that leaves the bracket or is slow.
func invert(f func(x float64) (value, slope float64), target, start, lo, hi float64) float64 {
	x, last := start, math.Inf(1)
	for range 200 {
		value, slope := f(x)
		miss := math.Abs(value - target)
		if miss <= 1e-14*target {
			return x
		}
		if value < target {
			lo = x
		} else {
			hi = x
		}
		next := x - (value-target)/slope
		if !(next > lo && next < hi) || miss > last/2 {
			next = lo + (hi-lo)/2
		}
		if next == lo || next == hi {
			break
		}
		x, last = next, miss
	}
	return hi
}

// findMode takes the best of the candidates, which increase, and refines it between its neighbours by golden sections.
func findMode(logProb func(float64) float64, candidates []float64) float64 {
	best, highest := 0, math.Inf(-1)
	for i, x := range candidates {
		if value := logProb(x); value > highest {
			best, highest = i, value
		}
	}
	lo, x, hi := candidates[max(best-1, 0)], candidates[best], candidates[min(best+1, len(candidates)-1)]
	for range 40 {
		near, far := &lo, &hi
		if x-lo > hi-x {
			near, far = far, near
		}
		trial := x + (2-math.Phi)*(*far-x)
		if value := logProb(trial); value > highest {
			*near, x, highest = x, trial, value
		} else {
			*far = trial
		}
	}
	return x
}

// bulk returns quantiles at even steps of the normal score, as candidates for a mode.
func bulk(m Marginal) (quantiles []float64) {
	for z := -3.25; z <= 3.25; z += 0.125 {
		quantiles = append(quantiles, m.Quantile(special.NormalCDF(z)))
	}
	return quantiles
}

// shortest returns the shortest interval of the given mass. It scans the mass below the interval, and then moves
// it until the density is the same at both ends.
func shortest(m Marginal, mass float64) (lo, hi float64) {
	switch {
	case !special.IsProbability(mass):
		return math.NaN(), math.NaN()
	case mass == 0:
		mode := m.Mode()
		return mode, mode
	}
	const steps = 32
	interval := func(step float64) (lo, hi float64) {
		below := (1 - mass) * step / steps
		return m.Quantile(below), m.Quantile(min(1, below+mass))
	}
	best := steps / 2.0
	lo, hi = interval(best)
	try := func(step, slack float64) {
		if a, b := interval(step); b-a < (hi-lo)*(1+slack) {
			best, lo, hi = step, a, b
		}
	}
	for step := range steps + 1 {
		try(float64(step), 0)
	}
	left, right := max(best-1, 0), min(best+1, steps)
	for range 24 {
		middle := (left + right) / 2
		if a, b := interval(middle); m.LogProb(a) < m.LogProb(b) {
			left = middle
		} else {
			right = middle
		}
	}
	try((left+right)/2, 1e-4)
	return lo, hi
}

// integrator is a Marginal that has a quadrature rule of its own.
type integrator interface {
	// visit calls f at points whose weights sum to one.
	visit(f func(x, weight float64))
}

func visit(m Marginal, f func(x, weight float64)) {
	if m, ok := m.(integrator); ok {
		m.visit(f)
		return
	}
	const step = 1.0 / 16
	for z := -7.0; z <= 7; z += step {
		f(m.Quantile(special.NormalCDF(z)), step*math.Exp(-z*z/2-special.LogSqrt2Pi))
	}
}

// moments returns the mean and standard deviation by West's weighted update, in one pass.
func moments(m integrator) (mean, sd float64) {
	var total, squares float64
	m.visit(func(x, weight float64) {
		if weight > 0 {
			before, gap := total, x-mean
			total += weight
			mean += gap * (weight / total)
			squares += gap * (before / total) * gap * weight
		}
	})
	return mean, math.Sqrt(squares / total)
}

// uniform draws a number strictly between 0 and 1.
func uniform(src rand.Source) float64 {
	if src == nil {
		src = globalSource{}
	}
	return (float64(src.Uint64()>>12) + 0.5) / (1 << 52)
}

// globalSource stands in for a nil source, as in gonum.
type globalSource struct{}

func (globalSource) Uint64() uint64 { return rand.Uint64() }

// legendre is a Gauss-Legendre rule on (0, 1).
type legendre struct{ nodes, weights []float64 }

func lazyLegendre(n int) func() legendre {
	return sync.OnceValue(func() legendre {
		rule := legendre{make([]float64, n), make([]float64, n)}
		quad.Legendre{}.FixedLocations(rule.nodes, rule.weights, 0, 1)
		return rule
	})
}
