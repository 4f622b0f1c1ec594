package lgm

import (
	"context"
	"slices"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/internal/predict"
)

// Simulate returns joint draws from the model's prior: of the parameters, under the names that a posterior gives them, and of a
// response for each row. Every prior must be proper. The model's responses may be NaN: they matter only to default priors, which
// follow their scale. Of the options it reads Seed, Threads and MemoryLimit.
func (m Model) Simulate(ctx context.Context, draws int, options Options) (parameters, responses *Quantities, err error) {
	defer guard(ctx, &err)
	defer fault.Recover(&err)
	config, err := options.config()
	if err != nil {
		return nil, nil, err
	}
	if draws < 1 {
		return nil, nil, fault.Input("%d draws are asked for, and there must be at least one", draws)
	}
	ctx, dismiss := parallel.WithTeam(ctx, config.Threads)
	defer dismiss()
	_, s, err := m.assemble(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	names := freeNames(s)
	for value := range s.Values() {
		names = append(names, s.Label(value))
	}
	all, err := newQuantities(ctx, slices.Concat(names, numbered(s.Rows())), draws, config.MemoryLimit)
	if err != nil {
		return nil, nil, err
	}
	err = predict.Simulate(ctx, s, draws, config.Seed, config.Threads, func(draw int, free, values, responses []float64) {
		for k, value := range slices.Concat(free, values, responses) {
			if k < len(free) {
				value = s.Hypers.All[s.Hypers.Free[k]].Natural(value)
			}
			all.Draws[k][draw] = value
		}
	})
	if err != nil {
		return nil, nil, err
	}
	n := len(names)
	return &Quantities{all.Names[:n:n], all.Draws[:n:n]}, &Quantities{all.Names[n:], all.Draws[n:]}, nil
}
