package predict

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/laplace"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/likelihood"
)

// cavities holds each row's predictor without the row, or without its group, at one point of the hyperparameters.
type cavities struct {
	system    *system.System
	evaluator likelihood.Evaluator
	// A row's site is exp(slope·δ - ½ curvature·δ²), where δ is the predictor less its posterior mean, the center.
	center, slope, curvature []float64
	shift, variance          []float64 // the cavity's moments of δ

	logDensity  []float64 // of the response under the cavity
	logGroup    []float64 // that of all responses of the row's group
	below, upTo []float64
}

// leastRemainder is the share of a predictor's precision below which what the other rows give is lost in rounding.
const leastRemainder = 1e-12

// newCavities leaves out each row alone.
func (f Fit) newCavities(ctx context.Context, a laplace.Approximation) (*cavities, error) {
	n := f.System.Rows()
	c := &cavities{system: f.System, evaluator: f.System.Likelihood.NewEvaluator(), curvature: a.Curvature,
		shift: make([]float64, n), variance: make([]float64, n), logDensity: make([]float64, n)}
	c.evaluator.SetHypers(f.System.Hypers.OfLikelihood(a.Working))
	c.center, c.slope = a.Sites()
	for i, v := range a.Variance {
		remainder := 1 - c.curvature[i]*v
		if c.variance[i] = max(v, 0) / remainder; !(remainder > leastRemainder) {
			c.variance[i] = math.NaN()
		}
		c.shift[i] = -c.variance[i] * c.slope[i]
	}
	err := c.integrate(ctx, 1)
	c.logGroup = slices.Clone(c.logDensity)
	return c, err
}

// tilted returns the moments of δ under a row's cavity times its site.
func (c *cavities) tilted(i int) (mean, sd float64) {
	v, w := c.variance[i], max(c.curvature[i], 0)
	return (c.shift[i] + v*c.slope[i]) / (1 + v*w), math.Sqrt(v / (1 + v*w))
}

// integrate sets the log densities by quadrature around the tilted distributions. Each further pass is centred by the last.
func (c *cavities) integrate(ctx context.Context, passes int) error {
	var (
		mean, sd [system.Chunk]float64
		room     []float64
	)
	if c.system.Likelihood.Quadratic {
		passes = 1
	}
	for first := 0; first < len(c.center); first += system.Chunk {
		n := min(system.Chunk, len(c.center)-first)
		for i := range n {
			mean[i], sd[i] = c.tilted(first + i)
		}
		for range passes {
			nodes, weights := c.rule(sd[:n], passes > 1)
			room = slices.Grow(room[:0], (len(nodes)+4)*n)
			c.integrateChunk(first, mean[:n], sd[:n], nodes, weights, room[:(len(nodes)+4)*n])
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// rule returns one for the standard normal distribution, fine enough for the widest of the rows.
func (c *cavities) rule(sd []float64, offCenter bool) (nodes, weights []float64) {
	l, widest, step := c.system.Likelihood, 0.0, 0.6
	for _, own := range sd {
		if own > widest {
			widest = own
		}
	}
	switch widest /= l.Unit; {
	case l.Quadratic:
		return []float64{0}, []float64{1}
	case !l.LogConcave || widest > 2:
		step = 0.2
	case widest < 0.3 && !offCenter:
		return hermiteNodes[:], hermiteWeights[:]
	}
	for z := -7.2; z < 7.3; z += step {
		nodes, weights = append(nodes, z), append(weights, step*math.Exp(-z*z/2-special.LogSqrt2Pi))
	}
	return nodes, weights
}

// integrateChunk also replaces the moments with those that it finds.
func (c *cavities) integrateChunk(first int, mean, sd, nodes, weights, room []float64) {
	n := len(mean)
	vector := func(k int) []float64 { return room[k*n:][:n] }
	peak, sums, eta := vector(0), [3][]float64{vector(1), vector(2), vector(3)}, vector(1)
	center, shift, variance := c.center[first:][:n], c.shift[first:][:n], c.variance[first:][:n]
	for k, z := range nodes {
		for i := range eta {
			if eta[i] = center[i] + mean[i] + sd[i]*z; eta[i] != eta[i] {
				eta[i] = center[i]
			}
		}
		terms := vector(4 + k)
		c.evaluator.Eval(first, eta, likelihood.Batch{LogProb: terms})
		for i := range terms {
			if gap := mean[i] + sd[i]*z - shift[i]; variance[i] != 0 {
				terms[i] += (z*z - gap*gap/variance[i]) / 2
			}
			if k == 0 || terms[i] > peak[i] {
				peak[i] = terms[i]
			}
		}
	}
	clear(room[n : 4*n])
	for k, z := range nodes {
		terms := vector(4 + k)
		floats.Sub(terms, peak)
		kernel.Exp(terms, terms)
		for power, weight := 0, weights[k]; power < len(sums); power, weight = power+1, weight*z {
			kernel.Axpy(weight, terms, sums[power])
		}
	}
	for i, mass := range sums[0] {
		if variance[i] != 0 {
			mass *= sd[i] / math.Sqrt(variance[i])
		}
		c.logDensity[first+i] = peak[i] + math.Log(mass)
		moved := sums[1][i] / sums[0][i]
		mean[i], sd[i] = mean[i]+sd[i]*moved, sd[i]*math.Sqrt(max(sums[2][i]/sums[0][i]-moved*moved, 0.05))
	}
}

// integrateCDF sets the responses' distribution functions under the cavities. It is the trapezoid rule, in steps that resolve
// both the cavity and the likelihood. It walks out from the tilted mean until the cavity ends or the function is level.
func (c *cavities) integrateCDF(ctx context.Context, working []float64) error {
	const reach, level, mostSteps = 4.5, 1e-6, 200
	predictor := c.system.Likelihood.NewPredictor()
	predictor.SetHypers(c.system.Hypers.OfLikelihood(working))
	c.below, c.upTo = make([]float64, len(c.center)), make([]float64, len(c.center))
	for i, observed := range c.system.Likelihood.Observed {
		if i%64 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		wide := math.Sqrt(c.variance[i]) + 1e-300
		if !observed || math.IsNaN(wide) {
			continue
		}
		mean, sd := c.tilted(i)
		step, start, total := max(min(sd, c.system.Likelihood.Unit)+1e-300, wide/1e4)/wide, special.Clamp((mean-c.shift[i])/wide, reach), 0.0
		for _, side := range []float64{1, -1} {
			for k := 0; ; k++ {
				z := start + side*step*(float64(k)+0.5)
				below, upTo := predictor.CDF(i, c.center[i]+c.shift[i]+wide*z)
				weight := step * math.Exp(-z*z/2-special.LogSqrt2Pi)
				last := side*z > reach || !(upTo > level && below < 1-level) && k > 1 || k == mostSteps
				if last {
					weight += special.NormalCDF(-side*z - step/2)
				}
				if c.below[i], c.upTo[i], total = c.below[i]+weight*below, c.upTo[i]+weight*upTo, total+weight; last {
					break
				}
			}
		}
		c.below[i], c.upTo[i] = c.below[i]/total, c.upTo[i]/total
	}
	return nil
}
