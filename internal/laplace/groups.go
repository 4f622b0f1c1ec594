package laplace

import (
	"context"
	"math"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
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

// LogProb returns log p(y|θ,β) + log p(β|θ) + log p(θ) at a point, and sets its gradient.
func (g *Groups) LogProb(ctx context.Context, point, gradient []float64) (float64, error) {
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
	e.prior.Design.AddTransposed(e.team, e.third, e.priorScore)
	copy(gradient[dim:], e.priorScore[g.count:])
	clear(e.covariance)
	clear(e.step)
	for j := range g.count {
		e.x[j] = g.mode[j] + g.raw[1][j]
		e.covariance[e.system.Shape.Pattern.ColumnStart[j]] = g.raw[2][j] - g.raw[1][j]*g.raw[1][j]
	}
	e.prior.Pullback(e.team, e.x, e.step, e.covariance, e.hyperGradient)
	e.prior.Chain(e.hyperGradient, gradient[:dim])
	if logDensity += logLikelihood; !special.Finite(logDensity + kernel.Sum(gradient)) {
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
