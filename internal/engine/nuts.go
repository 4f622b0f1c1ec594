package engine

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/laplace"
	"github.com/latentgo/latent/internal/unskew"
	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/nuts"
)

// Sampling holds the options of the engines that run chains. None is zero but TargetAccept.
type Sampling struct {
	Chains, Warmup, Draws int
	TargetAccept          float64
}

// Settings returns those of the chain runner.
func (j *Job) Settings(s Sampling) mcmc.Options {
	return mcmc.Options{Chains: s.Chains, Warmup: s.Warmup, Draws: s.Draws, Seed: j.Seed, Source: j.Source,
		Threads: max(1, int(min(int64(j.Threads), j.Room()/j.System.Bytes(2)))), MemoryLimit: j.Room(),
		Progress: func(done, total int) { j.Progress("sampling", done, total) }}
}

// Scatter returns a draw from the Gaussian at a mode, widened by a factor.
func Scatter(mode *ccd.Mode, factor float64, rng *rand.Rand) []float64 {
	d := len(mode.X)
	noise, x := mat.NewVecDense(d, nil), make([]float64, d)
	for k := range d {
		noise.SetVec(k, factor*rng.NormFloat64())
	}
	shift := mat.NewVecDense(d, x)
	shift.MulVec(mode.Axes(), noise)
	shift.AddVec(shift, mat.NewVecDense(d, mode.X))
	return x
}

// marginalChain runs NUTS on Laplace's approximation, in which a failed evaluation is a divergence.
type marginalChain struct {
	kernel    mcmc.Kernel
	ctx       context.Context
	evaluator *laplace.Evaluator
	fatal     error
}

func (c *marginalChain) Dim() int { return c.evaluator.Dim() }

func (c *marginalChain) LogProbGrad(x, gradient []float64) float64 {
	logDensity, err := c.evaluator.Laplace(c.ctx, x, gradient)
	if err == nil {
		return logDensity
	}
	if Fatal(c.ctx, err) {
		c.fatal = err
	}
	return math.NaN()
}

func (c *marginalChain) Step(ctx context.Context, p *mcmc.Point) (mcmc.Transition, error) {
	transition, err := c.kernel.Step(ctx, p)
	if c.fatal != nil {
		err = c.fatal
	}
	return transition, err
}

// NUTS samples Laplace's approximation of the hyperparameters' posterior.
func (j *Job) NUTS(ctx context.Context, sampling Sampling) (*Result, error) {
	if j.System.Hypers.Dim() == 0 {
		return j.INLA(ctx)
	}
	modes, err := j.FindMode(ctx)
	if err != nil {
		return nil, err
	}
	mode, r := modes[0], NewResult("laplace, nuts", modes)
	method := unskew.Method{Method: nuts.Method{Tuning: mcmc.Tuning{InverseMetric: mode.Covariance(), TargetAccept: sampling.TargetAccept}}}
	r.Chains, err = mcmc.Run(ctx, func(setup mcmc.Setup) (mcmc.Kernel, *mcmc.Point, error) {
		c := &marginalChain{ctx: ctx, evaluator: NewEvaluator(j.System)}
		c.evaluator.Tolerance = 2e-3 // the value's error is then far below the leapfrog's
		c.evaluator.Restart(j.State(mode.Point))
		start := mcmc.NewPoint(Scatter(mode, 1.5, setup.Rand))
		if !start.Evaluate(c) {
			start = mcmc.NewPoint(mode.X)
			start.Evaluate(c)
		}
		var err error
		c.kernel, err = method.NewKernel(c, setup.Warmup, setup.Rand)
		return c, start, err
	}, j.Settings(sampling))
	if err != nil {
		return nil, err
	}
	r.Steps = []string{fmt.Sprintf("sampled Laplace's approximation in %d chains of %d + %d draws, with %d evaluations",
		sampling.Chains, max(sampling.Warmup, 0), sampling.Draws, r.Chains.Evaluations())}
	return r, j.represent(ctx, r, mode)
}

// represent gives a sampled result the latent field at a few hundred of its draws.
func (j *Job) represent(ctx context.Context, r *Result, mode *ccd.Mode) error {
	const bytes = 256 << 20
	all := ccd.Sample{Dim: len(mode.X)}
	for _, chain := range r.Chains.Chains {
		for _, draw := range chain.Draws {
			all.X, all.Weight = append(all.X, draw...), append(all.Weight, 1/float64(len(chain.Draws)*len(r.Chains.Chains)))
		}
	}
	count := min(max(bytes/j.ComponentBytes(), 20), 200, j.Room()/j.ComponentBytes())
	points, err := all.Represent(ctx, max(int(count), 1))
	if err != nil {
		return err
	}
	for _, p := range points {
		p.From = mode.Point
	}
	if err := j.Density(ctx, "summarising", Laplace).Evaluate(ctx, points...); err != nil {
		return err
	}
	j.collect(r, points)
	return nil
}
