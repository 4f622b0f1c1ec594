package mcmc

import (
	"fmt"
	"math"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/special"
)

// CheckGradient compares the target's gradient at x with finite differences of its log density, and
// returns an error that names the first coordinate where they disagree. Choose an x with no special
// values: at zero, many wrong terms vanish.
func CheckGradient(target Target, x []float64) (err error) {
	defer fault.Recover(&err)
	p := NewPoint(make([]float64, max(target.Dim(), 0)))
	if err := p.place(target, x); err != nil {
		return fmt.Errorf("mcmc: checking the gradient: %w", err)
	}
	probe := NewPoint(p.X)
	for i, claimed := range p.Grad {
		estimate, uncertainty := differentiate(target, probe, i)
		if !special.Finite(uncertainty) {
			return fault.Input("mcmc: the log density is not finite on both sides of coordinate %d: check the gradient elsewhere", i)
		}
		if math.Abs(claimed-estimate) > 1e-6*math.Abs(estimate)+10*uncertainty {
			return fault.Input("mcmc: the derivative in coordinate %d is given as %.6g, but finite differences find %.6g", i, claimed, estimate)
		}
	}
	return nil
}

// differentiate returns the central difference in coordinate i, with an estimate of its error. The
// coordinate's scale is unknown, so the step is whichever of a wide range makes that error least.
func differentiate(target Target, p *Point, i int) (estimate, uncertainty float64) {
	centre := p.X[i]
	defer func() { p.X[i] = centre }()
	at := func(x float64) float64 {
		p.X[i] = x
		p.Evaluate(target)
		return p.LogProb
	}
	size := math.Abs(centre)
	uncertainty, previous := math.Inf(1), math.NaN()
	for step := 1e-2 * max(size, 1); step > 1e-12*min(max(size, 1e-12), 1); step /= 8 {
		left, right := centre-step, centre+step
		below, above := at(left), at(right)
		difference := (above - below) / (right - left)
		rounding := 0x1p-50 * (math.Abs(above) + math.Abs(below)) / step
		if bound := math.Abs(difference-previous) + rounding; bound < uncertainty {
			estimate, uncertainty = difference, bound
		}
		if special.Finite(rounding) && rounding > uncertainty || uncertainty < 1e-7*math.Abs(estimate) {
			break
		}
		previous = difference
	}
	return estimate, uncertainty
}
