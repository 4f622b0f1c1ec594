package hamiltonian

import (
	"cmp"
	"context"
	"math/rand/v2"
)

// Tuner is a System whose metric and step size adapt over its first transitions.
type Tuner struct {
	System
	StepSize float64 // zero until it has been searched for

	targetAccept float64
	warmup, done int
	average      DualAverage
	stale        bool // the step size does not belong to the metric
	probe        *State
}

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
		warmup:       warmup,
		stale:        tuning.StepSize == 0,
		probe:        NewState(target.Dim()),
	}
	t.average = NewDualAverage(t.StepSize, t.targetAccept)
	return t, nil
}

// Prepare comes before each transition from p. It returns the number of evaluations that it made.
func (t *Tuner) Prepare(ctx context.Context, p *Point) (evaluations int) {
	if t.stale {
		t.StepSize, evaluations = t.searchStep(ctx, t.probe, p, t.StepSize)
		t.average, t.stale = NewDualAverage(t.StepSize, t.targetAccept), false
	}
	return evaluations
}

// Learn comes after each transition, with the point that it reached and its acceptance.
func (t *Tuner) Learn(p *Point, accept float64) {
	if t.done >= t.warmup {
		return
	}
	t.done++
	t.StepSize = t.average.Update(accept)
	if t.done == t.warmup {
		t.StepSize = t.average.Final()
	}
	t.stale = t.learner.Add(p)
}
