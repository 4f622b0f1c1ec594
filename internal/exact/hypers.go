package exact

import (
	"context"
	"math"

	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/hamiltonian"
	"github.com/latentgo/latent/mcmc"
)

// hyperMove holds how the hyperparameters move. A jump draws from their approximate marginal, and so crosses ridges
// and modes in one step. Random walks serve where z holds them tighter than that, or there is no such marginal.
type hyperMove struct {
	jumps           bool
	walks           int
	scale           hamiltonian.RobbinsMonro
	tried, accepted float64 // jumps
	noise           []float64
}

// choose keeps the walks only if jumps often fail, or would where the likelihood is far from Gaussian.
func (m *hyperMove) choose(dim int, stiffest float64) {
	rate := m.accepted / max(m.tried, 1)
	switch {
	case rate > 0.3 && stiffest < 2:
		m.walks = 0
	case rate < 0.1:
		m.walks = 1 + dim/2
	}
}

func (c *chain) moveHypers(ctx context.Context, tuning bool, t *mcmc.Transition) error {
	m := &c.hypers
	if m.jumps {
		if logRatio, moved := c.proposeJump(); moved {
			accept, err := c.decide(ctx, logRatio, t)
			if err != nil {
				return err
			}
			m.accepted += accept
		}
		m.tried++
	}
	walks := m.walks
	if c.rng.IntN(4) == 0 { // the way out of a place that the approximation makes too rare
		walks = max(walks, 1)
	}
	for range walks {
		c.proposeWalk()
		accept, err := c.decide(ctx, 0, t)
		if err != nil {
			return err
		}
		if tuning {
			m.scale.Update(accept)
		}
	}
	return nil
}

// proposeJump runs a few steps of an independence sampler on the interpolated marginal, which costs no factorisation.
// Those are reversible, so they make a proposal whose Hastings ratio is that of the interpolant (Liu's surrogate transition).
func (c *chain) proposeJump() (logRatio float64, moved bool) {
	const (
		steps   = 3
		padding = 0.15 // keeps the surrogate's tails as heavy as the proposal's
	)
	if c.hypers.noise == nil {
		c.hypers.noise = make([]float64, len(c.here.free))
	}
	surrogate := func(x []float64) (density, weight float64) {
		interpolated, proposal := c.integral.Densities(x)
		return interpolated + padding*proposal, interpolated/proposal + padding
	}
	start, weight := surrogate(c.here.free)
	end, candidate := start, c.hypers.noise
	for range steps {
		c.integral.Propose(candidate, c.rng)
		if density, next := surrogate(candidate); c.rng.Float64()*weight < next {
			copy(c.there.free, candidate)
			end, weight, moved = density, next, true
		}
	}
	return math.Log(start / end), moved
}

func (c *chain) proposeWalk() {
	copy(c.there.free, c.here.free)
	scale := c.hypers.scale.Step() * math.Exp(-2*c.rng.Float64()) // no one scale suits a funnel
	for k := range c.there.free {
		step := scale * c.rng.NormFloat64()
		for i := range c.there.free {
			c.there.free[i] += step * c.axes.At(i, k)
		}
	}
}

// decide accepts or refuses the hyperparameters that were proposed, and returns the chance that it had to accept.
func (c *chain) decide(ctx context.Context, logRatio float64, t *mcmc.Transition) (float64, error) {
	t.Evaluations++
	if err := c.evaluate(ctx, c.there); engine.Fatal(ctx, err) {
		return 0, err
	} else if err != nil {
		return 0, nil
	}
	accept := chance(logRatio + (c.there.base - c.here.base) + (c.there.remainder - c.here.remainder))
	if c.rng.Float64() < accept {
		c.here, c.there = c.there, c.here
	}
	return accept, nil
}

// chance returns the probability of acceptance for a log ratio, which may be NaN.
func chance(logRatio float64) float64 {
	if math.IsNaN(logRatio) {
		return 0
	}
	return math.Exp(min(logRatio, 0))
}
