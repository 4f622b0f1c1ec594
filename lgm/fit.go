package lgm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/internal/system"
)

// DefaultMemoryLimit is the default of Options.MemoryLimit.
const DefaultMemoryLimit = 8 << 30

// Options say how a model is fitted. The zero value is a good default.
type Options struct {
	// Engine computes the posterior. The default is Auto{}.
	Engine Engine
	// Seed fixes the random numbers of whatever samples. Source, if not nil, seeds them in its place.
	Seed   uint64
	Source rand.Source
	// Threads limits the goroutines at work; the default is GOMAXPROCS. It changes no result.
	Threads int
	// MemoryLimit is the estimated memory, in bytes, past which the fit is refused before it allocates.
	// The default is DefaultMemoryLimit.
	MemoryLimit int64
	// Progress, if not nil, is called often, by one goroutine at a time.
	Progress func(Progress)
	// Start, if not nil, is the posterior of a like model, such as the same one on fewer rows. The search starts from its
	// mode and curvature, and the design from its shape. It is ignored if its hyperparameters have other names.
	Start *Posterior
}

// Progress tells how far a fit has come.
type Progress struct {
	Stage string // such as "finding the mode" or "sampling"
	// Done counts evaluations or transitions. Total is zero where it is not known.
	Done, Total int
}

// Fit computes the posterior of a model. It returns promptly when ctx is done, and leaves no goroutine behind.
func Fit(ctx context.Context, model Model, options Options) (_ *Posterior, err error) {
	defer func() { err = inPackage(ctx, err) }()
	defer fault.Recover(&err)
	config, err := options.config()
	if err != nil {
		return nil, err
	}
	ctx, dismiss := parallel.WithTeam(ctx, config.Threads)
	defer dismiss()
	p := &Posterior{engine: options.Engine, config: config}
	if p.engine == nil {
		p.engine = Auto{}
	}
	if p.model, p.system, err = model.assemble(ctx, config); err != nil {
		return nil, err
	}
	if err := p.checkFlatHypers(); err != nil {
		return nil, err
	}
	config.Start, config.Similar = options.Start.startFor(p.system)
	p.config.Progress, p.config.Source = func(string, int, int) {}, nil
	if p.result, err = p.engine.run(ctx, engine.NewJob(p.system, config)); err != nil {
		return nil, err
	}
	if err := p.describeScalars(); err != nil {
		return nil, err
	}
	p.warn(ctx)
	return p, ctx.Err()
}

// inPackage names the package in an error, once. A cancelled call gives its context's error, whatever came of that.
func inPackage(ctx context.Context, err error) error {
	switch {
	case err == nil || strings.HasPrefix(err.Error(), "lgm: "):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	}
	var panicked *PanicError
	if !errors.Is(err, ErrInput) && !errors.Is(err, ErrLimit) && !errors.As(err, &panicked) {
		return fault.Convergence("lgm: %w", err)
	}
	return fmt.Errorf("lgm: %w", err)
}

func (o Options) config() (engine.Config, error) {
	if o.Threads < 0 || o.MemoryLimit < 0 {
		return engine.Config{}, fault.Input("Threads is %d and MemoryLimit %d, and neither may be negative", o.Threads, o.MemoryLimit)
	}
	return engine.Config{
		Threads: parallel.Workers(o.Threads, math.MaxInt), MemoryLimit: cmp.Or(o.MemoryLimit, DefaultMemoryLimit), Seed: o.Seed, Source: o.Source,
		Progress: func(stage string, done, total int) {
			if o.Progress != nil {
				o.Progress(Progress{stage, done, total})
			}
		},
	}, nil
}

func (m Model) assemble(ctx context.Context, config engine.Config) (*compiled, *system.System, error) {
	c, err := m.compile(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	s, err := system.New(ctx, c.likelihood, c.offset, c.blocks, system.Options{Threads: config.Threads, MemoryLimit: config.MemoryLimit})
	return c, s, err
}

// startFor returns the posterior's result if it can start the search in a system, and whether their sizes are similar.
// The posterior may be nil.
func (p *Posterior) startFor(s *system.System) (_ *engine.Result, similar bool) {
	if p == nil || p.result == nil || p.result.Modes == nil || !slices.Equal(freeNames(p.system), freeNames(s)) {
		return nil, false
	}
	return p.result, math.Abs(math.Log(float64(s.Rows())/float64(p.system.Rows()))) < 0.25
}

func (p *Posterior) checkFlatHypers() error {
	for _, t := range p.system.Hypers.All {
		if t.IsFlat() && p.Engine() != (Mode{}).String() {
			return fault.Input("%s has a flat prior, under which the posterior may be improper: give it a proper one, or use the engine mode", t.Hyper().Name)
		}
	}
	return nil
}
