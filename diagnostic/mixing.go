package diagnostic

import (
	"math"

	"github.com/latentgo/latent/internal/special"
)

// Mixing is how well the chains of one quantity have explored its distribution.
type Mixing struct {
	// RHat is the larger split R-hat of the draws' normal scores and of the normal scores of their
	// distances from the median. It tends to 1 as the chains come to agree in location and in spread.
	RHat float64
	// BulkESS is the effective sample size of the normal scores.
	BulkESS float64
	// TailESS is the smaller effective sample size of the 5% and 95% quantiles.
	TailESS float64
}

// Mix returns the R-hat and the effective sample sizes of one quantity.
func Mix(chains [][]float64) Mixing { return new(Analyzer).Mix(chains) }

// An Analyzer keeps its tables and scratch space from one quantity to the next. The zero value is
// ready for use, by one goroutine at a time.
type Analyzer struct {
	draws  splitDraws
	ranker ranker
	series series
	folded []ranked
}

// Mix is like the function [Mix].
func (a *Analyzer) Mix(chains [][]float64) Mixing {
	if !a.draws.load(chains) {
		return Mixing{math.NaN(), math.NaN(), math.NaN()}
	}
	sorted := a.ranker.sort(a.draws.values)
	a.series.resize(a.draws.halves, a.draws.length)

	a.ranker.score(a.series.values, sorted)
	a.series.centre()
	mixing := Mixing{RHat: a.series.rHat(), BulkESS: a.series.ess()}

	a.folded = fold(a.folded[:0], sorted)
	a.ranker.score(a.series.values, a.folded)
	a.series.centre()
	// Draws on two values can all be equally far from the median, which says nothing against them.
	if spread := a.series.rHat(); spread > mixing.RHat {
		mixing.RHat = spread
	}

	mixing.TailESS = min(a.essBelow(quantile(sorted, 0.05)), a.essBelow(quantile(sorted, 0.95)))
	return mixing
}

// essBelow returns the effective sample size of the indicator of draw ≤ limit.
func (a *Analyzer) essBelow(limit float64) float64 {
	for i, v := range a.draws.values[:len(a.series.values)] {
		a.series.values[i] = 0
		if v <= limit {
			a.series.values[i] = 1
		}
	}
	a.series.centre()
	return a.series.ess()
}

// splitDraws holds each half of each chain in turn, and then the middle draws of chains of odd length,
// which count for quantiles and moments only.
type splitDraws struct {
	values         []float64
	halves, length int
}

// load copies the chains in, and reports whether diagnostics exist for them.
func (s *splitDraws) load(chains [][]float64) bool {
	if len(chains) == 0 || len(chains[0]) < 6 {
		return false
	}
	n := len(chains[0])
	s.halves, s.length, s.values = 2*len(chains), n/2, s.values[:0]
	for _, chain := range chains {
		if len(chain) != n {
			return false
		}
		s.values = append(append(s.values, chain[:n/2]...), chain[n-n/2:]...)
	}
	for _, chain := range chains {
		s.values = append(s.values, chain[n/2:n-n/2]...)
	}
	varies := false
	for _, v := range s.values {
		if !special.Finite(v) {
			return false
		}
		varies = varies || v != s.values[0]
	}
	return varies
}

// resized returns a slice of length n, in the storage of s if that is large enough.
func resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
