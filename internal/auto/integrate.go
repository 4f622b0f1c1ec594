package auto

import (
	"context"
	"math"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/prior"
)

// integrate integrates an approximation adaptively. The result's errors are those of the integration alone.
func (f *fit) integrate(ctx context.Context, name string, approximate engine.Approximation, modes []*ccd.Mode, tolerance float64) (*engine.Result, error) {
	r := engine.NewResult(name, f.guide.Modes)
	if modes == nil {
		r.Error, r.EvidenceError = 0, 0
		return r, f.Only(ctx, r, approximate)
	}
	if len(modes[0].X) > ccd.MaxDim {
		r.Error, r.EvidenceError = 1, math.Inf(1)
		f.say("took only the mode, since %d hyperparameters are too many to integrate", len(modes[0].X))
		return r, f.Only(ctx, r, approximate)
	}
	integral, method, err := f.adapt(ctx, f.Density(ctx, "integrating", approximate), modes, tolerance)
	if err != nil {
		return nil, err
	}
	f.Collect(r, integral)
	if len(modes[0].X) == f.System.Hypers.Dim() {
		f.guide.Integral = integral
	}
	if r.Components[0].State != nil {
		f.guide.Components = r.Components
	}
	r.Method, r.Error, r.EvidenceError = name+", "+method, integral.Error, 2*integral.Error
	return r, nil
}

// adapt integrates on an adaptive design and, if that does not settle, by importance sampling.
func (f *fit) adapt(ctx context.Context, density ccd.Density, modes []*ccd.Mode, tolerance float64) (_ *ccd.Integral, method string, _ error) {
	// An evaluation at the centre is about as dear as those to come, and half the budget stays for sampling.
	affordable := func() int { return int(min(f.left()/2/(f.LastWork()+5000), 1e6)) }
	least := 6*len(modes[0].X) + 2
	options := ccd.AdaptOptions{Tolerance: 0.6 * tolerance, MaxPoints: max(affordable(), least), MaxDesign: max(int(min(f.Room()/f.ComponentBytes(), 1e6)), least)}
	if tolerance <= f.Tolerance && affordable() > 20_000 { // then a margin costs next to nothing
		options.Tolerance, options.Thorough = 0.3*tolerance, true
	}
	if f.Similar && f.Start.Error <= f.Tolerance {
		options.Like = f.Start.Integral
	}
	byImportance := func(earlier *ccd.Integral) (*ccd.Integral, string, error) {
		options.Tolerance, options.Across = 0.85*tolerance, f.moreSpread(len(modes[0].X))
		integral, err := ccd.Importance(ctx, density, modes, earlier, options)
		return integral, "importance sampling", err
	}
	const mostDesigned = 12
	if d := len(modes[0].X); d > mostDesigned && affordable() > 2000*d {
		f.say("took importance sampling, since a design seldom settles in %d dimensions", d)
		return byImportance(nil)
	}
	integral, err := ccd.Adapt(ctx, density, modes, options)
	options.Tolerance, options.MaxPoints = 0.85*tolerance, affordable()
	if err == nil && integral.Error <= options.Tolerance || engine.Fatal(ctx, err) {
		return integral, "adaptive design", err
	}
	// Half of the draws count at best.
	if err == nil && (options.MaxPoints < 1000 || 1.5/math.Sqrt(float64(options.MaxPoints)/2) > integral.Error) {
		f.say("the adaptive design had not settled, and importance sampling cannot do better within the budget")
		return integral, "adaptive design", nil
	}
	f.say("the adaptive design did not settle, as happens on a curved ridge, so went on to importance sampling")
	f.Forget()
	return byImportance(integral)
}

// moreSpread returns the direction, in that many dimensions, in which every source of variation grows alike. The ridges on
// which the data fix only a sum of variances lie across it.
func (f *fit) moreSpread(dim int) []float64 {
	hypers, direction := f.System.Hypers, make([]float64, dim)
	for j, k := range hypers.Free {
		switch domain := hypers.All[k].Hyper().Domain; {
		case domain == prior.Scale:
			direction[j] = 1
		case domain == prior.Positive && k >= hypers.Start[len(f.System.Blocks)]:
			direction[j] = -2 // a family's size or shape is like a precision
		}
	}
	return direction
}
