package auto

import (
	"math"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/laplace"
)

// latentLeeway is how much larger than the tolerance the error of a latent value may be: it is one of many.
const latentLeeway = 1.5

// shapeError estimates the error of marginals that are known only by three moments. What a skew-normal
// misses is of the order of the skewness squared.
func (f *fit) shapeError(m laplace.Moments) (worst float64) {
	const perSquaredSkewness = 0.03
	for k, skewness := range m.Skewness {
		own := perSquaredSkewness * skewness * skewness
		if k >= f.System.Coefficients() {
			own /= latentLeeway
		}
		worst = max(worst, own)
	}
	return worst
}

// typicalSkewness returns each value's root mean square skewness over the components.
func typicalSkewness(r *engine.Result) laplace.Moments {
	typical := make([]float64, len(r.Components[0].Skewness))
	for _, c := range r.Components {
		for k, skewness := range c.Skewness {
			typical[k] += c.Weight * skewness * skewness
		}
	}
	for k, square := range typical {
		typical[k] = math.Sqrt(square)
	}
	return laplace.Moments{Skewness: typical}
}

// addPropagationError adds what expectation propagation and its correction leave. They are the first terms of a series
// in the squared skewness, so the next is about that times the effect of the last. Since the effect is measured on the
// posterior itself, the estimate holds however many rows there are.
func (f *fit) addPropagationError(r *engine.Result, pairs *laplace.Pairs, ofJoint float64) {
	typical := typicalSkewness(r)
	var second, fourth float64
	for _, skewness := range typical.Skewness {
		second += skewness * skewness
		fourth += skewness * skewness * skewness * skewness
	}
	ratio := min(0.05+3*fourth/max(second, 1e-300), 1)
	effect, shift := 0.0, math.Abs(pairs.Value)
	if r.Integral != nil {
		effect, _ = r.Integral.CorrectionEffect()
	}
	noise := min(pairs.StdErr/max(shift, 1e-300), 1)
	// An excess kurtosis of one moves a distribution function by 0.023.
	peaked := 0.0
	for _, c := range r.Components {
		peaked += c.Weight * 0.023 * c.Kurtosis / latentLeeway
	}
	r.Error = math.Hypot(r.Error, max(effect*math.Hypot(ratio, noise), f.shapeError(typical), peaked, ofJoint))
	r.EvidenceError += math.Hypot(ratio*shift, pairs.StdErr)
}

// samplingError estimates the largest Kolmogorov-Smirnov distance that chance leaves in a sampled result.
func (f *fit) samplingError(r *engine.Result) (worst float64) {
	const (
		bound  = 1.8 // times 1/√ESS; one marginal in three hundred passes it
		probes = 50  // of the latent values
	)
	var analyzer diagnostic.Analyzer
	consider := func(chains [][]float64, leeway float64) {
		mixing := analyzer.Mix(chains)
		if ess := min(mixing.BulkESS, 2*mixing.TailESS); ess > 0 { // a constant has none
			// Chains whose means differ by δ standard deviations have an R-hat near 1 + δ²/2.
			worst = max(worst, bound/math.Sqrt(ess)/leeway, 0.2*math.Sqrt(2*max(mixing.RHat-1, 0)))
		}
	}
	for k := range f.System.Hypers.Dim() + f.System.Coefficients() {
		consider(r.Chains.Parameter(k), 1)
	}
	var room [][]float64
	first, count := f.System.Coefficients(), f.System.Values()-f.System.Coefficients()
	for k := range min(count, probes) {
		room = r.Draws.Trace(f.System, first+k*count/min(count, probes), room)
		consider(room, latentLeeway/1.2) // of the many, some stray further
	}
	if worst == 0 {
		return 1 // too few draws to tell
	}
	return min(worst, 1)
}
