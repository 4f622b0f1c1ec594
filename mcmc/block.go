package mcmc

import (
	"context"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/fault"
)

// A Block makes single transitions on a target that may change between them, as a full conditional does
// in a Gibbs sweep.
type Block struct {
	target Target
	kernel Kernel
	point  *Point
}

// NewBlock returns a block that tunes itself during its first warmup updates.
func NewBlock(target Target, method Method, warmup int, rng *rand.Rand) (*Block, error) {
	kernel, err := method.NewKernel(target, warmup, rng)
	if err != nil {
		return nil, err
	}
	return &Block{target, kernel, NewPoint(make([]float64, target.Dim()))}, nil
}

// Update moves x in place by one transition on the target as it is now.
func (b *Block) Update(ctx context.Context, x []float64) (Transition, error) {
	if len(x) != len(b.point.X) {
		return Transition{}, fault.Input("mcmc: the position has %d coordinates, and the block's target has %d", len(x), len(b.point.X))
	}
	copy(b.point.X, x)
	if !b.point.Evaluate(b.target) {
		return Transition{}, fault.Input("mcmc: the block's log density or its gradient is not finite at the position to be updated")
	}
	transition, err := b.kernel.Step(ctx, b.point)
	transition.Evaluations++
	copy(x, b.point.X)
	return transition, err
}
