package mcmc

import (
	"context"
	"fmt"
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
	if _, ok := kernel.(*ladder); ok {
		return nil, fault.Input("mcmc: Tempering cannot be a block, since its hot replicas would not follow the other blocks: temper the whole target")
	}
	return &Block{target, kernel, NewPoint(make([]float64, target.Dim()))}, nil
}

// Update moves x in place by one transition on the target as it is now.
func (b *Block) Update(ctx context.Context, x []float64) (Transition, error) {
	if err := b.point.place(b.target, x); err != nil {
		return Transition{}, fmt.Errorf("mcmc: block: %w", err)
	}
	transition, err := b.kernel.Step(ctx, b.point)
	transition.Evaluations++
	copy(x, b.point.X)
	constrain(b.target, x)
	constrain(b.target, transition.DivergedAt)
	return transition, err
}
