package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/prior"
)

const searchStage = "finding the mode"

// starts returns two points: one typical of the priors, and one whose scales are those of the data.
func (j *Job) starts() (ofPrior, ofData []float64) {
	hypers := j.System.Hypers
	for _, k := range hypers.Free {
		t := hypers.All[k]
		typical, plain := t.Quantile(system.Typical), 0.2
		if t.Hyper().Domain == prior.Scale {
			if free := t.Free(j.System.Likelihood.Unit / 2); special.Finite(free) {
				plain = free
			}
		}
		vague := t.IsFlat() || t.Quantile(0.9)-t.Quantile(0.1) > 12
		if vague {
			typical = plain
		} else if t.Hyper().Domain != prior.Scale {
			plain = typical
		}
		ofPrior, ofData = append(ofPrior, typical), append(ofData, plain)
	}
	return ofPrior, ofData
}

// FindMode finds a mode of the hyperparameters under Laplace's approximation. It returns none if none is free.
func (j *Job) FindMode(ctx context.Context) ([]*ccd.Mode, error) {
	if j.System.Hypers.Dim() == 0 {
		return nil, nil
	}
	density := j.Density(ctx, searchStage, Laplace)
	ofPrior, ofData := j.starts()
	type attempt struct {
		start  []float64
		search ccd.SearchOptions
	}
	attempts := []attempt{{ofPrior, ccd.SearchOptions{}}, {ofData, ccd.SearchOptions{}}}
	if j.Start != nil {
		attempts = slices.Insert(attempts, 0, attempt{j.Start.Modes[0].X, ccd.SearchOptions{Curvature: j.Start.Modes[0].Curvature}})
	}
	// A prior far from the data's scale can have a mode of its own, so both starts are tried.
	apart := floats.Distance(ofPrior, ofData, math.Inf(1)) > 3.5 && j.Start == nil
	var best *ccd.Mode
	var failure error
	for _, a := range attempts {
		a.search.Precise, j.failure = j.precise, nil
		mode, err := ccd.FindMode(ctx, density, a.start, a.search)
		if Fatal(ctx, err) {
			return nil, err
		}
		if err != nil {
			if failure == nil {
				failure = err
				if j.failure != nil {
					failure = fmt.Errorf("%w (%v)", j.failure, err)
				}
				failure = j.blameRunaway(failure, a.start)
			}
			continue
		}
		if j.keep(mode.Point); best == nil || mode.LogMass() > best.LogMass()+0.1 {
			best = mode
		}
		if !apart {
			break
		}
	}
	if best == nil {
		return nil, failure
	}
	best, err := j.mirror(ctx, density, best)
	return []*ccd.Mode{best}, err
}

// blameRunaway names the hyperparameter, if any, that a failed search has followed far from its start.
func (j *Job) blameRunaway(failure error, start []float64) error {
	if len(j.recent) == 0 || errors.Is(failure, fault.ErrInput) {
		return failure
	}
	const far = 12 // on the free scale
	last, furthest := j.recent[len(j.recent)-1].X, 0
	for k := range last {
		if math.Abs(last[k]-start[k]) > math.Abs(last[furthest]-start[furthest]) {
			furthest = k
		}
	}
	if math.Abs(last[furthest]-start[furthest]) < far {
		return failure
	}
	t := j.System.Hypers.All[j.System.Hypers.Free[furthest]]
	return fmt.Errorf("the posterior still rises where %s is %.2g, as when the model can fit the responses exactly: "+
		"fix it, or give it a prior that keeps it from there: %w", t.Hyper().Name, t.Natural(last[furthest]), failure)
}

// mirror returns the best of a mode and those with the sign of a multiplier changed. A shared field fits its multiplied rows
// as well with either sign, so there can be a mode on each side of zero.
func (j *Job) mirror(ctx context.Context, density ccd.Density, best *ccd.Mode) (*ccd.Mode, error) {
	for k := range best.X {
		start := j.mirrored(best.X, k)
		if start == nil {
			continue
		}
		mode, err := ccd.FindMode(ctx, density, start, ccd.SearchOptions{Precise: j.precise})
		if Fatal(ctx, err) {
			return nil, err
		}
		if err == nil && mode.LogMass() > best.LogMass()+0.1 {
			j.keep(mode.Point)
			best = mode
		}
	}
	return best, nil
}

// reach is how far from a mode the search for others starts, in a hyperparameter with that variance.
func reach(variance float64) float64 { return min(2.5+2*math.Sqrt(variance), 5) }

// FindOtherModes climbs from both sides of a mode in each hyperparameter, and from where priors and data conflict, for
// at most about that many operations. It returns all modes, the largest first, and whether it finished.
// Where priors and data conflict, a second mode is likely, and the second allowance holds.
func (j *Job) FindOtherModes(ctx context.Context, first *ccd.Mode, allowance, inConflict float64) (modes []*ccd.Mode, finished bool, err error) {
	ofPrior, ofData := j.starts()
	starts := j.conflictStarts(first, ofPrior)
	if starts != nil {
		allowance = inConflict
	}
	perEvaluation := j.Work() / float64(j.evaluations)
	patient := len(first.X) > 1 && allowance > 30*float64(len(first.X))*perEvaluation
	covariance := first.Covariance()
	for _, side := range []float64{1, -1} {
		for k := range first.X {
			start := ccd.Start{X: slices.Clone(first.X)}
			if start.X[k] += side * reach(covariance.At(k, k)); patient {
				start.Hold = make([]bool, len(first.X))
				start.Hold[k] = true
			}
			starts = append(starts, start)
		}
	}
	for k := range first.X {
		if start := j.mirrored(first.X, k); start != nil {
			starts = slices.Insert(starts, 0, ccd.Start{X: start})
		}
	}
	if floats.Distance(ofPrior, ofData, math.Inf(1)) > 1.5 {
		starts = append(starts, ccd.Start{X: ofData})
	}
	starts = append(starts, j.handoverStarts(first, ofPrior)...)
	const typicalClimb = 4 // evaluations
	limit := j.Work() + allowance - typicalClimb*perEvaluation
	cut := false
	spent := func() bool {
		cut = j.Work() > limit
		return cut
	}
	if modes, err = ccd.FindOtherModes(ctx, j.Density(ctx, "looking for other modes", Laplace), first, starts, spent); err != nil {
		return nil, false, err
	}
	slices.SortStableFunc(modes, func(a, b *ccd.Mode) int { return int(math.Copysign(1, b.LogMass()-a.LogMass())) })
	finished = !cut
	for _, mode := range modes {
		if j.State(mode.Point) == nil {
			if mode.Point, err = j.At(ctx, searchStage, Laplace, mode.X, first.Point); err != nil {
				return nil, false, err
			}
		}
		j.keep(mode.Point)
	}
	return modes, finished, nil
}

// mirrored returns x with the sign of hyperparameter k changed, or nil if that is no multiplier that can change it.
func (j *Job) mirrored(x []float64, k int) []float64 {
	t, mirror := j.System.Hypers.All[j.System.Hypers.Free[k]], slices.Clone(x)
	if mirror[k] = t.Free(-t.Natural(x[k])); t.Hyper().Domain != prior.Real || math.IsInf(mirror[k], 0) {
		return nil
	}
	return mirror
}
