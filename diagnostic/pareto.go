package diagnostic

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/kernel"
)

// ParetoSmooth steadies importance weights in place, on the scale of logarithms, and normalises them to sum to one. The largest
// are replaced by the quantiles of a generalised Pareto distribution that is fitted to them (Vehtari, Simpson, Gelman, Yao and
// Gabry, 2024). The draws count as independent.
//
// It returns that distribution's shape k̂. Estimates are reliable while k̂ is below ParetoLimit. It is +Inf if there are too few
// draws to tell, and 0 if the largest weights are all equal. No weight may be NaN or +Inf, and one must be above -Inf.
func ParetoSmooth(logWeights []float64) (shape float64) {
	count := float64(len(logWeights))
	size := int(math.Ceil(min(count/5, 3*math.Sqrt(count))))
	if shape = math.Inf(1); size == 0 {
		return shape
	}
	floats.AddConst(-floats.Max(logWeights), logWeights)
	if size >= 5 {
		shape = smoothTail(logWeights, largest(logWeights, size+1))
	}
	weights := make([]float64, len(logWeights))
	kernel.Exp(weights, logWeights)
	floats.AddConst(-math.Log(kernel.Sum(weights)), logWeights)
	return shape
}

// ParetoLimit returns the k̂ above which that many draws do not suffice.
func ParetoLimit(draws int) float64 { return min(1-1/math.Log10(float64(draws)), 0.7) }

// largest returns the places of the count largest values, in ascending order of value.
func largest(values []float64, count int) []int {
	places, floor := make([]int, 0, len(values)), math.Inf(-1)
	// A thinned sample gives a floor that nearly always leaves enough, and spares sorting the rest.
	const stride = 16
	var sample []float64
	for i := 0; i < len(values); i += stride {
		sample = append(sample, values[i])
	}
	if rank := len(sample) - 3*count/(2*stride) - 4; rank > 0 {
		slices.Sort(sample)
		floor = sample[rank]
	}
	for ; len(places) < count; floor = math.Inf(-1) {
		places = places[:0]
		for i, value := range values {
			if !(value < floor) {
				places = append(places, i)
			}
		}
	}
	slices.SortFunc(places, func(i, j int) int { return cmp.Or(cmp.Compare(values[i], values[j]), i-j) })
	return places[len(places)-count:]
}

// smoothTail takes the places of the cutoff and of the tail above it.
func smoothTail(logWeights []float64, places []int) float64 {
	cutoff, tail := math.Exp(logWeights[places[0]]), places[1:]
	if logWeights[tail[0]] > -1e-12 {
		return 0
	}
	excesses := make([]float64, len(tail))
	for k, i := range tail {
		excesses[k] = math.Exp(logWeights[i]) - cutoff
	}
	shape, scale := fitPareto(excesses)
	if math.IsNaN(shape) {
		return math.Inf(1)
	}
	for k, i := range tail {
		quantile := scale * math.Expm1(-shape*math.Log1p(-(float64(k)+0.5)/float64(len(tail)))) / shape
		logWeights[i] = min(math.Log(cutoff+quantile), 0)
	}
	return shape
}

// fitPareto is the estimate of Zhang and Stephens (2009) from an ascending sample: the posterior mean of θ = -shape/scale on a
// grid, by its profile likelihood. The shape is then drawn towards ½ as if by ten more observations.
func fitPareto(x []float64) (shape, scale float64) {
	n, room := float64(len(x)), make([]float64, len(x))
	shapeAt := func(theta float64) float64 {
		kernel.Log1p(room, floats.ScaleTo(room, -theta, x))
		return kernel.Sum(room) / n
	}
	points := 30 + int(math.Sqrt(n))
	thetas, logLikelihoods, quartile := make([]float64, points), make([]float64, points), x[int(n/4+0.5)-1]
	for j := range thetas {
		thetas[j] = 1/x[len(x)-1] + (1-math.Sqrt(float64(points)/(float64(j)+0.5)))/(3*quartile)
		k := shapeAt(thetas[j])
		logLikelihoods[j] = n * (math.Log(-thetas[j]/k) - k - 1)
	}
	theta, total := 0.0, floats.LogSumExp(logLikelihoods)
	for j, logLikelihood := range logLikelihoods {
		theta += thetas[j] * math.Exp(logLikelihood-total)
	}
	shape = shapeAt(theta)
	return (n*shape + 5) / (n + 10), -shape / theta
}
