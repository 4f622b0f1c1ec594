package mcmc

import (
	"context"
	"math/rand/v2"
)

// A Kernel moves one chain. It is not safe for concurrent use.
type Kernel interface {
	// Step makes one transition from p, which has been evaluated, and leaves the outcome in p,
	// evaluated likewise. An error ends the run.
	Step(ctx context.Context, p *Point) (Transition, error)
}

// A Method is the settings of a kind of kernel.
type Method interface {
	// NewKernel returns a kernel that tunes itself during its first warmup transitions, and leaves
	// the target invariant from then on.
	NewKernel(target Target, warmup int, rng *rand.Rand) (Kernel, error)
}

// Transition describes one step of a chain. A kernel leaves at zero what does not apply to it.
type Transition struct {
	LogProb     float64 // at the new position
	Accept      float64 // the probability of acceptance; for NUTS, its mean over the trajectory
	StepSize    float64
	Energy      float64 // the Hamiltonian at the new position
	Evaluations int     // of the target
	Depth       int     // how often NUTS doubled its trajectory
	Saturated   bool    // the trajectory was cut off by the limit on Depth
	Divergent   bool    // the energy error passed 1000, or the target failed

	// DivergedAt is where a divergence began: the last position at which the integrator was still stable.
	// As returned by a kernel, it is valid until the next step.
	DivergedAt []float64
}
