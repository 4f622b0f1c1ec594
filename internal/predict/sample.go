package predict

import (
	"context"
	"math/rand/v2"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/likelihood"
)

// Visit receives the values of some rows in one joint draw, and may change them. Calls with different workers run concurrently.
type Visit func(worker, draw int, values []float64) error

// Workers returns the bound on the workers of a Visit.
func (q *Query) Workers() int { return parallel.Workers(q.Threads, q.Count()) }

// Sample visits each joint draw of all rows. It holds one draw for each worker. The fitted nodes of a draw do not depend on the rows.
func (q *Query) Sample(ctx context.Context, visit Visit) error {
	return q.sample(ctx, span{0, q.Rows}, visit)
}

// run is some draws in a row that have one source: a component, or the stored draws.
type run struct {
	span
	component *Component
}

// sources returns the component of each draw, which is 0 where there are none.
func (q *Query) sources() []int {
	weights := make([]float64, max(len(q.Field.Components), 1))
	for k, c := range q.Field.Components {
		weights[k] = c.Weight
	}
	return apportion(weights, q.Count(), rand.New(stream(q.Seed, ofOrder, 1)).Float64())
}

func (q *Query) runs() (runs []run) {
	const longest = 250
	sources := q.sources()
	for i, k := range sources {
		if i == 0 || k != sources[i-1] || runs[len(runs)-1].len() == longest {
			runs = append(runs, run{span: span{i, i}})
			if q.Field.Draws == nil {
				runs[len(runs)-1].component = q.Field.Components[k]
			}
		}
		runs[len(runs)-1].last++
	}
	return runs
}

func (q *Query) sample(ctx context.Context, rows span, visit Visit) error {
	runs, samplers := q.runs(), make([]*sampler, q.Workers())
	// In this order, any few draws in a row are a fair sample too.
	order := rand.New(stream(q.Seed, ofOrder, 0)).Perm(q.Count())
	return parallel.For(ctx, len(samplers), len(runs), func(worker, k int) error {
		if samplers[worker] == nil {
			samplers[worker] = q.newSampler(rows)
		}
		s := samplers[worker]
		emit := func(i int, rng *rand.Rand) error {
			if err := s.fill(ctx, rng); err != nil {
				return err
			}
			return visit(worker, order[i], s.values)
		}
		if runs[k].component == nil {
			return s.replay(ctx, runs[k], emit)
		}
		return s.draw(ctx, runs[k], emit)
	})
}

// sampler is the room of one worker.
type sampler struct {
	*Query
	rows             span
	x, values, spare []float64
	seen             []int               // the nodes that are read from stored draws
	given            []*gmrf.Conditional // of each part; nil where the rows need no new nodes
	scales           [][]float64
	predictor        likelihood.Predictor
	evaluator        likelihood.Evaluator
}

func (q *Query) newSampler(rows span) *sampler {
	s := &sampler{Query: q, rows: rows, x: make([]float64, q.Field.Nodes), values: make([]float64, rows.len()),
		given: make([]*gmrf.Conditional, len(q.Parts)), scales: make([][]float64, len(q.Parts))}
	switch q.Scale {
	case Response, Observation:
		s.predictor = q.Likelihood.NewPredictor()
	case LogLikelihood:
		s.evaluator, s.spare = q.Likelihood.NewEvaluator(), make([]float64, rows.len())
	}
	return s
}

func (s *sampler) setHypers(ctx context.Context, working []float64) (err error) {
	for k := range s.Parts {
		p := &s.Parts[k]
		if s.scales[k] = p.scales(s.rows, working); p.reaches(s.rows) {
			if s.given[k], err = p.Beyond.Given(ctx, working[p.FirstHyper:][:p.Hypers]); err != nil {
				return err
			}
		}
	}
	if s.predictor != nil {
		s.predictor.SetHypers(s.ofLikelihood(working))
	} else if s.evaluator != nil {
		s.evaluator.SetHypers(s.ofLikelihood(working))
	}
	return nil
}

func (s *sampler) replay(ctx context.Context, r run, emit func(i int, rng *rand.Rand) error) error {
	stored := s.Field.Draws
	if s.seen == nil {
		s.seen = s.nodesSeen(s.rows)
	}
	for i := r.first; i < r.last; i++ {
		if err := s.setHypers(ctx, stored.at(i*stored.Len()/s.Count(), s.seen, s.x)); err != nil {
			return err
		}
		if err := emit(i, rand.New(stream(s.Seed, ofDraws, i))); err != nil {
			return err
		}
	}
	return nil
}

func (s *sampler) draw(ctx context.Context, r run, emit func(i int, rng *rand.Rand) error) (err error) {
	f, c := s.Field, r.component
	if err := s.setHypers(ctx, c.Working); err != nil {
		return err
	}
	var t *transport
	if f.Bends != nil {
		if t, err = f.transportOf(ctx, c); err != nil {
			return err
		}
	}
	noise := make([]float64, f.Shape.NoiseSize())
	return f.withGaussian(ctx, c, func(g *system.Gaussian) error {
		for i := r.first; i < r.last; i++ {
			rng := rand.New(stream(s.Seed, ofDraws, i))
			if g.Color(normals(noise, rng)); t != nil {
				t.apply(f.Bends, g, noise[:f.Nodes], s.x)
			}
			floats.AddTo(s.x, noise[:f.Nodes], c.Mean)
			if err := emit(i, rng); err != nil {
				return err
			}
		}
		return nil
	})
}

func normals(dst []float64, rng *rand.Rand) []float64 {
	for j := range dst {
		dst[j] = rng.NormFloat64()
	}
	return dst
}

// fill sets the values from the nodes.
func (s *sampler) fill(ctx context.Context, rng *rand.Rand) error {
	if clear(s.values); s.Offset != nil {
		copy(s.values, s.Offset[s.rows.first:])
	}
	for k := range s.Parts {
		p := &s.Parts[k]
		own := s.x[p.FirstNode:][:csr.Width(p.Design)]
		if s.add(p.Design, own, s.scales[k]); s.given[k] != nil {
			added := normals(make([]float64, p.Beyond.Nodes()), rng)
			s.given[k].Factor.Color(added)
			floats.Add(added, s.given[k].Mean(own))
			s.add(p.Beyond.Design, added, s.scales[k])
		}
	}
	switch s.Scale {
	case Response:
		s.predictor.Mean(s.rows.first, s.values, s.values)
	case Observation:
		for i, eta := range s.values {
			if s.values[i] = s.predictor.Rand(s.rows.first+i, eta, rng); i%65536 == 65535 && ctx.Err() != nil {
				break
			}
		}
	case LogLikelihood:
		s.evaluator.Eval(s.rows.first, s.values, likelihood.Batch{LogProb: s.spare})
		s.values, s.spare = s.spare, s.values
	}
	if sum := kernel.Sum(s.values); sum != sum {
		for i, value := range s.values {
			if value != value {
				return s.undefined(s.rows.first + i)
			}
		}
	}
	return ctx.Err()
}

func (s *sampler) add(design *sparse.CSR, x, scales []float64) {
	raw := design.RawMatrix()
	ends, nodes, weights := raw.Indptr[s.rows.first+1:][:len(s.values)], raw.Ind, raw.Data[:len(raw.Ind)]
	e := raw.Indptr[s.rows.first]
	for i, end := range ends {
		sum := 0.0
		for ; e < end; e++ {
			sum += weights[e] * x[nodes[e]]
		}
		if scales != nil {
			sum *= scales[i]
		}
		s.values[i] += sum
	}
}
