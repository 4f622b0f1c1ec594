// Package hamiltonian holds what Hamiltonian kernels share: the leapfrog integrator, the metric, and
// the tuning of both during warm-up.
//
// The inverse metric is kept as a factor, M⁻¹ = AAᵀ, and the momentum in the coordinates z = A⁻¹x,
// where it is standard normal and equal to the velocity.
package hamiltonian

import (
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/special"
)

const (
	// MaxEnergyError is the rise in energy at which a trajectory counts as divergent.
	MaxEnergyError = 1000
	// unstableError is a rise that only an integrator which has begun to blow up reaches.
	unstableError = 15
)

// Target is a differentiable log density. It is the same as mcmc.Target.
type Target interface {
	Dim() int
	LogProbGrad(x, grad []float64) float64
}

// Point is a position with the target's value there. It converts to and from mcmc.Point.
type Point struct {
	X, Grad []float64
	LogProb float64
}

// NewPoint returns the origin of dim dimensions, not evaluated.
func NewPoint(dim int) Point { return Point{X: make([]float64, dim), Grad: make([]float64, dim)} }

// Set copies from into p.
func (p *Point) Set(from *Point) {
	copy(p.X, from.X)
	copy(p.Grad, from.Grad)
	p.LogProb = from.LogProb
}

// State is a point in phase space.
type State struct {
	Point
	Momentum []float64
	// LastStable is the latest earlier position with a modest energy error. It shows where a divergence
	// began: the positions after it have been flung far away.
	LastStable []float64
	Energy     float64   // +Inf where the target has failed
	launched   float64   // the energy at the start of the trajectory
	force      []float64 // Aᵀ Grad
}

// NewState returns a state of dim dimensions.
func NewState(dim int) *State {
	vector := func() []float64 { return make([]float64, dim) }
	return &State{Point: NewPoint(dim), Momentum: vector(), LastStable: vector(), force: vector()}
}

// Set copies from into s.
func (s *State) Set(from *State) {
	s.Point.Set(&from.Point)
	copy(s.Momentum, from.Momentum)
	copy(s.force, from.force)
	s.Energy, s.launched = from.Energy, from.launched
}

// EnergyError returns the rise in energy since the start of the trajectory.
func (s *State) EnergyError() float64 { return s.Energy - s.launched }

// System is a target with a metric.
type System struct {
	target  Target
	learner *Learner
	rng     *rand.Rand
}

// Launch puts s at the point p with a fresh momentum.
func (h *System) Launch(s *State, p *Point) {
	s.Point.Set(p)
	h.learner.metric.pull(s.force, s.Grad)
	var squares float64
	for i := range s.Momentum {
		m := h.rng.NormFloat64()
		s.Momentum[i] = m
		squares += m * m
	}
	s.Energy = squares/2 - s.LogProb
	s.launched = s.Energy
}

// Leapfrog moves s by one step, backwards in time if step is negative.
func (h *System) Leapfrog(s *State, step float64) {
	momentum, force := s.Momentum, s.force[:len(s.Momentum)]
	half := step / 2
	for i, f := range force {
		momentum[i] += half * f
	}
	from := s.X
	if s.EnergyError() < unstableError {
		s.X, s.LastStable = s.LastStable, s.X
	}
	h.learner.metric.advance(s.X, from, step, momentum)
	clear(s.Grad)
	s.LogProb = h.target.LogProbGrad(s.X, s.Grad)
	h.learner.metric.pull(force, s.Grad)
	var squares float64
	for i, f := range force {
		m := momentum[i] + half*f
		momentum[i] = m
		squares += m * m
	}
	s.Energy = squares/2 - s.LogProb
	if !special.Finite(s.Energy) {
		s.Energy = math.Inf(1)
	}
}
