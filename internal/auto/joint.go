package auto

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/laplace"
)

// joint is what rows do together to the marginals at the centre: the correction, if it was worth its cost, and how far it moves
// a probability. All of that counts as error, since the correction is rough and predictions go without it.
type joint struct {
	laplace.Joint
	err float64
}

func (f *fit) measureJoint(ctx context.Context, pairs *laplace.Pairs, marginals laplace.Moments) (j joint, err error) {
	// No variance grows by more than six times the pairs' term, and a probability moves by an eighth of what it grows.
	if math.Abs(pairs.Value)+pairs.StdErr < f.Tolerance/2 {
		return j, nil
	}
	e := f.Evaluator(0)
	defer func() { f.Spend(e.Spent()) }()
	note := func(value int, widening, skewing float64) {
		if pairs.Complete() {
			skewing = 0 // every point then has all rows' skewness already
		}
		moved := 0.12*math.Abs(widening) + 0.066*math.Abs(skewing)
		if value >= f.System.Coefficients() {
			moved /= latentLeeway
		}
		j.err = max(j.err, moved)
	}
	for _, value := range f.suspects(marginals) {
		if err := ctx.Err(); err != nil {
			return j, err
		}
		widening, skewing := e.JointOf(value, marginals)
		note(value, widening, skewing)
	}
	if cheap := e.JointWork() < 1e-4*f.Budget; !cheap && (j.err < f.Tolerance/4 || e.JointWork() > 0.02*f.Budget) {
		return j, nil
	}
	if j.Joint, err = e.Joint(ctx); pairs.Complete() {
		clear(j.Skewing)
	}
	for value, widening := range j.Widening {
		note(value, widening, j.Skewing[value])
	}
	return j, err
}

// suspects returns the values of each block that are the most skewed, and those that are the least certain.
func (f *fit) suspects(m laplace.Moments) (values []int) {
	const each = 3
	for b, first := range f.System.ValueStart[:len(f.System.Blocks)] {
		for _, measure := range [][]float64{m.Skewness, m.StdDev} {
			var top []int
			for value := first; value < f.System.ValueStart[b+1]; value++ {
				at, _ := slices.BinarySearchFunc(top, value, func(a, b int) int { return cmp.Compare(math.Abs(measure[b]), math.Abs(measure[a])) })
				if at < each {
					top = slices.Insert(top, at, value)[:min(len(top)+1, each)]
				}
			}
			values = append(values, top...)
		}
	}
	return values
}

// apply corrects every component as at the centre.
func (j joint) apply(r *engine.Result) {
	for k, widening := range j.Widening {
		factor := math.Sqrt(1 + widening)
		for _, c := range r.Components {
			c.StdDev[k] *= factor
			c.Skewness[k] += j.Skewing[k]
		}
	}
}
