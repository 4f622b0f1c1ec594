package predict

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/likelihood"
)

// Simulate draws from a model's prior. Each draw goes to visit, concurrently: the free hyperparameters, the reported values and
// a response for each row.
func Simulate(ctx context.Context, s *system.System, count int, seed uint64, threads int, visit func(draw int, free, values, responses []float64)) error {
	if err := checkProper(s); err != nil {
		return err
	}
	simulators := make([]*simulator, parallel.Workers(threads, count))
	return parallel.For(ctx, len(simulators), count, func(worker, draw int) error {
		if simulators[worker] == nil {
			simulators[worker] = &simulator{System: s, prior: s.NewPrior(), gaussian: s.Shape.NewGaussian(), predictor: s.Likelihood.NewPredictor(),
				free: make([]float64, s.Hypers.Dim()), h: make([]float64, len(s.Shape.Pattern.Row)), noise: make([]float64, s.Shape.NoiseSize()),
				values: make([]float64, s.Values()), responses: make([]float64, s.Rows())}
		}
		own, rng := simulators[worker], rand.New(stream(seed, ofPrior, draw))
		err := own.draw(ctx, rng)
		// In a prior's far tail the precision can be singular in floating point.
		for attempt := 0; err != nil && ctx.Err() == nil && attempt < 5; attempt++ {
			err = own.draw(ctx, rng)
		}
		if err == nil {
			visit(draw, own.free, own.values, own.responses)
		}
		return err
	})
}

func checkProper(s *system.System) error {
	for _, t := range s.Hypers.All {
		if t.IsFlat() {
			return fault.Input("%s has a flat prior, from which nothing can be drawn: give it a proper one", t.Hyper().Name)
		}
	}
	for _, block := range s.Blocks {
		if block.Flat != nil && block.Flat.NNZ() > 0 {
			return fault.Input("the prior of %q is flat in some direction, so nothing can be drawn from it: give proper priors, or constrain the term", block.Name)
		}
	}
	if s.Likelihood.NewPredictor == nil {
		return fault.Input("the family %s cannot draw responses: give it Rand", s.Likelihood.Name)
	}
	return nil
}

// simulator is the room of one worker.
type simulator struct {
	*system.System
	prior                             *system.Prior
	gaussian                          *system.Gaussian
	predictor                         likelihood.Predictor
	free, h, noise, values, responses []float64
}

func (s *simulator) draw(ctx context.Context, rng *rand.Rand) error {
	for k, place := range s.Hypers.Free {
		s.free[k] = s.Hypers.All[place].Quantile(max(rng.Float64(), 0x1p-53))
	}
	if err := s.prior.Set(ctx, s.free); err != nil {
		return err
	}
	s.prior.Put(nil, s.h)
	if err := s.gaussian.Factorize(ctx, s.h); err != nil {
		return err
	}
	s.gaussian.Color(normals(s.noise, rng))
	x := s.noise[:s.Nodes]
	if s.Mean != nil {
		floats.Add(x, s.Mean)
	}
	s.Report(x, s.values)
	if s.prior.Design.Apply(0, x, s.responses); s.Offset != nil {
		floats.Add(s.responses, s.Offset)
	}
	s.predictor.SetHypers(s.Hypers.OfLikelihood(s.prior.Working))
	for i, eta := range s.responses {
		if s.responses[i] = s.predictor.Rand(i, eta, rng); math.IsNaN(s.responses[i]) {
			return (&Query{Scale: Observation, Likelihood: s.Likelihood}).undefined(i)
		}
	}
	return nil
}
