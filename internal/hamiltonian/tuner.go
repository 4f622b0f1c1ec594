package hamiltonian

import (
	"cmp"
	"context"
	"math/rand/v2"
)

// Tuner is a System whose metric and step size adapt over its first transitions.
//
// After each change of metric, dual averaging finds the size of step, and stochastic approximation then
// refines it. Dual averaging alone keeps swinging, and ends at a higher acceptance than it was asked for.
type Tuner struct {
	System
	StepSize float64

	targetAccept float64
	wary         bool // targetAccept is the default, and so may be raised
	warmup, done int
	stale        bool // the step size does not belong to the metric
	probe        *State

	average    dualAverage
	refiner    RobbinsMonro
	refineFrom int // the transition after which refiner takes over
}

const (
	averagingSteps = 15 // transitions of dual averaging after each change of metric
	averagingTurns = 8  // what they are worth to the refiner
	hurriedSteps   = 80
)

// NewTuner checks the tuning and returns a system that adapts for warmup transitions.
func NewTuner(target Target, tuning Tuning, defaultAccept float64, warmup int, rng *rand.Rand) (*Tuner, error) {
	learner, err := NewLearner(target.Dim(), tuning, warmup, 1)
	if err != nil {
		return nil, err
	}
	t := &Tuner{
		System:       System{target: target, learner: learner, rng: rng},
		StepSize:     cmp.Or(tuning.StepSize, 1),
		targetAccept: cmp.Or(tuning.TargetAccept, defaultAccept),
		wary:         tuning.TargetAccept == 0,
		warmup:       warmup,
		stale:        tuning.StepSize == 0,
		probe:        NewState(target.Dim()),
	}
	t.restart()
	return t, nil
}

func (t *Tuner) restart() {
	t.average, t.refineFrom = newDualAverage(t.StepSize, t.targetAccept), min(t.done+averagingSteps, t.warmup)
}

// Prepare comes before each transition from p. It returns the number of evaluations that it made.
func (t *Tuner) Prepare(ctx context.Context, p *Point) (evaluations int) {
	if t.stale {
		t.StepSize, evaluations = t.searchStep(ctx, t.probe, p)
		t.stale = false
		t.restart()
	}
	return evaluations
}

// Hurried reports whether trajectories may be cut short. On the first, poor metrics they are the dearest
// of the whole run, and a metric from gradients does not need them to mix.
func (t *Tuner) Hurried() bool {
	return t.done < hurriedSteps && len(t.learner.windows) > 2 && t.learner.estimator.grads != nil
}

// Learn comes after each transition, with the point that it reached, its acceptance, and the largest
// rise in energy along its trajectory.
func (t *Tuner) Learn(ctx context.Context, p *Point, accept, worstError float64) {
	if t.done >= t.warmup {
		return
	}
	t.done++
	if t.done <= t.refineFrom {
		t.StepSize = t.average.update(accept)
	} else {
		t.refiner.Update(accept)
		if t.wary && t.done > t.warmup/10 {
			t.targetAccept = cautious(t.targetAccept, worstError)
			t.refiner.retarget(t.targetAccept)
		}
		t.StepSize = t.refiner.Step()
	}
	if t.done == t.refineFrom {
		t.StepSize = t.average.final()
		t.refiner = NewRobbinsMonro(t.StepSize, t.targetAccept, averagingTurns)
	}
	t.stale = t.learner.Add(ctx, p)
}

// cautious returns the acceptance to aim at after a trajectory with that rise in energy. A mean
// acceptance says little about a rare region of high curvature, but the integrator's blowing up there does.
func cautious(accept, energyError float64) float64 {
	const (
		unstableAccept = 0.87
		highestAccept  = 0.96 // no step is small enough for a wall in the density
	)
	switch {
	case energyError > MaxEnergyError:
		return min(max((1+accept)/2, unstableAccept), highestAccept)
	case energyError > unstableError:
		return max(accept, unstableAccept)
	}
	return accept
}
