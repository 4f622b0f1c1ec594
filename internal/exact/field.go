package exact

import (
	"context"
	"math"

	"github.com/latentgo/latent/internal/hamiltonian"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/mcmc"
)

// fieldMove is Hamiltonian Monte Carlo on z. Its standard normal part is followed exactly, as a rotation, and only the
// remainder kicks: see Shahbaba, Lan, Johnson and Neal (2014), "Split Hamiltonian Monte Carlo", Statistics and
// Computing 24. A quarter turn gives an independent draw of a Gaussian, so the length needs no search.
type fieldMove struct {
	stepSize              hamiltonian.RobbinsMonro // times the anchor's stiffness
	z, momentum, gradient []float64
}

const (
	quarterTurn = math.Pi / 2
	mostKicks   = 256
	divergence  = 1000 // of the energy
)

func newFieldMove(dim int, targetAccept float64) fieldMove {
	return fieldMove{hamiltonian.NewRobbinsMonro(0.5, targetAccept, 3), make([]float64, dim), make([]float64, dim), make([]float64, dim)}
}

func (c *chain) moveField(ctx context.Context, tuning bool, t *mcmc.Transition) error {
	m := &c.field
	for k := range m.momentum {
		m.momentum[k] = c.rng.NormFloat64()
	}
	if c.job.System.Likelihood.Quadratic {
		c.z, m.momentum = m.momentum, c.z
		t.Accept = 1
		return nil
	}
	// Now and then small steps get a chain past a place that is stiffer than most.
	natural := m.stepSize.Step() / c.here.anchor.Stiffness
	stepSize, turn := natural, quarterTurn*(0.85+0.3*c.rng.Float64())
	careful := c.rng.IntN(16) == 0
	if careful {
		stepSize = min(stepSize, quarterTurn) / 4
	}
	kicks := min(int(turn/stepSize+c.rng.Float64()), mostKicks)
	kicks = max(kicks, 1)
	stepSize = min(turn/float64(kicks), 2*stepSize)

	copy(m.z, c.z)
	start := (squaredNorm(m.z)+squaredNorm(m.momentum))/2 - c.here.remainder
	remainder, err := c.follow(ctx, kicks, stepSize)
	if err != nil {
		return err
	}
	t.Energy, t.StepSize, t.Evaluations = start, stepSize, t.Evaluations+kicks+1
	end := (squaredNorm(m.z)+squaredNorm(m.momentum))/2 - remainder
	if !(end-start < divergence) && !t.Divergent {
		t.Divergent, t.DivergedAt = true, append([]float64(nil), c.here.free...)
	}
	if t.Accept = chance(start - end); c.rng.Float64() < t.Accept {
		c.z, m.z, c.here.remainder, t.Energy = m.z, c.z, remainder, end
	}
	// A single kick is the least there can be, so the step has no use for growing further.
	if tuning && !careful && (natural < quarterTurn || t.Accept < c.targetAccept) {
		m.stepSize.Update(t.Accept)
	}
	return nil
}

// follow integrates with a kick in the middle of each step, and returns the remainder at the end.
func (c *chain) follow(ctx context.Context, kicks int, stepSize float64) (float64, error) {
	m := &c.field
	m.rotate(stepSize / 2)
	for kick := range kicks {
		remainder, err := c.here.Remainder(ctx, m.z, m.gradient)
		if err == nil {
			err = ctx.Err()
		}
		if err != nil || !(remainder > math.Inf(-1)) {
			return math.NaN(), err
		}
		kernel.Axpy(stepSize, m.gradient, m.momentum)
		if kick < kicks-1 {
			m.rotate(stepSize)
		}
	}
	m.rotate(stepSize / 2)
	return c.here.Remainder(ctx, m.z, nil)
}

func (m *fieldMove) rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	momentum := m.momentum[:len(m.z)]
	for k, z := range m.z {
		m.z[k], momentum[k] = cos*z+sin*momentum[k], cos*momentum[k]-sin*z
	}
}
