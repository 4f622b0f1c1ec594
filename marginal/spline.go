package marginal

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
)

// Spline is a distribution whose log density is a cubic spline.
type Spline struct {
	cells    []cubic   // narrow enough for cellRule, and normalised
	below    []float64 // the probability below each cell, and then 1
	masses   []float64 // at the nodes of each cell
	mean, sd float64
}

// negligible is how far below its peak a log density stops mattering.
const negligible = 40

const cellNodes = 6

var cellRule = lazyLegendre(cellNodes)

// NewSpline interpolates a log density, which need not be normalised, at three or more increasing points.
// It may be -Inf. Past an end at which the density is falling and under a third of its peak, it goes on with that
// end's slope and curvature. At any other end the distribution stops.
func NewSpline(x, logDensity []float64) (*Spline, error) {
	if len(x) != len(logDensity) {
		return nil, fault.Input("marginal: %d points have %d log densities", len(x), len(logDensity))
	}
	first, last := len(x), -1
	for i, y := range logDensity {
		if !special.Finite(x[i]) || i > 0 && x[i] <= x[i-1] || !(y < math.Inf(1)) {
			return nil, fault.Input("marginal: point %d is %g with the log density %g: points must be finite and increase, and densities finite", i+1, x[i], y)
		}
		if special.Finite(y) {
			first, last = min(first, i), i
		}
	}
	if last-first < 2 {
		return nil, fault.Input("marginal: a spline needs a positive density at three points or more")
	}
	// One negligible point closes a tail. Any further ones could only disturb the spline.
	peak := slices.Max(logDensity)
	for last-first > 2 && max(logDensity[first], logDensity[first+1]) < peak-negligible {
		first++
	}
	for last-first > 2 && max(logDensity[last], logDensity[last-1]) < peak-negligible {
		last--
	}
	y := slices.Clone(logDensity[first : last+1])
	for i := range y {
		if y[i] -= peak; !special.Finite(y[i]) {
			y[i] = -2 * negligible
		}
	}
	s, pieces := new(Spline), interpolate(x[first:last+1], y)
	span, end := x[last]-x[first], pieces[len(pieces)-1]
	if first == 0 {
		s.addTail(pieces[0].part(0, 0), -1, span)
	}
	for _, piece := range pieces {
		s.add(piece)
	}
	if last == len(x)-1 {
		s.addTail(end.part(end.width, 0), 1, span)
	}
	overshoots := slices.ContainsFunc(s.cells, func(c cubic) bool { return c.at(c.width/2) >= negligible })
	s.normalise()
	if s.mean, s.sd = moments(s); overshoots || !special.Finite(s.mean) || !special.Finite(s.sd) {
		return nil, fault.Input("marginal: the log density changes too much between its points to be interpolated")
	}
	return s, nil
}

// addTail continues the density from an end in the direction ±1.
func (s *Spline) addTail(end cubic, direction, span float64) {
	fall, bend := -direction*end.slope(0), max(0, -end.curvature(0))
	if fall <= 0 || end.at(0) > -math.Log(3) {
		return
	}
	depth := max(negligible+end.at(0), 1)
	length := min(2*depth/(fall+math.Sqrt(fall*fall+2*bend*depth)), 20*span)
	end.coefficients[2], end.coefficients[3] = -bend/2, 0
	s.add(end.part(min(0, direction*length), length))
}

// add halves a piece until the log density changes little over each part that matters.
func (s *Spline) add(c cubic) {
	swing := c.width * (math.Abs(c.slope(c.width/2)) + c.width*max(math.Abs(c.curvature(0)), math.Abs(c.curvature(c.width))))
	if half := c.width / 2; swing > 3 && c.at(half)+swing/2 > -negligible && c.lo+half > c.lo && c.at(half) < negligible && special.Finite(swing) {
		s.add(c.part(0, half))
		s.add(c.part(half, half))
		return
	}
	s.cells = append(s.cells, c)
}

// mass integrates the cell's density over its first t.
func (c *cubic) mass(t float64) float64 {
	rule, sum := cellRule(), 0.0
	for i, node := range rule.nodes {
		sum += rule.weights[i] * math.Exp(c.at(node*t))
	}
	return sum * t
}

func (s *Spline) normalise() {
	n, rule := len(s.cells), cellRule()
	s.below, s.masses = make([]float64, n+1), make([]float64, n*cellNodes)
	for i := range s.cells {
		for k, node := range rule.nodes {
			s.masses[i*cellNodes+k] = s.cells[i].at(node * s.cells[i].width)
		}
	}
	kernel.Exp(s.masses, s.masses)
	for i := range s.cells {
		masses := s.masses[i*cellNodes:][:cellNodes]
		for k, weight := range rule.weights {
			masses[k] *= weight * s.cells[i].width
		}
		s.below[i+1] = s.below[i] + kernel.Sum(masses)
	}
	total, logTotal := s.below[n], math.Log(s.below[n])
	floats.Scale(1/total, s.masses)
	for i := range s.cells {
		s.below[i+1] /= total
		s.cells[i].coefficients[0] -= logTotal
	}
}

func (s *Spline) visit(f func(x, weight float64)) {
	nodes := cellRule().nodes
	for i, c := range s.cells {
		for k, node := range nodes {
			f(c.lo+node*c.width, s.masses[i*cellNodes+k])
		}
	}
}

func (s *Spline) support() (lo, hi float64) {
	last := &s.cells[len(s.cells)-1]
	return s.cells[0].lo, last.lo + last.width
}

// locate returns the cell of an x in the support.
func (s *Spline) locate(x float64) int {
	return sort.Search(len(s.cells), func(i int) bool { return s.cells[i].lo > x }) - 1
}

// Prob returns the density.
func (s *Spline) Prob(x float64) float64 { return math.Exp(s.LogProb(x)) }

// LogProb returns the log density.
func (s *Spline) LogProb(x float64) float64 {
	if lo, hi := s.support(); x < lo || x > hi {
		return math.Inf(-1)
	}
	c := &s.cells[s.locate(x)]
	return c.at(x - c.lo)
}

// CDF returns P(X ≤ x).
func (s *Spline) CDF(x float64) float64 {
	if lo, hi := s.support(); x <= lo {
		return 0
	} else if x >= hi {
		return 1
	}
	i := s.locate(x)
	return min(s.below[i]+s.cells[i].mass(x-s.cells[i].lo), s.below[i+1])
}

// Quantile is the inverse of CDF.
func (s *Spline) Quantile(p float64) float64 {
	switch lo, hi := s.support(); {
	case !special.IsProbability(p):
		return math.NaN()
	case p == 0:
		return lo
	case p == 1:
		return hi
	}
	i := sort.SearchFloat64s(s.below, p) - 1
	c, share := &s.cells[i], (p-s.below[i])/(s.below[i+1]-s.below[i])
	cdf := func(t float64) (value, slope float64) { return s.below[i] + c.mass(t), math.Exp(c.at(t)) }
	return c.lo + invert(cdf, p, share*c.width, 0, c.width)
}

// Mean returns the mean.
func (s *Spline) Mean() float64 { return s.mean }

// StdDev returns the standard deviation.
func (s *Spline) StdDev() float64 { return s.sd }

// Mode returns the point of highest density.
func (s *Spline) Mode() float64 {
	var candidates []float64
	for _, c := range s.cells {
		candidates = append(candidates, c.lo, c.lo+c.width/2)
	}
	return findMode(s.LogProb, append(candidates, s.Quantile(1)))
}

// HDI returns the shortest interval that holds the given probability.
func (s *Spline) HDI(mass float64) (lo, hi float64) { return shortest(s, mass) }

// Rand returns a random draw.
func (s *Spline) Rand(src rand.Source) float64 { return s.Quantile(uniform(src)) }
