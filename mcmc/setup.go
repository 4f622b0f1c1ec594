package mcmc

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/special"
)

// Setup is what one chain is built from.
type Setup struct {
	Chain  int        // its number, from 0
	Warmup int        // how many transitions come before the first draw
	Rand   *rand.Rand // its own random stream
	start  []float64
}

// Start returns the chain's first point, evaluated, as Options.Start describes it.
func (s Setup) Start(ctx context.Context, target Target) (*Point, error) {
	dim := target.Dim()
	if dim < 1 {
		return nil, fault.Input("the target has %d dimensions, and needs at least one", dim)
	}
	if s.start != nil {
		p := NewPoint(make([]float64, dim))
		if err := p.place(target, s.start); err != nil {
			return nil, fmt.Errorf("bad start: %w", err)
		}
		return p, nil
	}
	const attempts = 100
	p := NewPoint(make([]float64, dim))
	for range attempts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i := range p.X {
			p.X[i] = 4*s.Rand.Float64() - 2
		}
		if p.Evaluate(target) {
			return p, nil
		}
	}
	return nil, fault.Input("the log density or its gradient is not finite at any of %d random points between -2 and 2: "+
		"give Options.Start, or map bounded parameters with Bounded", attempts)
}

// place evaluates p at a position that the user has given.
func (p *Point) place(target Target, x []float64) error {
	if len(x) != len(p.X) {
		return fault.Input("the position has %d coordinates, and the target has %d", len(x), len(p.X))
	}
	copy(p.X, x)
	if b, ok := target.(*bounded); ok {
		if err := b.unconstrain(p.X); err != nil {
			return err
		}
	}
	if !special.AllFinite(p.X) || !p.Evaluate(target) {
		return fault.Input("the position, or the log density or its gradient there, is not finite")
	}
	return nil
}
