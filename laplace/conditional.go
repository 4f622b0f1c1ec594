package laplace

import (
	"math"
	"slices"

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
	s := &State{x: slices.Clone(e.x)}
	if e.sited {
		s.slope, s.curvature = slices.Clone(e.slope), slices.Clone(e.curvature)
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
	nodes   system.PowerSums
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
	k2 := e.rowScratch
	if clear(k2); !e.sited {
		for chunk := range e.sums {
			e.runChunk((*Evaluator).secondOrderPass, 0, chunk)
		}
	}
	entries := e.entryCovariance()
	if e.corrections.second == nil {
		e.corrections.second = make([]float64, len(m.Mean))
	}
	sums := system.PowerSums{Second: e.corrections.second, Third: m.Skewness}
	e.system.ReportPowerSums(e.nodePowerSums(entries, k2, e.third), entries, k2, e.third, sums)
	for k, sd := range m.StdDev {
		if sd == 0 {
			m.Skewness[k] = 0
			continue
		}
		// The expansions mean nothing past these bounds.
		m.Skewness[k] = clamp(m.Skewness[k]/(sd*sd*sd), 2)
		gain := clamp(sums.Second[k]/(sd*sd), 0.8) / 2
		m.StdDev[k] *= 1 + gain
	}
	return m
}

func clamp(x, bound float64) float64 {
	if math.Abs(x) <= bound {
		return x
	}
	return math.Copysign(bound, x)
}

// secondOrderPass puts k₂ into rowScratch.
func (e *Evaluator) secondOrderPass(room *scratch, first, last int) float64 {
	count := last - first
	nudge := 1e-4 * e.system.Likelihood.Unit
	nudged, k2, shift := room.a[:count], e.rowScratch[first:last], e.rowShift[first:last]
	for i, eta := range e.eta[first:last] {
		nudged[i] = eta + nudge
	}
	e.likelihood.Eval(first, nudged, batch(room.b[:count], room.c[:count], shift, k2))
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
	for first := 0; first < d.Rows; first += system.Chunk {
		d.EntryCovariance(first, e.covariance, c.entries)
	}
	return c.entries
}

func (e *Evaluator) nodePowerSums(entries, k2, k3 []float64) system.PowerSums {
	d, sums := e.prior.Design, &e.corrections.nodes
	if sums.Second == nil {
		allocate(e.system.Nodes, &sums.Second, &sums.Third)
	}
	clear(sums.Second)
	clear(sums.Third)
	for i := range d.Rows {
		for entry := d.Start[i]; entry < d.Start[i+1]; entry++ {
			c, node := entries[entry], d.Node[entry]
			sums.Second[node] += k2[i] * c * c
			sums.Third[node] += k3[i] * c * c * c
		}
	}
	e.work += float64(d.Width+2) * e.cost.product
	for k := range d.Width {
		clear(e.trial)
		e.system.Value(k, func(node int, weight float64) { d.AddCovariance(node, weight, e.covariance, e.trial) })
		d.Apply(0, e.trial, e.rowShift)
		var second, third float64
		for i, c := range e.rowShift {
			second += k2[i] * c * c
			third += k3[i] * c * c * c
		}
		node := e.system.Nodes - d.Width + k
		sums.Second[node], sums.Third[node] = second, third
	}
	return *sums
}
