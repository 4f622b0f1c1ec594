package engine

import (
	"math"
	"slices"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// conflictStarts returns places, far from a mode, where a conflict of priors and data can be settled in another way.
// A scale that the data have pulled from its prior can return there, and leave its work to another. And a scale can grow
// to the size of the responses themselves, and so relieve a coefficient that lies far out in its prior.
func (j *Job) conflictStarts(mode *ccd.Mode, ofPrior []float64) (starts []ccd.Start) {
	const strained = 9 // three standard deviations
	hypers, covariance := j.System.Hypers, mode.Covariance()
	add := func(k int, free float64) {
		if distance := math.Abs(free - mode.X[k]); distance > reach(covariance.At(k, k)) && special.Finite(distance) {
			starts = append(starts, holding(mode, k, free))
		}
	}
	for k, h := range hypers.Free {
		if t := hypers.All[h]; t.Hyper().Domain == prior.Scale {
			if add(k, ofPrior[k]); j.records[mode.Point].strain > strained {
				add(k, t.Free(j.level()))
			}
		}
	}
	return starts
}

// handoverStarts returns places where a scale that the data have pulled above its prior is held there, and one that they
// have not is large enough to follow every row. That one has a mode at its prior, from which it would not rise by itself.
func (j *Job) handoverStarts(mode *ccd.Mode, ofPrior []float64) (starts []ccd.Start) {
	const pulled, large = 1.5, 20 // on the free scale, and in units of the predictor
	hypers := j.System.Hypers
	var busy, idle []int
	for k, h := range hypers.Free {
		switch {
		case hypers.All[h].Hyper().Domain != prior.Scale:
		case mode.X[k] > ofPrior[k]+pulled:
			busy = append(busy, k)
		default:
			idle = append(idle, k)
		}
	}
	for _, from := range busy {
		for _, to := range idle {
			start := holding(mode, from, ofPrior[from])
			if start.X[to] = hypers.All[hypers.Free[to]].Free(large * j.System.Likelihood.Unit); special.Finite(start.X[to]) {
				starts = append(starts, start)
			}
		}
	}
	return starts
}

// holding returns a start at a mode, but with one coordinate held elsewhere.
func holding(mode *ccd.Mode, k int, free float64) ccd.Start {
	start := ccd.Start{X: slices.Clone(mode.X), Hold: make([]bool, len(mode.X))}
	start.X[k], start.Hold[k] = free, true
	return start
}

// level returns the root mean square of the predictor that the responses ask for, less the offset.
func (j *Job) level() float64 {
	var squares, count float64
	for i, guess := range j.System.Likelihood.Guess {
		if !j.System.Likelihood.Observed[i] {
			continue
		}
		if j.System.Offset != nil {
			guess -= j.System.Offset[i]
		}
		squares, count = squares+guess*guess, count+1
	}
	return math.Sqrt(squares / count)
}
