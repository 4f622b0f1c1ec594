package lgm

import (
	"context"

	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/laplace"
	"github.com/latentgo/latent/internal/system"
)

// Evaluator approximates log p(y|θ) + log p(θ), with the latent field integrated out, for an optimiser or sampler of the
// caller's own. Each hyperparameter of θ is on the free scale of its prior.Transform, and grad receives the exact gradient
// of the approximation. Both have an element for each of the names that Model.Evaluator returns.
//
// An Evaluator serves one goroutine. Each evaluation starts from where the last ended, and on one thread allocates nothing.
type Evaluator interface {
	// Laplace is Laplace's approximation.
	Laplace(ctx context.Context, free, grad []float64) (float64, error)
	// Propagate is expectation propagation, which is dearer and has less bias.
	Propagate(ctx context.Context, free, grad []float64) (float64, error)
	// SetThreads limits the goroutines of one evaluation; zero means GOMAXPROCS. The default is one. It changes no result.
	SetThreads(threads int)
}

// Evaluator returns the model's Evaluator, and the names of the hyperparameters that are not fixed.
func (m Model) Evaluator(ctx context.Context) (_ Evaluator, names []string, err error) {
	defer func() { err = inPackage(ctx, err) }()
	defer fault.Recover(&err)
	_, s, err := m.assemble(ctx, engine.Config{Threads: 1, MemoryLimit: DefaultMemoryLimit})
	if err != nil {
		return nil, nil, err
	}
	return laplace.New(s), freeNames(s), nil
}

func freeNames(s *system.System) (names []string) {
	for _, k := range s.Hypers.Free {
		names = append(names, s.Hypers.All[k].Hyper().Name)
	}
	return names
}
