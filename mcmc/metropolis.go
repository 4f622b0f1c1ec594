package mcmc

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/hamiltonian"
)

// Metropolis is the random walk with Gaussian proposals, whose covariance and scale adapt during
// warm-up. It uses no gradient. In d dimensions it needs about 3d transitions for one independent draw,
// so give it a long warm-up and many draws.
// See Roberts, Gelman and Gilks (1997), Annals of Applied Probability 7(1).
type Metropolis struct {
	// TargetAccept is the acceptance that the scale aims at. The default is 0.44 in one dimension and
	// 0.234 in more.
	TargetAccept float64
	// Metric is the kind of covariance to learn.
	Metric Metric
	// InverseMetric is a guess at the target's covariance. The default is the identity.
	InverseMetric mat.Symmetric
	// StepSize is the first scale of the proposals, and without warm-up the only one. The default is 2.38/√d.
	StepSize float64
}

// NewKernel implements [Method].
func (m Metropolis) NewKernel(target Target, warmup int, rng *rand.Rand) (Kernel, error) {
	dim := target.Dim()
	learner, err := hamiltonian.NewLearner(dim, hamiltonian.Tuning{
		TargetAccept: m.TargetAccept, Metric: m.Metric, InverseMetric: m.InverseMetric, StepSize: m.StepSize, DrawsOnly: true,
	}, warmup, 3*dim)
	if err != nil {
		return nil, fmt.Errorf("random walk: %w", err)
	}
	k := &walk{
		target: target, learner: learner, rng: rng, warmup: warmup, targetAccept: cmp.Or(m.TargetAccept, 0.234),
		proposal: NewPoint(make([]float64, dim)), noise: make([]float64, dim),
	}
	if dim == 1 {
		k.targetAccept = cmp.Or(m.TargetAccept, 0.44)
	}
	k.scale = hamiltonian.NewRobbinsMonro(cmp.Or(m.StepSize, k.gaussianScale()), k.targetAccept, 0)
	return k, nil
}

type walk struct {
	target       Target
	learner      *hamiltonian.Learner
	rng          *rand.Rand
	warmup       int // transitions of it that are left
	targetAccept float64
	scale        hamiltonian.RobbinsMonro
	proposal     *Point
	noise        []float64
}

// gaussianScale is the best scale for a Gaussian target of known covariance.
func (k *walk) gaussianScale() float64 { return 2.38 / math.Sqrt(float64(len(k.noise))) }

func (k *walk) Step(ctx context.Context, p *Point) (Transition, error) {
	t := Transition{StepSize: k.scale.Step(), Evaluations: 1}
	for i := range k.noise {
		k.noise[i] = k.rng.NormFloat64()
	}
	k.learner.Advance(k.proposal.X, p.X, t.StepSize, k.noise)
	if k.proposal.Evaluate(k.target) {
		t.Accept = min(1, math.Exp(k.proposal.LogProb-p.LogProb))
	}
	point := (*hamiltonian.Point)(p)
	if k.rng.Float64() < t.Accept {
		point.Set((*hamiltonian.Point)(k.proposal))
	}
	t.LogProb = p.LogProb
	if k.warmup > 0 {
		k.warmup--
		k.scale.Update(t.Accept)
		if k.learner.Add(ctx, point) {
			k.scale = hamiltonian.NewRobbinsMonro(k.gaussianScale(), k.targetAccept, 0)
		}
	}
	return t, nil
}
