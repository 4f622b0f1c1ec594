package laplace

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/system"
)

// State is where an evaluation ended, from which another can start.
type State struct {
	x, slope, curvature []float64 // the last two only after Propagate
}

// Propagated reports whether the state is that of Propagate.
func (s *State) Propagated() bool { return s.slope != nil }

// State returns a copy of where the last evaluation ended.
func (e *Evaluator) State() *State {
	s := &State{x: e.team.Clone(e.x)}
	if e.sited {
		s.slope, s.curvature = e.team.Clone(e.slope), e.team.Clone(e.curvature)
	}
	return s
}

// Restart makes the next evaluation start from a state, or from scratch if that is nil. Its result then
// depends on nothing that the Evaluator did before.
func (e *Evaluator) Restart(s *State) {
	e.warm, e.factored, e.sited = s != nil, false, s != nil && s.Propagated()
	if s != nil {
		copy(e.x, s.x)
		copy(e.slope, s.slope)
		copy(e.curvature, s.curvature)
	}
}

// Moments describe the marginals of several quantities, given the hyperparameters.
type Moments struct {
	Mean, StdDev, Skewness []float64
}

func newMoments(count int) Moments {
	var m Moments
	allocate(count, &m.Mean, &m.StdDev, &m.Skewness)
	return m
}

// corrections is the room that Marginals needs.
type corrections struct {
	entries []float64
	powers  *system.Powers
	second  []float64 // of the values
}

// AtMode returns the Gaussian at the conditional mode, for the reported values, after Laplace.
func (e *Evaluator) AtMode() Moments { return e.gaussianMoments(e.x) }

func (e *Evaluator) gaussianMoments(mean []float64) Moments {
	m := newMoments(e.system.Values())
	e.system.Report(mean, m.Mean)
	e.system.ReportVariance(e.covariance, m.StdDev)
	for k, variance := range m.StdDev {
		m.StdDev[k] = math.Sqrt(max(variance, 0))
	}
	return m
}

// Marginals returns the corrected moments of the reported values, after Laplace or Propagate.
//
// After Laplace the mean is x* + u. With cᵢ a value's covariance with the predictor of row i, its variance gains
// Σᵢ k₂ᵢcᵢ² and its third cumulant is Σᵢ k₃ᵢcᵢ³, where k₂ = 2ℓ‴∘Au + ½ ℓ⁗∘v and k₃ = ℓ‴. After Propagate, mean and
// variance lack only what Joint gives, and k₃ comes from the tilted distributions. The sums run over the rows that hold the value.
func (e *Evaluator) Marginals() Moments {
	m := e.gaussianMoments(floats.AddTo(e.trial, e.x, e.step))
	e.work += 10 * float64(len(m.Mean))
	if e.system.Likelihood.Quadratic {
		return m
	}
	c := &e.corrections
	if c.powers == nil {
		c.powers, c.second = e.system.NewPowers(), make([]float64, len(m.Mean))
	}
	e.work += float64(e.prior.Design.Width+2) * e.cost.product
	sums := system.PowerSums{Second: c.second, Third: m.Skewness}
	c.powers.Sum(e.team, e.prior.Design, e.covariance, e.entryCovariance(), e.secondOrder(), e.third, sums)
	for k, sd := range m.StdDev {
		if sd == 0 {
			m.Skewness[k] = 0
			continue
		}
		// The expansions mean nothing past these bounds.
		m.Skewness[k] = bounded(m.Skewness[k]/(sd*sd*sd), 2)
		gain := bounded(sums.Second[k]/(sd*sd), 0.8) / 2
		m.StdDev[k] *= 1 + gain
	}
	return m
}

// bounded limits x to ±bound. NaN, which comes of an overflow here, goes to a bound too.
func bounded(x, bound float64) float64 {
	if math.Abs(x) <= bound {
		return x
	}
	return math.Copysign(bound, x)
}

// secondOrder returns k₂, in rowScratch.
func (e *Evaluator) secondOrder() []float64 {
	if e.sited {
		e.team.Clear(e.rowScratch)
	} else {
		e.briefly((*Evaluator).secondOrderPass)
	}
	return e.rowScratch
}

func (e *Evaluator) secondOrderPass(room *system.Room, first, last int) float64 {
	count := last - first
	nudge := 1e-4 * e.system.Likelihood.Unit
	nudged, k2, shift := room.A[:count], e.rowScratch[first:last], e.rowShift[first:last]
	for i, eta := range e.eta[first:last] {
		nudged[i] = eta + nudge
	}
	e.likelihood.Eval(first, nudged, batch(room.B[:count], room.C[:count], shift, k2))
	e.prior.Design.Apply(first, e.step, shift)
	for i, third := range e.third[first:last] {
		k2[i] = 2*third*shift[i] + (k2[i]-third)/nudge*e.variance[first+i]/2
	}
	return 0
}

// entryCovariance returns, for each entry of the sparse design, the covariance of its node with its row's predictor.
func (e *Evaluator) entryCovariance() []float64 {
	d, c := e.prior.Design, &e.corrections
	if c.entries == nil {
		c.entries = make([]float64, len(d.Node))
	}
	e.work += 2 * e.cost.pairs
	d.EntryCovariance(e.team, e.covariance, c.entries)
	return c.entries
}
