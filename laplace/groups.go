package laplace

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/system"
)

// Groups integrates the latent values out by quadrature, one at a time, in a model where they are independent given
// the hyperparameters and the coefficients. Its point is the free hyperparameters followed by the coefficients.
// It serves one goroutine.
type Groups struct {
	// Error estimates the quadrature's error in the last log density.
	Error float64

	e     *Evaluator
	count int
	nodes int
	start []float64
	// For each group: its log density and derivatives at e.trial, and its mode.
	height, slope, curvature, mode, peak []float64
	lower, upper, mass, alternating      []float64
	raw                                  [4][]float64 // moments about the mode
	ofHypers                             [][]float64
}

// HasGroups reports whether Groups applies to a model.
func HasGroups(s *system.System) bool {
	d := s.Design
	if !s.Likelihood.LogConcave || s.HasMultipliers() {
		return false
	}
	for i := range d.Rows {
		if d.Start[i+1]-d.Start[i] > 1 {
			return false
		}
	}
	for b := range s.Blocks {
		block := &s.Blocks[b]
		if block.Coefficients && block.Size() == d.Width {
			continue
		}
		if len(block.Pattern.Row) != block.Size() || block.Coefficients || block.Constraints != nil || block.Flat != nil || block.Values != nil || block.Mean != nil {
			return false
		}
	}
	return true
}

// NewGroups returns a Groups that works in the Evaluator's room, and starts each search for the modes from a state.
func (e *Evaluator) NewGroups(start *State) *Groups {
	g := &Groups{e: e, count: e.system.Nodes - e.system.Design.Width, start: start.x}
	g.SetNodes(20)
	allocate(g.count, &g.height, &g.slope, &g.curvature, &g.mode, &g.peak, &g.lower, &g.upper, &g.mass, &g.alternating,
		&g.raw[0], &g.raw[1], &g.raw[2], &g.raw[3])
	for range e.system.Likelihood.Hypers {
		g.ofHypers = append(g.ofHypers, make([]float64, g.count+1))
	}
	return g
}

// SetNodes sets the number of quadrature nodes for each latent value. The default is 20.
func (g *Groups) SetNodes(nodes int) {
	if g.nodes = nodes; g.count == 0 {
		g.nodes = 1
	}
}

// Coefficients returns the mean and the covariance, row by row, of the coefficients after Laplace or Propagate.
func (e *Evaluator) Coefficients() (mean, covariance []float64) {
	d, first := e.prior.Design, e.system.Nodes-e.prior.Design.Width
	for k := range d.Width {
		clear(e.trial)
		d.AddCovariance(first+k, 1, e.covariance, e.trial)
		mean, covariance = append(mean, e.x[first+k]+e.step[first+k]), append(covariance, e.trial[first:]...)
	}
	return mean, covariance
}

// LogDensity returns log p(y|θ,β) + log p(β|θ) + log p(θ) at a point, and sets its gradient.
func (g *Groups) LogDensity(ctx context.Context, point, gradient []float64) (float64, error) {
	e, dim := g.e, g.e.Dim()
	e.Restart(nil)
	if err := e.set(ctx, point[:dim]); err != nil {
		return 0, err
	}
	clear(e.x)
	copy(e.x[g.count:], point[dim:])
	e.predict(0, e.x, e.variance) // the predictor without the groups
	logDensity := e.prior.Score(e.x, e.priorScore) + e.prior.LogDet/2 + e.prior.LogPrior - float64(e.system.Nodes)*math.Log(2*math.Pi)/2
	if err := g.findModes(ctx); err != nil {
		return 0, err
	}
	for _, side := range []struct {
		sign float64
		end  []float64
	}{{-1, g.lower}, {1, g.upper}} {
		if err := g.findEnds(ctx, side.sign, side.end); err != nil {
			return 0, err
		}
	}
	logLikelihood, err := g.integrate(ctx)
	if err != nil {
		return 0, err
	}
	e.prior.Design.AddTransposed(e.third, e.priorScore)
	copy(gradient[dim:], e.priorScore[g.count:])
	clear(e.covariance)
	clear(e.step)
	for j := range g.count {
		e.x[j] = g.mode[j] + g.raw[1][j]
		e.covariance[e.system.Shape.Pattern.ColumnStart[j]] = g.raw[2][j] - g.raw[1][j]*g.raw[1][j]
	}
	e.prior.Pullback(e.x, e.step, e.covariance, e.hyperGradient)
	e.prior.Chain(e.hyperGradient, gradient[:dim])
	if logDensity += logLikelihood; !finite(logDensity + kernel.Sum(gradient)) {
		return 0, errNotFinite
	}
	return logDensity, nil
}

// Marginals returns the moments of the reported values at the last point. The coefficients have no spread there.
func (g *Groups) Marginals() Moments {
	e := g.e
	m := e.gaussianMoments(e.x)
	clear(e.trial)
	for j := range g.count {
		mean, variance := g.raw[1][j], g.raw[2][j]-g.raw[1][j]*g.raw[1][j]
		e.trial[j] = (g.raw[3][j] - 3*mean*variance - mean*mean*mean) / (variance * math.Sqrt(variance))
	}
	e.system.Report(e.trial, m.Skewness)
	return m
}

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
			settled, at[j] = false, b+clamp(g.slope[j]/g.curvature[j], 4*g.e.system.Likelihood.Unit+math.Abs(b))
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
