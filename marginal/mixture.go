package marginal

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/special"
)

// Component is one skew-normal of a mixture, given by its moments. Weights need not sum to one. A StdDev of 0 makes
// it a point. A Skewness beyond ±0.9 is bent towards ±0.96, as a skew-normal cannot have much more; the mean and
// the deviation are always kept.
type Component struct {
	Weight, Mean, StdDev, Skewness float64
}

// Mixture is a weighted average of skew-normal distributions. With one component and no skewness it is a normal.
type Mixture struct {
	components []Component
	parts      []skewNormal
	weights    []float64 // normalised
	outline    outline
	lookups    []lookup
}

// NewMixture copies the components, of which at least one must have a positive weight.
func NewMixture(components []Component) (*Mixture, error) {
	total := 0.0
	for i, c := range components {
		if c.Weight != 0 && !(c.Weight > 0 && c.StdDev >= 0 && special.Finite(c.Weight+c.Mean+c.StdDev+c.Skewness)) {
			return nil, fault.Input("marginal: component %d is %+v: all must be finite, and the weight and deviation not negative", i+1, c)
		}
		total += c.Weight
	}
	if total == 0 {
		return nil, fault.Input("marginal: no component has a positive weight")
	}
	return newMixture(components), nil
}

func newMixture(components []Component) *Mixture {
	m := &Mixture{components: slices.DeleteFunc(slices.Clone(components), func(c Component) bool { return c.Weight == 0 })}
	m.outline.measure(m.components)
	for _, c := range m.components {
		part, _ := matchMoments(c.Mean, c.StdDev, attainable(c.Skewness))
		m.parts, m.weights = append(m.parts, part), append(m.weights, c.Weight*m.outline.normaliser)
	}
	if m.outline.method == bySearch {
		m.lookups = m.outline.lookups(nil, m.components)
	}
	return m
}

// Prob returns the density.
func (m *Mixture) Prob(x float64) float64 {
	sum := 0.0
	for i, part := range m.parts {
		sum += m.weights[i] * part.prob(x)
	}
	return sum
}

// LogProb returns the log density.
func (m *Mixture) LogProb(x float64) float64 {
	if p := m.Prob(x); !(p < 1e-290) {
		return math.Log(p)
	}
	terms := make([]float64, len(m.parts))
	for i, part := range m.parts {
		terms[i] = math.Log(m.weights[i]) + part.logProb(x)
	}
	return floats.LogSumExp(terms)
}

// CDF returns P(X ≤ x).
func (m *Mixture) CDF(x float64) float64 {
	sum, total := 0.0, 0.0
	for i, part := range m.parts {
		sum, total = sum+m.weights[i]*part.cdf(x), total+m.weights[i]
	}
	return sum / total
}

// Quantile returns the same number as a [Summarizer]. It inverts CDF to within 0.001 in probability, and
// exactly for a single normal and in the outer 0.0005 of each tail.
func (m *Mixture) Quantile(p float64) float64 {
	switch {
	case !special.IsProbability(p):
		return math.NaN()
	case p < farTail && m.outline.method > byNormal:
		return min(m.exactQuantile(p), m.Quantile(farTail))
	case p > 1-farTail && m.outline.method > byNormal:
		return max(m.exactQuantile(p), m.Quantile(1-farTail))
	}
	level := newLevel(p)
	return m.outline.quantile(&level, m.lookups)
}

func (m *Mixture) exactQuantile(p float64) float64 {
	z := special.NormalQuantile(p)
	if !special.Finite(z) {
		return z
	}
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, part := range m.parts {
		reach := part.scale * (math.Abs(z) + 1)
		lo, hi = min(lo, part.location-reach), max(hi, part.location+reach)
	}
	cdf := func(x float64) (value, slope float64) { return m.CDF(x), m.Prob(x) }
	return invert(cdf, p, min(max(m.Mean()+z*m.StdDev(), lo), hi), lo, hi)
}

// Mean returns the mean.
func (m *Mixture) Mean() float64 { return m.outline.mean }

// StdDev returns the standard deviation.
func (m *Mixture) StdDev() float64 { return m.outline.sd }

// Mode returns the point of highest density.
func (m *Mixture) Mode() float64 {
	candidates := bulk(m)
	for _, c := range m.components {
		candidates = append(candidates, c.Mean)
	}
	slices.Sort(candidates)
	// Twin candidates would leave no room for the search on one side.
	return findMode(m.LogProb, slices.CompactFunc(candidates, func(a, b float64) bool { return math.Abs(a-b) < 1e-9*m.StdDev() }))
}

// HDI returns the shortest interval that holds the given probability.
func (m *Mixture) HDI(mass float64) (lo, hi float64) { return shortest(m, mass) }

// Rand returns a random draw.
func (m *Mixture) Rand(src rand.Source) float64 {
	i := 0
	for u := uniform(src); i < len(m.parts)-1 && u > m.weights[i]; i++ {
		u -= m.weights[i]
	}
	return m.parts[i].rand(src)
}

func (m *Mixture) visit(f func(x, weight float64)) {
	for i, part := range m.parts {
		part.visit(m.weights[i], f)
	}
}
