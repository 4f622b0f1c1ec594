package mcmc

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/hamiltonian"
	"github.com/latentgo/latent/internal/special"
)

// Tempering is parallel tempering, for targets with separated modes. Beside the chain run replicas on
// the density to the powers 1/T, for a geometric ladder of temperatures T. The hot ones cross between
// modes, and exchanges between neighbours bring their finds down. The target's tails must be light
// enough for its hottest power to have a finite integral.
//
// Even and odd pairs are offered an exchange in turn, which keeps a state travelling in one direction.
// See Syed, Bouchard-Côté, Deligiannidis and Doucet (2022), arXiv:1905.02939.
type Tempering struct {
	// Method moves each replica, with a tuning of its own. The default is Metropolis.
	Method Method
	// Hottest is the highest temperature, above 1. It should be at least a third of the fall in log
	// density from a mode to the pass that leads to the next. The default is 100.
	Hottest float64
	// Levels is the number of temperatures, from 2 to 10,000. The default grows as √d, so that about
	// half of the exchanges succeed.
	Levels int
}

const maxLevels = 10000

// NewKernel implements [Method]. A transition's Evaluations are those of all replicas, and its other
// figures are the coldest one's.
func (m Tempering) NewKernel(target Target, warmup int, rng *rand.Rand) (Kernel, error) {
	hottest := cmp.Or(m.Hottest, 100)
	if !(hottest > 1 && special.Finite(hottest)) {
		return nil, fault.Input("Tempering has Hottest %g, which must be above 1", hottest)
	}
	logRatio := min(1, 1.4/math.Sqrt(float64(max(target.Dim(), 1))))
	levels := cmp.Or(m.Levels, 1+int(math.Ceil(math.Log(hottest)/logRatio)))
	if levels < 2 || levels > maxLevels {
		return nil, fault.Input("Tempering has %d Levels, and needs from 2 to %d", levels, maxLevels)
	}
	if m.Method == nil {
		m.Method = Metropolis{}
	}
	l := &ladder{rng: rng, rungs: make([]rung, levels)}
	for i := range l.rungs {
		power := math.Pow(hottest, -float64(i)/float64(levels-1))
		kernel, err := m.Method.NewKernel(tempered{target, power}, warmup, rng)
		if err != nil {
			return nil, err
		}
		l.rungs[i] = rung{kernel: kernel, power: power}
	}
	return l, nil
}

// tempered is a target to a power.
type tempered struct {
	Target
	power float64
}

func (t tempered) LogProbGrad(x, grad []float64) float64 {
	logProb := t.Target.LogProbGrad(x, grad)
	floats.Scale(t.power, grad)
	return t.power * logProb
}

// rung is the replica at one temperature.
type rung struct {
	kernel Kernel
	power  float64
	point  *Point
}

type ladder struct {
	rungs  []rung // coldest first
	rng    *rand.Rand
	parity int
}

func (l *ladder) Step(ctx context.Context, p *Point) (Transition, error) {
	if l.rungs[0].point == nil {
		for i := range l.rungs {
			r := &l.rungs[i]
			r.point = &Point{X: slices.Clone(p.X), Grad: slices.Clone(p.Grad), LogProb: p.LogProb}
			r.point.raise(r.power)
		}
	}
	(*hamiltonian.Point)(l.rungs[0].point).Set((*hamiltonian.Point)(p))
	var coldest Transition
	for i, r := range l.rungs {
		if err := ctx.Err(); err != nil {
			return Transition{}, err
		}
		t, err := r.kernel.Step(ctx, r.point)
		if err != nil {
			return Transition{}, err
		}
		if i == 0 {
			coldest = t
		} else {
			coldest.Evaluations += t.Evaluations
		}
	}
	for i := l.parity; i+1 < len(l.rungs); i += 2 {
		l.exchange(&l.rungs[i], &l.rungs[i+1])
	}
	l.parity = 1 - l.parity
	(*hamiltonian.Point)(p).Set((*hamiltonian.Point)(l.rungs[0].point))
	coldest.LogProb = p.LogProb
	return coldest, nil
}

// exchange swaps the points of two rungs, or not, by the Metropolis rule.
func (l *ladder) exchange(cold, hot *rung) {
	gain := (cold.power - hot.power) * (hot.point.LogProb/hot.power - cold.point.LogProb/cold.power)
	if -l.rng.ExpFloat64() < gain {
		cold.point, hot.point = hot.point, cold.point
		cold.point.raise(cold.power / hot.power)
		hot.point.raise(hot.power / cold.power)
	}
}

// raise turns an evaluation of a density into one of its power.
func (p *Point) raise(power float64) {
	p.LogProb *= power
	floats.Scale(power, p.Grad)
}
