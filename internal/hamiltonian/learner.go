package hamiltonian

import "context"

// Learner is a metric that is renewed at the end of each window of warm-up.
type Learner struct {
	metric    metric
	base      factor   // the metric without its correction of low rank
	history   *history // nil unless there is to be such a correction
	estimator *estimator
	windows   []int // the counts of points at which the metric is still to be renewed
	seen      int
}

// NewLearner checks the tuning and returns its first metric. Spacing is about how many transitions the
// kernel needs for one independent draw.
func NewLearner(dim int, tuning Tuning, warmup, spacing int) (*Learner, error) {
	if err := tuning.check(dim); err != nil {
		return nil, err
	}
	first, err := tuning.firstMetric(dim)
	if err != nil {
		return nil, err
	}
	l := &Learner{metric: first, base: first}
	if tuning.Metric == Fixed {
		return l, nil
	}
	shortest, prior := 10, 3
	if tuning.InverseMetric != nil {
		shortest = 40
	}
	if tuning.DrawsOnly {
		shortest, prior = max(shortest, 25, 7*spacing), 3+dim*spacing
	}
	if l.windows = windowEnds(warmup, shortest); len(l.windows) > 0 {
		full := tuning.Metric == Dense || tuning.Metric == Auto && dim <= autoDenseDim
		l.estimator = newEstimator(dim, full, !tuning.DrawsOnly, float64(prior))
		if tuning.Metric == Auto && !full && !tuning.DrawsOnly && dim <= autoLowRankDim {
			l.history = new(history)
		}
	}
	return l, nil
}

// Advance sets dst = x + step·Av.
func (l *Learner) Advance(dst, x []float64, step float64, v []float64) {
	l.metric.advance(dst, x, step, v)
}

// Add takes the outcome of a transition, and reports whether the metric has changed.
func (l *Learner) Add(ctx context.Context, p *Point) bool {
	if len(l.windows) == 0 {
		return false
	}
	l.estimator.add(l.base, p)
	if l.history != nil {
		l.history.add(p)
	}
	if l.seen++; l.seen < l.windows[0] {
		return false
	}
	l.base, l.windows = l.estimator.improve(ctx, l.base), l.windows[1:]
	l.metric = l.base
	if l.history != nil {
		l.metric = l.history.correct(ctx, l.base)
	}
	return true
}

// windowEnds divides all but the last part of warm-up, which is left to the step size, into windows of
// growing length. The last window takes what remains.
func windowEnds(warmup, shortest int) []int {
	var ends []int
	last := warmup - max(warmup/5, averagingSteps)
	for end, length := 0, shortest; length <= last-end; length += length / 2 {
		if end += length; last-end-length < length/2 {
			return append(ends, last)
		}
		ends = append(ends, end)
	}
	return ends
}
