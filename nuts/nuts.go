package nuts

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/hamiltonian"
	"github.com/latentgo/latent/mcmc"
)

// Sample runs the sampler with its default [Method]. For another, call [mcmc.Sample].
func Sample(ctx context.Context, targets mcmc.Factory, options mcmc.Options) (*mcmc.Result, error) {
	return mcmc.Sample(ctx, targets, Method{}, options)
}

// Method is the No-U-Turn sampler as an [mcmc.Method]. The zero value suits most targets.
type Method struct {
	mcmc.Tuning
	// MaxDepth limits a trajectory to 2^MaxDepth points. It is at most 30, and 10 by default.
	MaxDepth int
	// Slice selects the next point uniformly from a slice, as Hoffman and Gelman did. The default,
	// selection in proportion to the density, mixes a little better.
	Slice bool
}

const depthLimit = 30

// NewKernel implements [mcmc.Method]. After warm-up, the kernel's steps allocate nothing.
func (m Method) NewKernel(target mcmc.Target, warmup int, rng *rand.Rand) (mcmc.Kernel, error) {
	if m.MaxDepth < 0 || m.MaxDepth > depthLimit {
		return nil, fault.Input("nuts: MaxDepth is %d, and must lie between 1 and %d", m.MaxDepth, depthLimit)
	}
	tuner, err := hamiltonian.NewTuner(target, hamiltonian.Tuning(m.Tuning), 0.8, warmup, rng)
	if err != nil {
		return nil, fmt.Errorf("nuts: %w", err)
	}
	weigh := multinomialWeight
	if m.Slice {
		weigh = sliceWeight
	}
	return newKernel(tuner, target.Dim(), cmp.Or(m.MaxDepth, 10), weigh, rng), nil
}

// A weighting gives the weight of a point whose density is ratio times that at the trajectory's start.
// The level is uniform between 0 and 1, and drawn once for each trajectory.
type weighting func(ratio, level float64) float64

func multinomialWeight(ratio, _ float64) float64 { return ratio }

func sliceWeight(ratio, level float64) float64 {
	if ratio > level {
		return 1
	}
	return 0
}
