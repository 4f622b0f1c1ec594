package laplace

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/kernel"
)

// group returns the group of a row and its weight there. A row without one has the group count.
func (g *Groups) group(row int) (int, float64) {
	if d := g.e.prior.Design; d.Start[row] < d.Start[row+1] {
		return int(d.Node[d.Start[row]]), d.Value[d.Start[row]]
	}
	return g.count, 0
}

// evaluate sets each group's height and slope, and curvature if asked, at e.trial. It returns the log-likelihood
// of the rows without a group.
func (g *Groups) evaluate(ctx context.Context, withCurvature bool) (rest float64, err error) {
	e := g.e
	e.work += e.cost.likelihood + 4*float64(len(e.eta)+g.count)
	for i, base := range e.variance {
		if e.eta[i] = base; g.count > 0 {
			j, weight := g.group(i)
			e.eta[i] += weight * e.trial[min(j, g.count-1)]
		}
	}
	out := batch(e.rowScratch, e.slope, nil, nil)
	if withCurvature {
		out.D2 = e.curvature
	}
	e.likelihood.Eval(0, e.eta, out)
	for j, b := range e.trial[:g.count] {
		precision := e.prior.Diagonal(j)
		if g.height[j], g.slope[j] = -precision*b*b/2, -precision*b; withCurvature {
			g.curvature[j] = precision
		}
	}
	for i, logProb := range e.rowScratch {
		j, weight := g.group(i)
		if j == g.count {
			rest += logProb
			continue
		}
		g.height[j] += logProb
		if g.slope[j] += weight * e.slope[i]; withCurvature {
			g.curvature[j] -= weight * weight * e.curvature[i]
		}
	}
	return rest, ctx.Err()
}

// findModes runs Newton's method in every group at once, bisecting where a step leaves the known bracket.
func (g *Groups) findModes(ctx context.Context) error {
	at := g.e.trial[:g.count]
	copy(at, g.start)
	for j := range at {
		g.lower[j], g.upper[j] = math.Inf(-1), math.Inf(1)
	}
	for range maxNewtonSteps {
		if _, err := g.evaluate(ctx, true); err != nil {
			return err
		}
		settled := true
		for j, b := range at {
			if g.slope[j]*g.slope[j] < 0.02*g.curvature[j] {
				continue
			}
			// The curvature is at least the prior's, which bounds the distance to the mode.
			if reach := b + g.slope[j]/g.e.prior.Diagonal(j); g.slope[j] > 0 {
				g.lower[j], g.upper[j] = b, min(g.upper[j], reach)
			} else {
				g.lower[j], g.upper[j] = max(g.lower[j], reach), b
			}
			settled, at[j] = false, b+bounded(g.slope[j]/g.curvature[j], 4*g.e.system.Likelihood.Unit+math.Abs(b))
			if !(at[j] >= g.lower[j] && at[j] <= g.upper[j]) {
				at[j] = (g.lower[j] + g.upper[j]) / 2
			}
		}
		if settled {
			copy(g.mode, at)
			copy(g.peak, g.height)
			return nil
		}
	}
	return errNoMode
}

// findEnds finds how far from each mode, on one side, the density has become negligible.
func (g *Groups) findEnds(ctx context.Context, sign float64, distance []float64) error {
	least := 8 + math.Log(float64(g.count)) // the fall at which all tails together lose under 1e-4
	aim := 1.25 * least
	for j, curvature := range g.curvature {
		distance[j] = math.Sqrt(2 * aim / curvature)
	}
	for range 30 {
		floats.AddScaledTo(g.e.trial[:g.count], g.mode, sign, distance)
		if _, err := g.evaluate(ctx, false); err != nil {
			return err
		}
		settled := true
		for j, d := range distance {
			fall := g.peak[j] - g.height[j]
			if fall >= least && fall <= 1.6*least {
				continue
			}
			// Newton's step on log fall, which is linear on an exponential cliff.
			next := d - math.Log(fall/aim)*fall/(-sign*g.slope[j])
			if math.IsNaN(next) {
				next = d * math.Exp2(math.Copysign(1, aim-min(fall, math.MaxFloat64)))
			}
			settled, distance[j] = false, min(max(next, d/4), 4*d)
		}
		if settled {
			return nil
		}
	}
	return errNoMode
}

// integrate applies the trapezoid rule between the ends. It leaves the mean of each row's ℓ' in e.third.
func (g *Groups) integrate(ctx context.Context) (logLikelihood float64, err error) {
	e := g.e
	for _, sums := range append(append([][]float64{e.third, g.alternating}, g.raw[:]...), g.ofHypers...) {
		clear(sums)
	}
	for k := range g.nodes {
		share := (float64(k) + 0.5) / float64(g.nodes)
		for j, mode := range g.mode {
			e.trial[j] = mode - g.lower[j] + share*(g.lower[j]+g.upper[j])
		}
		if logLikelihood, err = g.evaluate(ctx, false); err != nil {
			return 0, err
		}
		kernel.Exp(g.mass, floats.SubTo(g.mass, g.height, g.peak))
		kernel.Axpy(float64(1-2*(k%2)), g.mass, g.alternating)
		for j, term := range g.mass {
			for _, sums := range g.raw {
				sums[j] += term
				term *= e.trial[j] - g.mode[j]
			}
		}
		for i, slope := range e.slope {
			j, _ := g.group(i)
			e.third[i] += g.massOf(j) * slope
		}
		for h, sums := range g.ofHypers {
			e.likelihood.EvalHyper(h, 0, e.eta, batch(e.rowScratch, nil, nil, nil))
			for i, derivative := range e.rowScratch {
				j, _ := g.group(i)
				sums[j] += g.massOf(j) * derivative
			}
		}
	}
	total := g.raw[0]
	for i := range e.third {
		if j, _ := g.group(i); j < g.count {
			e.third[i] /= total[j]
		}
	}
	for h, sums := range g.ofHypers {
		floats.Div(sums[:g.count], total)
		e.system.Hypers.OfLikelihood(e.hyperGradient)[h] = kernel.Sum(sums)
	}
	g.Error = 0
	for j, mass := range total {
		logLikelihood += g.peak[j] + math.Log(mass*(g.lower[j]+g.upper[j])/float64(g.nodes))
		// The rule converges geometrically, so its error is about the square of that with every other node.
		g.Error += g.alternating[j] * g.alternating[j] / (mass * mass)
	}
	for _, sums := range g.raw[1:] {
		floats.Div(sums, total)
	}
	return logLikelihood, nil
}

// massOf returns the present node's unnormalised mass in group j. Rows without a group count equally at every node.
func (g *Groups) massOf(j int) float64 {
	if j == g.count {
		return 1 / float64(g.nodes)
	}
	return g.mass[j]
}
