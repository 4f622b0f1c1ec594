package engine

import (
	"context"
	"fmt"

	"github.com/latentgo/latent/ccd"
)

// ModeMethod is the Method of a result from Mode.
const ModeMethod = "laplace, mode"

// Mode returns the maximum over the hyperparameters, with the Gaussian of the latent field there.
func (j *Job) Mode(ctx context.Context) (*Result, error) {
	j.precise = true
	modes, err := j.FindMode(ctx)
	if err != nil {
		return nil, err
	}
	var (
		x    []float64
		from *ccd.Point
	)
	if modes != nil {
		x, from = modes[0].X, modes[0].Point
	}
	p, err := j.At(ctx, searchStage, Laplace, x, from)
	if err != nil {
		return nil, err
	}
	r := NewResult(ModeMethod, modes)
	r.Components = []Component{{Free: x, Weight: 1, Moments: j.Evaluator(0).AtMode(), State: j.State(p)}}
	if r.LogEvidence = p.LogProb; modes != nil {
		r.LogEvidence = modes[0].LogMass()
	}
	r.Steps = []string{fmt.Sprintf("maximised Laplace's approximation in %d evaluations", j.evaluations)}
	return r, nil
}

// INLA integrates Laplace's approximation on a fixed design.
func (j *Job) INLA(ctx context.Context) (*Result, error) {
	modes, err := j.FindMode(ctx)
	if err != nil {
		return nil, err
	}
	if modes == nil {
		r := NewResult("laplace", nil)
		r.Steps = []string{"took Laplace's approximation, with no hyperparameter to integrate"}
		return r, j.Only(ctx, r, Laplace)
	}
	searched := j.evaluations
	integral, err := ccd.Integrate(ctx, j.Density(ctx, "integrating", Laplace), modes[0])
	if err != nil {
		return nil, err
	}
	r := NewResult("laplace, grid", modes)
	if len(modes[0].X) > 2 {
		r.Method = "laplace, central composite design"
	}
	r.Steps = []string{fmt.Sprintf("found the mode in %d evaluations, and integrated Laplace's approximation on %d points", searched, len(integral.Points))}
	j.Collect(r, integral)
	return r, nil
}
