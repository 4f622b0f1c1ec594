package auto

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/laplace"
)

// propagation returns expectation propagation, corrected for pairs of rows at enough of a design's points.
func propagation(pairs *laplace.Pairs) engine.Approximation {
	return func(ctx context.Context, e *laplace.Evaluator, p *ccd.Point, out *engine.Component) (err error) {
		if p.LogProb, err = e.Propagate(ctx, p.X, p.Grad); err != nil {
			return err
		}
		if out.Keep(e, p); p.Index == 0 {
			return nil
		}
		out.Moments, out.Kurtosis = e.Marginals(), e.Kurtosis()
		if pairs.Complete() || p.Index <= 2*len(p.X)+1 || p.Index%4 == 0 && p.Index > 8*len(p.X) {
			p.Correction, err = e.CorrectPairs(ctx, pairs, &out.Moments)
		}
		return err
	}
}

// byPropagation integrates expectation propagation, which for a Gaussian likelihood is exact.
func (f *fit) byPropagation(ctx context.Context) (*engine.Result, error) {
	if f.System.Likelihood.Quadratic {
		if err := f.anchorAt(ctx, engine.Laplace); err != nil {
			return nil, err
		}
		r, err := f.integrate(ctx, "gaussian", engine.Laplace, f.guide.Modes, f.Tolerance)
		if err == nil {
			f.say("integrated the latent field out exactly, and the hyperparameters on %d points: estimated error %.2g", len(r.Components), r.Error)
		}
		return r, err
	}
	modes, err := f.recenter(ctx)
	if err != nil {
		return nil, err
	}
	pairs, err := f.Evaluator(0).NewPairs(ctx)
	if err != nil {
		return nil, err
	}
	tolerance := f.Tolerance
	var together joint
	marginals := f.Evaluator(0).Marginals()
	if shape := f.shapeError(marginals); shape > 1.5*f.Tolerance {
		tolerance = max(tolerance, 0.1) // it will only guide what comes next
	} else if together, err = f.measureJoint(ctx, pairs, marginals); err != nil {
		return nil, err
	}
	r, err := f.integrate(ctx, "expectation propagation", propagation(pairs), modes, tolerance)
	if err != nil {
		return nil, err
	}
	together.apply(r)
	f.addPropagationError(r, pairs, together.err)
	f.say("integrated expectation propagation, corrected for pairs of rows, on %d points: estimated error %.2g", len(r.Components), r.Error)
	return r, nil
}

// recenter moves the largest mode to that of expectation propagation, by Newton's method with Laplace's curvature.
// With many rows the two lie several standard deviations apart.
func (f *fit) recenter(ctx context.Context) ([]*ccd.Mode, error) {
	if err := f.anchorAt(ctx, propagation(nil)); err != nil || f.guide.Modes == nil {
		return nil, err
	}
	mode := *f.guide.Modes[0]
	d, covariance := len(mode.X), mode.Covariance()
	for range 6 {
		step := make([]float64, d)
		mat.NewVecDense(d, step).MulVec(covariance, mat.NewVecDense(d, f.center.Grad))
		if floats.Dot(step, f.center.Grad) < 0.5 {
			break
		}
		before := f.center
		next, err := f.At(ctx, "checking", propagation(nil), floats.AddScaledTo(step, before.X, min(1, 1/floats.Norm(step, 2)), step), before)
		if engine.Fatal(ctx, err) {
			return nil, err
		}
		if err != nil || next.LogProb < before.LogProb {
			if err := f.anchorAt(ctx, propagation(nil)); err != nil {
				return nil, err
			}
			break
		}
		f.center, f.guide.Anchor = next, f.Evaluator(0).NewAnchor()
	}
	// The modes' heights only divide the density among them, so those of Laplace's approximation serve.
	f.center.LogProb, mode.Point = mode.LogProb, f.center
	f.guide.Modes = append([]*ccd.Mode{&mode}, slices.Clone(f.guide.Modes[1:])...)
	return f.guide.Modes, nil
}
