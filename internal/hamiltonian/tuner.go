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
	windows      []int // the transitions after which the metric is still to be renewed
	estimator    *estimator
	average      DualAverage
	stale        bool // the step size does not belong to the metric
	probe        *State
}

// NewTuner checks the tuning and returns a system that adapts for warmup transitions.
func NewTuner(target Target, tuning Tuning, defaultAccept float64, warmup int, rng *rand.Rand) (*Tuner, error) {
	dim := target.Dim()
	if err := tuning.check(dim); err != nil {
		return nil, err
	}
	first, err := tuning.firstMetric(dim)
	if err != nil {
		return nil, err
	}
	t := &Tuner{
		System:       System{target: target, metric: first, rng: rng},
		StepSize:     cmp.Or(tuning.StepSize, 1),
		targetAccept: cmp.Or(tuning.TargetAccept, defaultAccept),
		warmup:       warmup,
		stale:        tuning.StepSize == 0,
		probe:        NewState(dim),
	}
	t.average = NewDualAverage(t.StepSize, t.targetAccept)
	if tuning.Metric != Fixed {
		shortest := 10
		if tuning.DrawsOnly || tuning.InverseMetric != nil {
			shortest = 40
		}
		if t.windows = windowEnds(warmup, shortest); len(t.windows) > 0 {
			full := tuning.Metric == Dense || tuning.Metric == Auto && dim <= autoDenseDim
			t.estimator = newEstimator(dim, full, !tuning.DrawsOnly)
		}
	}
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
	if len(t.windows) == 0 {
		return
	}
	t.estimator.add(t.metric, p)
	if t.done == t.windows[0] {
		t.metric = t.estimator.improve(t.metric)
		t.windows, t.stale = t.windows[1:], true
	}
}

// windowEnds divides all but the last part of warm-up, which is left to the step size, into windows of
// growing length. The last window takes what remains.
func windowEnds(warmup, shortest int) []int {
	var ends []int
	last := warmup - max(warmup/5, 15)
	for end, length := shortest, shortest; end <= last; end += length {
		length += length / 2
		if end+length > last {
			end = last
		}
		ends = append(ends, end)
	}
	return ends
}
