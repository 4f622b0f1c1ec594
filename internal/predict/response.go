package predict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/marginal"

	"github.com/latentgo/latent/internal/kernel"
)

// reach is how many of its standard deviations the linear predictor may stray from its mean, when the moments of the response
// are taken. Where a scale has an exponential tail, the mean of exp(η) would otherwise be infinite.
const reach = 6

// toResponse changes the components from those of the linear predictor to those of the mean response.
func (r *reader) toResponse() {
	switch form, _ := r.predictors[0].MeanForm(r.row); {
	case form == likelihood.MeanIdentity:
		for k := range r.components {
			_, factor := r.predictors[k].MeanForm(r.row)
			r.components[k].Mean *= factor
			r.components[k].StdDev *= factor
		}
	case form == likelihood.MeanExp:
		r.curve = exponential
		r.mean, r.sd = r.responseMoments(nil)
		for k := range r.components {
			if _, factor := r.predictors[k].MeanForm(r.row); factor != 1 {
				r.components[k].Mean += math.Log(factor)
			}
		}
	case r.meanIsShared():
		r.curve = familyMean
		r.mean, r.sd = r.responseMoments(nil)
	default:
		// Each component is matched anew, on the scale of logarithms if the mean is positive.
		r.curve = exponential
		r.responseMoments(func(_ int, values, _ []float64) {
			if !(floats.Min(values) > 0) {
				r.curve = straight
			}
		})
		r.mean, r.sd = r.responseMoments(r.match)
	}
}

func (r *reader) match(k int, values, weights []float64) {
	for i := range values {
		if r.curve == exponential {
			values[i] = math.Log(values[i])
		}
	}
	c, second, third := &r.components[k], 0.0, 0.0
	c.Mean = floats.Dot(values, weights)
	for i, x := range values {
		x -= c.Mean
		second, third = second+weights[i]*x*x, third+weights[i]*x*x*x
	}
	if c.StdDev, c.Skewness = math.Sqrt(max(second, 0)), 0; second > 0 {
		c.Skewness = third / (second * c.StdDev)
	}
}

// meanIsShared reports whether the mean rises with the linear predictor, and takes no notice of the hyperparameters.
func (r *reader) meanIsShared() bool {
	c := r.components[0]
	below, above := r.meanAt(0, c.Mean-c.StdDev), r.meanAt(0, c.Mean+c.StdDev)
	for k := 1; k < len(r.predictors) && len(r.Likelihood.Hypers) > 0; k++ {
		if r.meanAt(k, c.Mean+c.StdDev) != above {
			return false
		}
	}
	return below <= above
}

// plain reports whether the family is a single one of the library's, whose mean is the same function in every row.
func (r *reader) plain() bool { return r.Likelihood.Spec != nil && r.Likelihood.Parts == nil }

func (r *reader) meanAt(k int, eta float64) float64 {
	r.one[0] = eta
	r.predictors[k].Mean(r.row, r.one[:], r.one[:])
	return r.one[0]
}

// extent returns the mixture's mean, how far from there it may reach, and the largest deviation of a component.
func (r *reader) extent() (center, spread, widest float64) {
	for _, c := range r.components {
		center += c.Weight * c.Mean
		widest = max(widest, c.StdDev)
	}
	for _, c := range r.components {
		spread += c.Weight * (c.StdDev*c.StdDev + (c.Mean-center)*(c.Mean-center))
	}
	return center, reach * math.Sqrt(spread), widest
}

// responseMoments integrates the mean response over the components. Unless it is nil, visit gets each one's values and weights.
func (r *reader) responseMoments(visit func(k int, values, weights []float64)) (mean, sd float64) {
	center, spread, widest := r.extent()
	nodes, weights := r.rule(widest, r.components[0].Skewness)
	r.values = slices.Grow(r.values[:0], len(nodes))[:len(nodes)]
	var origin, first, second float64
	for k, c := range r.components {
		values := r.values
		for i, z := range nodes {
			if values[i] = c.Mean + c.StdDev*z; math.Abs(values[i]-center) > spread {
				values[i] = center + math.Copysign(spread, values[i]-center)
			}
		}
		if r.plain() {
			r.predictors[k].Mean(r.row, values, values)
		} else {
			for i, eta := range values {
				values[i] = r.meanAt(k, eta)
			}
		}
		if k == 0 {
			origin = values[len(values)/2]
		}
		for i, value := range values {
			own := c.Weight * weights[i] * (value - origin)
			first, second = first+own, second+own*(value-origin)
		}
		if visit != nil {
			visit(k, values, weights)
		}
	}
	return origin + first, math.Sqrt(max(second-first*first, 0))
}

// quadrature integrates over a standardised skew-normal.
type quadrature struct {
	one     [1]float64
	values  []float64
	narrow  [5]float64
	grid    []float64
	weights map[int][]float64 // on the grid, by skewness
}

// Gauss and Hermite's rule of five points.
var (
	hermiteNodes   = [5]float64{-2.8569700138728056, -1.3556261799742659, 0, 1.3556261799742659, 2.8569700138728056}
	hermiteWeights = [5]float64{0.011257411327720689, 0.22207592200561266, 8.0 / 15, 0.22207592200561266, 0.011257411327720689}
)

// rule returns nodes and weights for a smooth function of a variable with at most that deviation.
func (q *quadrature) rule(sd, skewness float64) (nodes, weights []float64) {
	if sd < 0.4 && math.Abs(skewness) < 0.6 {
		for i, z := range hermiteNodes {
			q.narrow[i] = hermiteWeights[i] * (1 + skewness/6*z*(z*z-3))
		}
		return hermiteNodes[:], q.narrow[:]
	}
	const half, step, grain = 28, 0.25, 0.01
	if q.grid == nil {
		q.grid, q.weights = floats.Span(make([]float64, 2*half+1), -half*step, half*step), map[int][]float64{}
	}
	key := 0
	if !math.IsNaN(skewness) {
		key = int(math.Round(clamp(skewness, 2) / grain))
	}
	if weights = q.weights[key]; weights == nil {
		standard, _ := marginal.NewMixture([]marginal.Component{{Weight: 1, StdDev: 1, Skewness: float64(key) * grain}})
		for _, z := range q.grid {
			weights = append(weights, standard.Prob(z))
		}
		floats.Scale(1/kernel.Sum(weights), weights)
		q.weights[key] = weights
	}
	return q.grid, weights
}
