// Package exact samples the hyperparameters and the latent field together, with no approximation left in the result.
//
// It works on laplace.Noncentered, and takes its proposals for the hyperparameters from an approximate fit. Neither has
// to be right: they decide only how quickly the chains mix.
package exact

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/laplace"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/mcmc"
)

var errZeroDensity = fault.Convergence("the posterior density is zero where the sampler starts")

// Guide is what an approximate fit tells the sampler.
type Guide struct {
	Modes    []*ccd.Mode     // none if no hyperparameter is free
	Integral *ccd.Integral   // over the free hyperparameters; may be nil
	Anchor   *laplace.Anchor // at the first mode
	// Components, which may be none, are places for further anchors.
	Components []engine.Component
}

// Sampler holds chains that can be run further.
type Sampler struct {
	job          *engine.Job
	modes        []*ccd.Mode
	integral     *ccd.Integral
	anchors      anchors
	axes         *mat.Dense
	targetAccept float64

	chains []*chain
	draws  *engine.Draws
	runs   uint64
}

// New returns a sampler. A targetAccept of zero means the default.
func New(ctx context.Context, job *engine.Job, guide Guide, targetAccept float64) (_ *Sampler, err error) {
	s := &Sampler{job: job, modes: guide.Modes, integral: guide.Integral, targetAccept: cmp.Or(targetAccept, 0.85)}
	if guide.Modes != nil {
		s.axes = guide.Modes[0].Axes()
	}
	s.anchors, err = newAnchors(ctx, job, guide)
	return s, err
}

// drawBytes is the memory past which only some draws of the latent field are kept.
const drawBytes = 512 << 20

// Run runs the chains. Called again, it goes on from where they are, with as many chains and no warm-up.
func (s *Sampler) Run(ctx context.Context, sampling engine.Sampling) (*engine.Result, error) {
	sys, settings := s.job.System, s.job.Settings(sampling)
	need := sys.Bytes(1 + 2*sampling.Chains)
	perDraw := 4 * int64(sys.Nodes) * int64(sampling.Chains)
	if err := system.CheckMemory(need+int64(min(sampling.Draws, 100))*perDraw, s.job.MemoryLimit); err != nil {
		return nil, err
	}
	room := max(drawBytes, 500*perDraw)
	if s.job.MemoryLimit > 0 {
		room = min(room, s.job.MemoryLimit-need)
	}
	thin := (sampling.Draws-1)/int(room/perDraw) + 1
	s.draws = &engine.Draws{Center: s.anchors.all[0].Nodes(), Thin: thin}
	if s.runs > 0 {
		settings.Warmup = mcmc.NoWarmup
	} else {
		s.chains = make([]*chain, sampling.Chains)
	}
	s.runs++
	chains, err := mcmc.Run(ctx, func(setup mcmc.Setup) (_ mcmc.Kernel, _ *mcmc.Point, err error) {
		if s.chains[setup.Chain] == nil {
			if s.chains[setup.Chain], err = s.newChain(ctx, setup); err != nil {
				return nil, nil, err
			}
		}
		c := s.chains[setup.Chain]
		c.recorded, c.stored = 0, slices.Grow([]float32(nil), (sampling.Draws+thin-1)/thin*sys.Nodes)
		return c, mcmc.NewPoint(c.draw), nil
	}, settings)
	if err != nil {
		return nil, err
	}
	sweeps := 0
	for _, c := range s.chains {
		s.job.Spend(c.here.Spent() + c.there.Spent() + int64(c.steps*c.sweeps)*int64(2000+10*len(c.z)))
		s.draws.Chains, sweeps, c.steps, c.warmup = append(s.draws.Chains, c.stored), sweeps+c.sweeps, 0, 0
	}
	r := engine.NewResult("exact", s.modes)
	dim := sys.Hypers.Dim()
	r.Chains, r.Draws, r.Coefficient = chains, s.draws, func(k int, at []float64) float64 { return at[dim+k] }
	r.Steps = []string{fmt.Sprintf("sampled the exact posterior in %d chains of %d draws, with %.3g sweeps for each draw",
		sampling.Chains, sampling.Draws, float64(sweeps)/float64(sampling.Chains))}
	return r, nil
}
