package auto

import (
	"context"
	"math"

	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/laplace"
)

// measureJoint returns what rows do together to the marginals at the centre, or nothing if that is negligible or too dear.
func (f *fit) measureJoint(ctx context.Context, pairs *laplace.Pairs) (laplace.Joint, error) {
	// No variance grows by more than six times the pairs' term, and a probability moves by an eighth of what it grows.
	e := f.Evaluator(0)
	if math.Abs(pairs.Value)+pairs.StdErr < f.Tolerance || e.JointWork() > 0.001*f.Budget {
		return laplace.Joint{}, nil
	}
	joint, err := e.Joint(ctx)
	if f.Spend(e.Spent()); pairs.Complete() {
		clear(joint.Skewing) // every point then has all rows' skewness already
	}
	return joint, err
}

// applyJoint corrects every component as at the centre, and returns the error that this leaves.
func (f *fit) applyJoint(r *engine.Result, joint laplace.Joint) (worst float64) {
	for k, widening := range joint.Widening {
		factor := math.Sqrt(1 + widening)
		for _, c := range r.Components {
			c.StdDev[k] *= factor
			c.Skewness[k] += joint.Skewing[k]
		}
		// These move a distribution function by 0.12 and 0.066 of themselves, of which about half is uncertain.
		left := (0.12*math.Abs(widening) + 0.066*math.Abs(joint.Skewing[k])) / 2
		if k >= f.System.Coefficients() {
			left /= latentLeeway
		}
		worst = max(worst, left)
	}
	return worst
}
