package gmrf

import (
	"math"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/csr"
)

// relativeGaps returns the axis's gaps in the given unit of length.
func relativeGaps(a *Axis, unit float64) []float64 {
	gaps := a.gaps()
	for k := range gaps {
		if gaps[k] /= unit; a.Step > 0 {
			gaps[k] = 1 // exactly, so that a long walk's rows sum to zero
		}
	}
	return gaps
}

// centered returns the places of nodes with these gaps, less their mean.
func centered(gaps []float64) []float64 {
	places, sum := make([]float64, len(gaps)+1), 0.0
	for k, gap := range gaps {
		places[k+1] = places[k] + gap
		sum += places[k+1]
	}
	for i := range places {
		places[i] -= sum / float64(len(places))
	}
	return places
}

// walkMatrix returns scale·Σₖ dₖdₖᵀ/vₖ. For order 1, dₖ takes the difference across gap k, and vₖ is that gap.
// For order 2, dₖ takes the change of slope from gap k to the next, and vₖ is the mean of the two.
func walkMatrix(a *Axis, order int, unit, scale float64) (cholesky.Pattern, []float64) {
	n, gaps := a.N, relativeGaps(a, unit)
	pattern := bandPattern(n, order)
	if a.Period > 0 {
		gaps, pattern = append(gaps, []float64{1, 1}[:order]...), cyclicPattern(n, order)
	}
	values := make([]float64, len(pattern.Row))
	for k := range len(gaps) + 1 - order {
		difference, variance := [3]float64{-1, 1}, gaps[k]
		if order == 2 {
			left, right := 1/gaps[k], 1/gaps[k+1]
			difference, variance = [3]float64{left, -left - right, right}, (gaps[k]+gaps[k+1])/2
		}
		for j := 0; j <= order; j++ {
			for i := j; i <= order; i++ {
				var e int
				if k+i < n {
					e = pattern.ColumnStart[k+j] + i - j
				} else {
					e = entryOf(pattern, (k+i)%n, (k+j)%n)
				}
				values[e] += difference[i] * difference[j] / variance
			}
		}
	}
	for e := range values {
		values[e] *= scale
	}
	return pattern, values
}

func cyclicPattern(n, width int) cholesky.Pattern {
	ring := csr.NewBuilder(n, n, 2*n*width)
	for i := range n {
		for d := 1; d <= width; d++ {
			ring.Add((i+d)%n, 1)
			ring.Add((i+n-d)%n, 1)
		}
		ring.EndRow()
	}
	return unionPattern(ring.Matrix())
}

// walkScale returns, for the unscaled walkMatrix, the geometric mean of the diagonal of its pseudo-inverse and the
// logarithm of its pseudo-determinant. The closed forms stay precise where a factorisation would lose every digit.
func walkScale(a *Axis, order int, unit float64) (variance, logDet float64) {
	n := float64(a.N)
	if a.Period > 0 { // the eigenvalues are (2 sin(πk/n))^(2·order)
		if variance = (n*n - 1) / (12 * n); order == 2 {
			variance *= (n*n + 11) / 60
		}
		return variance, 2 * float64(order) * math.Log(n)
	}
	gaps := relativeGaps(a, unit)
	variances, logDet := firstOrderVariances(gaps)
	if order == 2 {
		variances, logDet = secondOrderVariances(gaps)
	}
	return math.Exp(sumOfLogs(variances) / n), logDet
}

// sumOfLogs takes a logarithm only when the running product leaves a safe range.
func sumOfLogs(values []float64) float64 {
	sum, product := 0.0, 1.0
	for _, value := range values {
		if product *= value; product < 1e-100 || product > 1e100 {
			sum, product = sum+math.Log(product), 1
		}
	}
	return sum + math.Log(product)
}

// firstOrderVariances uses that a centred node is a weighted sum of the independent increments: increment k weighs
// (k+1)/n in the nodes after it, and (k+1)/n - 1 in those before it.
func firstOrderVariances(gaps []float64) (variances []float64, logDet float64) {
	variances = make([]float64, len(gaps)+1)
	n := float64(len(variances))
	before, after := 0.0, 0.0
	for k := range gaps {
		weight, mirror := float64(k+1)/n, len(gaps)-1-k
		before += gaps[k] * weight * weight
		after += gaps[mirror] * weight * weight
		variances[k+1] += before
		variances[mirror] += after
	}
	return variances, math.Log(n) - sumOfLogs(gaps)
}

// secondOrderVariances uses that the curve is a sum of independent hinges (t - tₖ)₊, each less its least-squares line.
// On the side where a hinge is zero only the line is left, so each side's variance is a running quadratic form in t.
func secondOrderVariances(gaps []float64) (variances []float64, logDet float64) {
	places := centered(gaps)
	n, squares := len(places), 0.0
	for _, t := range places {
		squares += t * t
	}
	variances = make([]float64, n)
	weights := make([]float64, n-2)
	for k := range weights {
		weights[k] = (gaps[k] + gaps[k+1]) / 2
	}
	sweep := func(node func(int) int) {
		var total, moment, passed float64 // of the hinge, of t times the hinge, and of t, over the nodes passed
		var levels, crosses, slopes float64
		for k := 1; k < n; k++ {
			i, previous := node(k), node(k-1)
			t, gap := places[i], gaps[min(i, previous)]
			passed += places[previous]
			total, moment = total+gap*float64(k), moment+gap*passed
			if k < n-1 {
				level, slope, weight := total/float64(n), moment/squares, weights[i-1]
				// Both sweeps meet the hinge at node i itself, so each counts half of it.
				variances[i] -= weight * (level + slope*t) * (level + slope*t) / 2
				levels, crosses, slopes = levels+weight*level*level, crosses+weight*level*slope, slopes+weight*slope*slope
			}
			variances[i] += levels + t*(2*crosses+t*slopes)
		}
	}
	sweep(func(k int) int { return k })
	sweep(func(k int) int { return n - 1 - k })
	return variances, math.Log(float64(n)*squares) - 2*sumOfLogs(gaps) - sumOfLogs(weights)
}
