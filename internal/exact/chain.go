package exact

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/hamiltonian"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/laplace"
	"github.com/latentgo/latent/mcmc"
)

// position is a point of the hyperparameters, with the map of the latent field there.
type position struct {
	*laplace.Noncentered
	free      []float64
	anchor    *laplace.Anchor
	base      float64 // what Set returned
	remainder float64 // at the chain's z
}

// chain is the kernel of one chain. A sweep moves the hyperparameters at fixed z, and then z at fixed hyperparameters.
type chain struct {
	*Sampler
	rng *rand.Rand

	here, there *position
	z           []float64
	field       fieldMove
	hypers      hyperMove

	warmup, steps int
	sweeps        int         // for each draw
	traces        [][]float64 // of the last half of the warm-up, for each element of a draw
	draw          []float64
	stored        []float32
	recorded      int
}

func (s *Sampler) newChain(ctx context.Context, setup mcmc.Setup) (*chain, error) {
	sys := s.job.System
	c := &chain{Sampler: s, rng: setup.Rand, warmup: setup.Warmup, sweeps: 1, draw: make([]float64, sys.Hypers.Dim()+sys.Coefficients())}
	for _, at := range []**position{&c.here, &c.there} {
		*at = &position{Noncentered: laplace.New(sys).NewNoncentered(), free: make([]float64, sys.Hypers.Dim())}
	}
	c.z = make([]float64, c.here.Dim())
	c.field = newFieldMove(len(c.z), s.targetAccept)
	c.hypers = hyperMove{jumps: s.integral != nil, walks: 1, scale: hamiltonian.NewRobbinsMonro(4/math.Sqrt(float64(max(len(c.here.free), 1))), 0.3, 2)}
	c.traces = make([][]float64, len(c.draw)+1)

	// Starts are dispersed, and draw nearer to the mode while the density fails there.
	for spread := 1.5; ; spread *= 0.7 {
		for k := range c.z {
			c.z[k] = min(spread, 1) * c.rng.NormFloat64()
		}
		if s.modes != nil {
			copy(c.here.free, engine.Scatter(s.modes[setup.Chain%len(s.modes)], spread, c.rng))
		}
		err := c.evaluate(ctx, c.here)
		if err == nil || engine.Fatal(ctx, err) || spread < 1e-3 {
			return c, err
		}
	}
}

func (c *chain) evaluate(ctx context.Context, p *position) (err error) {
	p.anchor = c.anchors.nearest(p.free)
	if p.base, err = p.Set(ctx, p.free, p.anchor); err != nil {
		return err
	}
	if p.remainder, err = p.Remainder(ctx, c.z, nil); err == nil && !(p.remainder > math.Inf(-1)) {
		return errZeroDensity
	}
	return err
}

// Step implements mcmc.Kernel. The chain's state is its own, so the point is not used.
func (c *chain) Step(ctx context.Context, _ *mcmc.Point) (mcmc.Transition, error) {
	var t mcmc.Transition
	tuning := c.steps < c.warmup
	for range c.sweeps {
		if len(c.here.free) > 0 {
			if err := c.moveHypers(ctx, tuning, &t); err != nil {
				return t, err
			}
		}
		if err := c.moveField(ctx, tuning, &t); err != nil {
			return t, err
		}
	}
	t.LogProb = c.here.base + c.here.remainder - squaredNorm(c.z)/2
	if c.steps++; tuning {
		c.tune()
	}
	return t, nil
}

// tune settles the moves of the hyperparameters half way through the warm-up, and at its end the sweeps for each draw.
func (c *chain) tune() {
	const (
		wanted     = 0.3 // effective draws for each draw
		mostSweeps = 25
	)
	if c.steps == c.warmup/2 {
		c.hypers.choose(len(c.here.free), c.anchors.stiffest())
	}
	if c.steps <= c.warmup/2 {
		return
	}
	c.describe()
	for k, value := range c.draw {
		c.traces[k] = append(c.traces[k], value)
	}
	c.traces[len(c.draw)] = append(c.traces[len(c.draw)], squaredNorm(c.z))
	if c.steps < c.warmup {
		if len(c.traces[0]) == 1000 { // the memory of a warm-up is not to grow with its length
			for k, trace := range c.traces {
				c.traces[k] = trace[:copy(trace, trace[500:])]
			}
		}
		return
	}
	for _, trace := range c.traces {
		if ess := diagnostic.MeanESS([][]float64{trace}); ess > 0 {
			c.sweeps = max(c.sweeps, min(int(math.Ceil(wanted*float64(len(trace))/ess)), mostSweeps))
		}
	}
	c.traces = nil
}

// describe sets the draw to the free hyperparameters and the coefficients, and returns all nodes.
func (c *chain) describe() []float64 {
	nodes := c.here.Field(c.z)
	c.job.System.ReportCoefficients(nodes, c.draw[copy(c.draw, c.here.free):])
	return nodes
}

// Record implements mcmc.Recorder, and keeps the nodes of every so many draws.
func (c *chain) Record([]float64) []float64 {
	nodes := c.describe()
	if c.recorded%c.draws.Thin == 0 {
		for j, center := range c.draws.Center {
			c.stored = append(c.stored, float32(nodes[j]-center))
		}
	}
	c.recorded++
	return c.draw
}

func squaredNorm(x []float64) float64 { return kernel.Dot(x, x) }
