package likelihood

import (
	"slices"

	"github.com/latentgo/latent/internal/fault"
)

// Weighted multiplies each row's log density by a weight. A weight of 2 counts the row twice, and a weight of 0
// leaves it out. Weights do not change what is predicted for a row.
type Weighted struct {
	Family  Family
	Weights []float64
}

// Compile implements Family.
func (f Weighted) Compile() (*Likelihood, error) {
	inner, err := compileFamily(f.Family)
	if err != nil {
		return nil, err
	}
	weights, err := readColumn("Weights", f.Weights, inner.Observed, nonNegative)
	if err != nil {
		return nil, err
	}
	l := *inner
	l.Name, l.Observed = "weighted "+inner.Name, slices.Clone(inner.Observed)
	idle := rowsWhere(len(weights), func(row int) bool { return !(weights[row] > 0) })
	for _, row := range idle {
		l.Observed[row] = false
	}
	l.NewEvaluator = func() Evaluator { return &weightedEvaluator{inner.NewEvaluator(), weights, idle} }
	return &l, nil
}

func compileFamily(f Family) (*Likelihood, error) {
	if f == nil {
		return nil, fault.Input("the family is nil: give one such as likelihood.Gaussian{Y: y}")
	}
	return f.Compile()
}

type weightedEvaluator struct {
	Evaluator
	weights []float64
	idle    []int
}

func (e *weightedEvaluator) Eval(first int, eta []float64, out Batch) {
	e.Evaluator.Eval(first, eta, out)
	e.weigh(first, out.slice(0, len(eta)))
}

func (e *weightedEvaluator) EvalHyper(k, first int, eta []float64, out Batch) {
	e.Evaluator.EvalHyper(k, first, eta, out)
	e.weigh(first, out.slice(0, len(eta)))
}

func (e *weightedEvaluator) weigh(first int, out Batch) {
	for _, values := range [...][]float64{out.LogProb, out.D1, out.D2, out.D3} {
		for i, w := range e.weights[first:][:len(values)] {
			values[i] *= w
		}
	}
	out.zero(e.idle, first, len(out.LogProb))
}
