package hamiltonian

import (
	"math"

	"github.com/latentgo/latent/internal/special"
)

// RobbinsMonro steers a step size to a target acceptance by stochastic approximation. Its iterates swing
// far less than those of dual averaging, so it suits acceptances as noisy as a random walk's. By Kesten's
// rule the gain falls only when the error changes sign, so a step that is far out keeps its pace.
type RobbinsMonro struct {
	target, logStep float64
	turns, previous float64
}

// NewRobbinsMonro starts from the given step size, trusted as if the error had changed sign so many times.
func NewRobbinsMonro(step, targetAccept, turns float64) RobbinsMonro {
	return RobbinsMonro{target: targetAccept, logStep: math.Log(step), turns: turns}
}

// Update takes the acceptance of a transition.
func (r *RobbinsMonro) Update(accept float64) {
	excess := accept - r.target
	if excess*r.previous < 0 {
		r.turns++
	}
	r.previous = excess
	r.logStep = special.Clamp(r.logStep+2*excess/(2+r.turns), maxLogStep)
}

// retarget changes the acceptance aimed at, and moves the step size to match: in Hamiltonian
// dynamics, the share of rejections goes as its square.
func (r *RobbinsMonro) retarget(accept float64) {
	r.logStep += math.Log((1-accept)/(1-r.target)) / 2
	r.target = accept
}

// Step returns the step size.
func (r *RobbinsMonro) Step() float64 { return math.Exp(r.logStep) }
