package lgm

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/mesh"
)

// PointPattern is the likelihood of a Poisson process whose intensity, in events for each unit of area, is exp(η). With a
// Matérn term that is a log-Gaussian Cox process. The log-likelihood is the sum of η at the events, less the integral of the
// intensity, which is a weighted sum over the mesh's nodes (Simpson and others, 2016).
//
// The model has a row for each of Points. Give them to the Matérn term, and evaluate covariates at them.
type PointPattern struct {
	// Points has the events, and then the nodes of integration.
	Points []mesh.Point
	// Weights has the area for which each point stands, which is zero for an event.
	// Multiply them by the effort or the chance of detection, if that varies and is known.
	Weights []float64
	// Events is the number of events.
	Events int
}

// NewPointPattern returns the pattern of the events that were seen in a window, which the mesh must cover.
func NewPointPattern(ctx context.Context, m *mesh.Mesh, window mesh.Region, events []mesh.Point) (PointPattern, error) {
	if m == nil {
		return PointPattern{}, fault.Input("lgm: a point pattern needs a mesh")
	}
	weights, err := m.Weights(ctx, window)
	if err != nil {
		return PointPattern{}, fmt.Errorf("lgm: the pattern's window: %w", err)
	}
	locations, err := m.LocateAll(ctx, events)
	if err != nil {
		return PointPattern{}, fmt.Errorf("lgm: the pattern's events: %w", err)
	}
	for row, l := range locations {
		for k, node := range l.Nodes {
			if l.Weights[k] > 1e-6 && weights[node] == 0 {
				return PointPattern{}, fault.Input("lgm: the event %v in row %d is outside the pattern's window", events[row], row+1)
			}
		}
	}
	p := PointPattern{Points: slices.Clone(events), Weights: make([]float64, len(events)), Events: len(events)}
	for node, point := range m.Nodes() {
		if weights[node] > 0 {
			p.Points, p.Weights = append(p.Points, point), append(p.Weights, weights[node])
		}
	}
	return p, nil
}

// Compile implements likelihood.Family. A new row is predicted as a Poisson count, so its offset is the logarithm of its area.
func (p PointPattern) Compile() (*likelihood.Likelihood, error) {
	if err := checkColumn("the pattern's weight", p.Weights, nil, len(p.Points)); err != nil {
		return nil, err
	}
	area := floats.Sum(p.Weights)
	if p.Events < 0 || p.Events > len(p.Points) || area <= 0 || slices.Min(p.Weights) < 0 {
		return nil, fault.Input("a point pattern needs its events among its points, and weights that are not negative nor all zero")
	}
	evaluator := patternEvaluator{make([]float64, len(p.Points)), slices.Clone(p.Weights)}
	floats.AddConst(1, evaluator.counts[:p.Events])
	l, err := likelihood.Poisson{Y: evaluator.counts}.Compile()
	if err != nil {
		return nil, err
	}
	l.Name = fmt.Sprintf("point pattern of %d events", p.Events)
	l.Guess = slices.Repeat([]float64{math.Log((float64(p.Events) + 0.5) / area)}, len(p.Points))
	l.NewEvaluator = func() likelihood.Evaluator { return evaluator }
	return l, nil
}

type patternEvaluator struct{ counts, weights []float64 }

func (patternEvaluator) SetHypers([]float64) {}

func (patternEvaluator) EvalHyper(_, _ int, _ []float64, _ likelihood.Batch) {}

func (e patternEvaluator) Eval(first int, eta []float64, out likelihood.Batch) {
	kernel.Exp(out.LogProb[:len(eta)], eta)
	for i, x := range eta {
		count, expected := e.counts[first+i], 0.0
		if weight := e.weights[first+i]; weight > 0 {
			expected = weight * out.LogProb[i]
		}
		if out.LogProb[i] = count*x - expected; out.D1 != nil {
			out.D1[i] = count - expected
		}
		if out.D2 != nil {
			out.D2[i] = -expected
		}
	}
	copy(out.D3, out.D2)
}
