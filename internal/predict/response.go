package predict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/likelihood"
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
	if r.plain() && len(r.Likelihood.Hypers) == 0 {
		return true // it is a chance
	}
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

// toMeans turns several linear predictors of the row into its means under a component.
func (r *reader) toMeans(k int, values []float64) {
	if r.plain() {
		r.predictors[k].Mean(r.row, values, values)
		return
	}
	for i, eta := range values {
		values[i] = r.meanAt(k, eta)
	}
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
		if r.toMeans(k, values); k == 0 {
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
