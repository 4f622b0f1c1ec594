package laplace

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/system"
)

// rule is a quadrature rule for the standard normal distribution.
type rule struct {
	widest     float64 // the largest variance of a predictor, in squared units, that it resolves
	node, mass []float64
}

// rules go from coarse to fine. Gauss-Hermite's suit a nearly Gaussian integrand. A wide predictor meets the
// likelihood as a cliff, for which equal steps do better.
var rules = sync.OnceValue(func() []rule {
	hermite := func(widest float64, count int) rule {
		r := rule{widest, make([]float64, count), make([]float64, count)}
		quad.Hermite{}.FixedLocations(r.node, r.mass, math.Inf(-1), math.Inf(1))
		for k, mass := range r.mass {
			r.node[k], r.mass[k] = r.node[k]*math.Sqrt2, mass/math.SqrtPi
		}
		return r
	}
	trapezoid := func(widest, step float64) rule {
		r := rule{widest: widest}
		for k := -math.Round(7 / step); k*step < 7+step/2; k++ {
			z := k * step
			r.node, r.mass = append(r.node, z), append(r.mass, step*math.Exp(-z*z/2)/math.Sqrt(2*math.Pi))
		}
		return r
	}
	return []rule{hermite(0.03, 6), hermite(0.12, 8), hermite(0.35, 12), hermite(1.2, 20),
		trapezoid(4, 0.4), trapezoid(16, 0.25), trapezoid(math.Inf(1), 0.125)}
})

// ruleFor returns the coarsest rule that resolves every row of a chunk.
func (e *Evaluator) ruleFor(first, last int) rule {
	lik := e.system.Likelihood
	var widest, leverage float64
	for i := first; i < last; i++ {
		if lik.Observed[i] && e.variance[i] > widest {
			widest = e.variance[i]
		}
		if own := math.Abs(e.curvature[i]) * e.variance[i]; own > leverage {
			leverage = own
		}
	}
	widest /= lik.Unit * lik.Unit
	if !lik.LogConcave {
		widest = max(widest, 10*leverage) // such a likelihood has features on its own scale
	}
	all := rules()
	for _, r := range all[:len(all)-1] {
		if widest <= r.widest {
			return r
		}
	}
	return all[len(all)-1]
}

// tiltPass follows the step of x, integrates each row's tilted distribution, which is the predictor's Gaussian
// with the likelihood in place of the site, and returns the logarithms of their masses.
func (e *Evaluator) tiltPass(room *system.Room, first, last int) float64 {
	const vectors = 10
	count, r := last-first, e.ruleFor(first, last)
	if size := (vectors + len(e.system.Likelihood.Hypers)) * system.Chunk; len(room.More) < size {
		room.More = make([]float64, size)
	}
	clear(room.More)
	vector := func(k int) []float64 { return room.More[k*system.Chunk:][:count] }
	sd, base, linear, square, spare := vector(5), vector(6), vector(7), vector(8), vector(9)
	eta, nudged, mass := e.eta[first:last], room.A[:count], room.B[:count]

	e.prior.Design.Apply(first, e.step, nudged)
	for i, shift := range nudged {
		row := first + i
		eta[i] += shift
		e.slope[row] -= e.curvature[row] * shift
		sd[i] = math.Sqrt(max(e.variance[row], 0))
		linear[i], square[i] = e.slope[row]*sd[i], e.curvature[row]*sd[i]*sd[i]/2
	}
	e.likelihood.Eval(first, eta, batch(base, nil, nil, nil))
	for k, z := range r.node {
		copy(nudged, eta)
		kernel.Axpy(z, sd, nudged)
		e.likelihood.Eval(first, nudged, batch(mass, nil, nil, nil))
		kernel.Axpy(-1, base, mass)
		kernel.Axpy(-z, linear, mass)
		kernel.Axpy(z*z, square, mass)
		kernel.Exp(mass, mass)
		weight := r.mass[k]
		for h := range e.sites.hypers {
			e.likelihood.EvalHyper(h, first, nudged, batch(spare, nil, nil, nil))
			sums := vector(vectors + h)
			for i, m := range mass {
				if m > 0 {
					sums[i] += weight * m * spare[i]
				}
			}
		}
		for power := range 5 {
			kernel.Axpy(weight, mass, vector(power))
			weight *= z
		}
	}
	total := vector(0)
	for h := range e.sites.hypers {
		sum := 0.0
		for i, s := range vector(vectors + h) {
			sum += s / total[i]
		}
		*e.hyperSum(h, first) = sum
	}
	e.compareSites(first, sd, [5][]float64{total, vector(1), vector(2), vector(3), vector(4)})
	kernel.Log(total, total)
	sum := 0.0
	for i, logMass := range total {
		sum += base[i] + logMass
	}
	return sum
}

// compareSites turns the raw moments of the tilted distributions, in standard units, into the changes of the sites.
func (e *Evaluator) compareSites(first int, sd []float64, raw [5][]float64) {
	s, mismatch := &e.sites, 0.0
	for i, sd := range sd {
		row := first + i
		if sd == 0 || !e.system.Likelihood.Observed[row] {
			s.slopeChange[row], s.curvatureChange[row], s.hermite3[row], s.hermite4[row], e.third[row] = 0, 0, 0, 0, 0
			continue
		}
		norm, inverse := 1/raw[0][i], 1/sd
		mean, second := raw[1][i]*norm, raw[2][i]*norm
		precision := 1 / (second - mean*mean)
		s.slopeChange[row], s.curvatureChange[row] = mean*precision*inverse, (precision-1)*inverse*inverse
		s.hermite3[row], s.hermite4[row] = raw[3][i]*norm-3*mean, raw[4][i]*norm-6*second+3
		e.third[row] = s.hermite3[row] * inverse * inverse * inverse
		// Rows that share their latent values err together, and a row's leverage is one over their number.
		leverage := math.Abs(e.curvature[row])*sd*sd + math.Abs(precision-1) + math.Abs(mean) + 1e-9
		mismatch += (mean*mean + (precision-1)*(precision-1)/2) / leverage
	}
	s.mismatch[first/system.Chunk] = mismatch
}
