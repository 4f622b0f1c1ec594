package auto

import (
	"context"
	"errors"
	"math"

	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/exact"
	"github.com/latentgo/latent/internal/fault"
)

// bySampling runs the exact sampler for as long as its own error says is needed, if the budget can bring that below the
// error of the best result so far.
func (f *fit) bySampling(ctx context.Context, best *engine.Result) (*engine.Result, error) {
	sampling := engine.Sampling{Chains: 4, Warmup: 300, Draws: 400}
	factorize, solve := f.System.Shape.Work()
	product, pairs := f.System.Design.Work()
	// A sweep of the sampler is at least a factorisation and a few solves, and gives at most one effective draw.
	sweep := factorize + pairs + 4*(solve+2*product+4*float64(f.System.Rows()))
	if least := max(float64(sampling.Chains*(sampling.Warmup+sampling.Draws)), math.Pow(2.5/best.Error, 2)); least*sweep > f.left() {
		f.say("left out exact sampling, which cannot do better within the budget")
		return nil, nil
	}
	sampler, err := exact.New(ctx, f.Job, f.guide, 0)
	if err != nil {
		return nil, err
	}
	var r *engine.Result
	for transitions := sampling.Warmup + sampling.Draws; ; transitions = sampling.Draws {
		before := f.Work()
		next, err := sampler.Run(ctx, sampling)
		if err != nil {
			if engine.Fatal(ctx, err) && !errors.Is(err, fault.ErrLimit) {
				return nil, err
			}
			f.say("could not sample further (%v)", err)
			return r, nil
		}
		r, next.Error, next.LogEvidence, next.EvidenceError = next, f.samplingError(next), best.LogEvidence, best.EvidenceError
		const mostDraws = 100_000
		wanted := 1.25 * float64(sampling.Draws) * math.Pow(r.Error/f.Tolerance, 2)
		draws := int(min(wanted, f.left()/((f.Work()-before)/float64(transitions)), mostDraws))
		if r.Error <= f.Tolerance || draws < sampling.Draws*5/4 {
			f.say("%s: estimated error %.2g", r.Steps[0], r.Error)
			return r, nil
		}
		sampling.Draws = draws
	}
}
