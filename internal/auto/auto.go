// Package auto starts with the cheapest approximation that can check itself, and escalates until its estimate of the
// error is within a tolerance: from expectation propagation, to quadrature over groups, to exact sampling.
package auto

import (
	"context"
	"fmt"
	"math"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/exact"
)

// Options are those of Fit. Neither is zero.
type Options struct {
	Tolerance float64 // of a probability
	Budget    float64 // in operations
}

// fit is one run of the engine.
type fit struct {
	*engine.Job
	Options
	steps []string
	guide exact.Guide
	// center is the largest mode, evaluated last by the best approximation that works there.
	center *ccd.Point
}

func (f *fit) say(format string, args ...any) {
	f.steps = append(f.steps, fmt.Sprintf(format, args...))
}

func (f *fit) left() float64 { return f.Budget - f.Work() }

// Fit returns the first result that is within the tolerance, or the best that the budget allows.
func Fit(ctx context.Context, job *engine.Job, options Options) (*engine.Result, error) {
	f := &fit{Job: job, Options: options}
	best, err := f.approximate(ctx)
	if err != nil {
		return nil, err
	}
	for _, escalate := range []func(context.Context, *engine.Result) (*engine.Result, error){f.byGroups, f.bySampling} {
		if f.enough(best) {
			break
		}
		next, err := escalate(ctx, best)
		if err != nil {
			return nil, err
		}
		if next != nil && (next.Error < best.Error || f.enough(next)) {
			best = next
		}
	}
	best.Steps = f.steps
	return best, nil
}

// enough reports whether a result needs no escalation.
func (f *fit) enough(r *engine.Result) bool {
	if r.Error > f.Tolerance {
		return false
	}
	// Only quadrature can improve the evidence.
	return r.EvidenceError < 2.5*f.Tolerance || f.System.HasFlat || r.Coefficient != nil || !f.groupsApply()
}

// Exact runs the exact sampler, guided by a rough fit.
func Exact(ctx context.Context, job *engine.Job, sampling engine.Sampling) (*engine.Result, error) {
	f := &fit{Job: job, Options: Options{Tolerance: 0.05, Budget: 2e10}}
	rough, err := f.approximate(ctx)
	if err != nil {
		return nil, err
	}
	if !f.enough(rough) {
		if finer, err := f.byGroups(ctx, rough); err != nil {
			return nil, err
		} else if finer != nil {
			rough = finer
		}
	}
	sampler, err := exact.New(ctx, job, f.guide, sampling.TargetAccept)
	if err != nil {
		return nil, err
	}
	r, err := sampler.Run(ctx, sampling)
	if err != nil {
		return nil, err
	}
	r.Error, r.LogEvidence, r.EvidenceError = f.samplingError(r), rough.LogEvidence, rough.EvidenceError
	return r, nil
}

// approximate finds the modes and integrates the best approximation that has the form of a Gaussian.
func (f *fit) approximate(ctx context.Context) (*engine.Result, error) {
	if err := f.findModes(ctx); err != nil {
		return nil, err
	}
	r, err := f.byPropagation(ctx)
	if err == nil || engine.Fatal(ctx, err) {
		return r, err
	}
	f.say("could not integrate a corrected approximation (%v)", err)
	if err := f.anchorAt(ctx, engine.Laplace); err != nil {
		return nil, err
	}
	if r, err = f.integrate(ctx, "laplace", engine.Laplace, f.guide.Modes, 0.05); err != nil {
		return nil, err
	}
	r.Error, r.EvidenceError = 1, math.Inf(1)
	return r, nil
}

func (f *fit) findModes(ctx context.Context) error {
	modes, err := f.FindMode(ctx)
	if err != nil || modes == nil {
		return err
	}
	f.say("found a mode of Laplace's approximation in %d evaluations", f.Evaluations())
	modes, finished, err := f.FindOtherModes(ctx, modes[0], min(max(0.003*f.Budget, 1.5*f.Work()), 0.05*f.Budget), 0.2*f.Budget)
	switch {
	case err != nil:
		return err
	case len(modes) > 1:
		f.say("found %d modes in all", len(modes))
	case finished:
		f.say("found no other mode")
	default:
		f.say("cut the search for other modes short, to keep within the budget")
	}
	f.guide.Modes, f.center = modes, modes[0].Point
	return nil
}

// anchorAt evaluates the centre anew, and anchors the sampler there.
func (f *fit) anchorAt(ctx context.Context, approximate engine.Approximation) error {
	var x []float64
	if f.center != nil {
		x = f.center.X
	}
	center, err := f.At(ctx, "checking", approximate, x, f.center)
	if err != nil {
		return err
	}
	f.center, f.guide.Anchor = center, f.Evaluator(0).NewAnchor()
	return nil
}
