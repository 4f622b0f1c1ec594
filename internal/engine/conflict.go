package engine

import (
	"math"
	"slices"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/prior"
)

// conflictStarts returns places, far from a mode, where a conflict of priors and data can be settled in another way.
// A scale that the data have pulled from its prior can return there, and leave its work to another. And a scale can grow
// to the size of the responses themselves, and so relieve a coefficient that lies far out in its prior.
func (j *Job) conflictStarts(mode *ccd.Mode, ofPrior []float64) (starts []ccd.Start) {
	const strained = 9 // three standard deviations
	hypers, covariance := j.System.Hypers, mode.Covariance()
	add := func(k int, free float64) {
		if distance := math.Abs(free - mode.X[k]); distance > reach(covariance.At(k, k)) && distance < math.MaxFloat64 {
			start := ccd.Start{X: slices.Clone(mode.X), Hold: make([]bool, len(mode.X))}
			start.X[k], start.Hold[k] = free, true
			starts = append(starts, start)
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
