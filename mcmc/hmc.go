package mcmc

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/hamiltonian"
	"github.com/latentgo/latent/internal/special"
)

// HMC is Hamiltonian Monte Carlo with trajectories of a fixed length. Each step size is varied at
// random by up to a tenth, so that no trajectory returns to its start every time.
// See Neal (2011), "MCMC using Hamiltonian dynamics", arXiv:1206.1901.
type HMC struct {
	Tuning
	// Length is the step size times the number of steps. The default, π/2, gives independent draws
	// from a Gaussian whose covariance is the inverse metric.
	Length float64
	// MaxSteps cuts a trajectory short when the step size is small. The default is 1,024.
	MaxSteps int
}

// NewKernel implements [Method].
func (m HMC) NewKernel(target Target, warmup int, rng *rand.Rand) (Kernel, error) {
	if m.Length < 0 || !special.Finite(m.Length) || m.MaxSteps < 0 {
		return nil, fault.Input("HMC has Length %g and MaxSteps %d: give positive numbers, or zero for the default", m.Length, m.MaxSteps)
	}
	tuner, err := hamiltonian.NewTuner(target, hamiltonian.Tuning(m.Tuning), 0.65, warmup, rng)
	if err != nil {
		return nil, fmt.Errorf("HMC: %w", err)
	}
	return &hmcKernel{
		tuner: tuner, rng: rng, state: hamiltonian.NewState(target.Dim()),
		length: cmp.Or(m.Length, math.Pi/2), maxSteps: float64(cmp.Or(m.MaxSteps, 1024)),
	}, nil
}

type hmcKernel struct {
	tuner            *hamiltonian.Tuner
	rng              *rand.Rand
	state            *hamiltonian.State
	length, maxSteps float64
}

func (k *hmcKernel) Step(ctx context.Context, p *Point) (Transition, error) {
	point, state := (*hamiltonian.Point)(p), k.state
	searched := k.tuner.Prepare(ctx, point)
	k.tuner.Launch(state, point)
	t := Transition{StepSize: k.tuner.StepSize, Energy: state.Energy, Evaluations: searched}

	steps := max(1, math.Round(k.length/t.StepSize))
	t.Saturated = steps > k.maxSteps
	// A step longer than the whole trajectory would let the step size, and not Length, set the distance.
	step := min(t.StepSize, k.length) * (0.9 + 0.2*k.rng.Float64())
	for range int(min(steps, k.maxSteps)) {
		if err := ctx.Err(); err != nil {
			return Transition{}, err
		}
		k.tuner.Leapfrog(state, step)
		t.Evaluations++
		if !(state.EnergyError() <= hamiltonian.MaxEnergyError) {
			t.Divergent, t.DivergedAt = true, state.LastStable
			break
		}
	}
	t.Accept = min(1, math.Exp(-state.EnergyError()))
	if k.rng.Float64() < t.Accept {
		point.Set(&state.Point)
		t.Energy = state.Energy
	}
	t.LogProb, t.StepSize = p.LogProb, min(t.StepSize, k.length)
	k.tuner.Learn(ctx, point, t.Accept, state.EnergyError())
	return t, nil
}
