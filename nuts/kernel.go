package nuts

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/hamiltonian"
	"github.com/latentgo/latent/mcmc"
)

// kernel doubles a trajectory, forwards or backwards at random, until it turns back on itself.
type kernel struct {
	tuner    *hamiltonian.Tuner
	rng      *rand.Rand
	maxDepth int
	weigh    weighting

	head, tail *hamiltonian.State // the ends of the trajectory; it grows at the head
	whole      span               // from tail to head
	pending    []span             // the finished parts of the subtree being built, longest first

	candidate       hamiltonian.Point // the subtree's proposal
	candidateEnergy float64

	level      float64 // of the slice
	accepted   float64 // the sum of the acceptance probabilities of all points
	worstError float64 // the largest rise in energy
	steps      int
}

// hurriedDepth limits the first trajectories of warm-up, which on a poor metric are the dearest of all.
const hurriedDepth = 5

// outcome is how the building of a subtree ended.
type outcome int

const (
	complete outcome = iota
	turned
	diverged
	cancelled
)

func newKernel(tuner *hamiltonian.Tuner, dim, maxDepth int, weigh weighting, rng *rand.Rand) *kernel {
	k := &kernel{
		tuner: tuner, rng: rng, maxDepth: maxDepth, weigh: weigh,
		head: hamiltonian.NewState(dim), tail: hamiltonian.NewState(dim),
		whole: newSpan(dim), pending: make([]span, maxDepth), candidate: hamiltonian.NewPoint(dim),
	}
	for i := range k.pending {
		k.pending[i] = newSpan(dim)
	}
	return k
}

// Step implements mcmc.Kernel.
func (k *kernel) Step(ctx context.Context, p *mcmc.Point) (mcmc.Transition, error) {
	point := (*hamiltonian.Point)(p)
	searched := k.tuner.Prepare(ctx, point)
	k.launch(point)
	t := mcmc.Transition{StepSize: k.tuner.StepSize, Energy: k.head.Energy}

	step, weight, end := t.StepSize, 1.0, complete
	maxDepth := k.maxDepth
	if k.tuner.Hurried() {
		maxDepth = min(maxDepth, hurriedDepth)
	}
	for end == complete && t.Depth < maxDepth {
		if k.rng.Uint64()&1 == 0 {
			k.head, k.tail, step = k.tail, k.head, -step
			k.whole.reverse()
		}
		var added float64
		if added, end = k.buildSubtree(ctx, t.Depth, step); end != complete {
			break
		}
		t.Depth++
		// Moving with probability added/weight, not added/(weight + added), favours distant points.
		if k.rng.Float64()*weight < added {
			point.Set(&k.candidate)
			t.Energy = k.candidateEnergy
		}
		weight += added
		if k.whole.join(&k.pending[0]) {
			end = turned
		}
	}

	switch end {
	case cancelled:
		return mcmc.Transition{}, ctx.Err()
	case diverged:
		t.Divergent, t.DivergedAt = true, k.head.LastStable
	case complete:
		t.Saturated = true
	}
	t.LogProb, t.Accept, t.Evaluations = p.LogProb, k.accepted/float64(k.steps), searched+k.steps
	k.tuner.Learn(ctx, point, t.Accept, k.worstError)
	return t, nil
}

// launch starts a trajectory of the single point p.
func (k *kernel) launch(p *hamiltonian.Point) {
	k.tuner.Launch(k.head, p)
	k.tail.Set(k.head)
	k.whole.reset(k.head.Momentum)
	k.level, k.accepted, k.worstError, k.steps = k.rng.Float64(), 0, 0, 0
}

// buildSubtree takes 2^depth steps from the head and returns their total weight. If it is complete,
// pending[0] spans them and candidate is one of them, chosen by weight.
func (k *kernel) buildSubtree(ctx context.Context, depth int, step float64) (float64, outcome) {
	const maxLogRatio = 600 // keeps sums finite while a chain falls in from far out
	var total float64
	top := 0
	for n := uint(1); n <= 1<<depth; n++ {
		if ctx.Err() != nil {
			return 0, cancelled
		}
		k.tuner.Leapfrog(k.head, step)
		k.steps++
		energyError := k.head.EnergyError()
		k.worstError = max(k.worstError, energyError)
		if !(energyError <= hamiltonian.MaxEnergyError) {
			return 0, diverged
		}
		ratio := math.Exp(min(-energyError, maxLogRatio))
		k.accepted += min(ratio, 1)
		weight := k.weigh(ratio, k.level)
		total += weight
		if k.rng.Float64()*total < weight {
			k.candidate.Set(&k.head.Point)
			k.candidateEnergy = k.head.Energy
		}

		// Point n completes one balanced subtree for each trailing zero of n.
		k.pending[top].reset(k.head.Momentum)
		for range bits.TrailingZeros(n) {
			top--
			if k.pending[top].join(&k.pending[top+1]) {
				return 0, turned
			}
		}
		top++
	}
	return total, complete
}
