// Package engine joins the approximations of package laplace to the integrators of ccd and nuts. It has the
// three plain engines, and what the engines exact and auto share with them.
package engine

import (
	"math"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/laplace"
	"github.com/latentgo/latent/marginal"
	"github.com/latentgo/latent/mcmc"
)

// Result is a posterior in the terms of its system. It is never changed.
type Result struct {
	// Method names what gave the result, and Steps tell in order what ran and why.
	Method string
	Steps  []string
	// Error estimates the largest error of a probability; it is NaN where nothing was checked.
	Error float64
	// LogEvidence is NaN where it was not computed; EvidenceError estimates its error like Error.
	LogEvidence, EvidenceError float64

	// Modes are those of the free hyperparameters under Laplace's approximation; none if there are no such.
	Modes []*ccd.Mode

	// The hyperparameters come as an Integral, as Chains, or as neither, when they are the Gaussian at the first mode.
	// The coordinates of each start with the free hyperparameters.
	Integral *ccd.Integral
	Chains   *mcmc.Result
	// Coefficient, if not nil, gives a reported coefficient as a function of those coordinates.
	Coefficient func(k int, at []float64) float64

	// The latent field comes as a mixture of Components or as Draws.
	Components []Component
	Draws      *Draws
}

// Component is the latent field given one point of the hyperparameters.
type Component struct {
	Free   []float64
	Weight float64
	laplace.Moments
	Kurtosis float64 // of laplace.Evaluator, after expectation propagation
	// State lets an Evaluator return to the point. It is nil where the coefficients were integrated with the hyperparameters.
	State  *laplace.State
	strain float64 // of laplace.Evaluator, beside a State
}

// NewResult returns a result of which nothing is known yet.
func NewResult(method string, modes []*ccd.Mode) *Result {
	return &Result{Method: method, Modes: modes, Error: math.NaN(), LogEvidence: math.NaN(), EvidenceError: math.NaN()}
}

// Marginal returns the distribution of a smooth function of the coordinates.
func (r *Result) Marginal(f func(at []float64) float64) (marginal.Marginal, error) {
	switch {
	case r.Chains != nil:
		var pooled []float64
		for _, chain := range r.Trace(f) {
			pooled = append(pooled, chain...)
		}
		return marginal.NewEmpirical(pooled)
	case r.Integral != nil:
		if first := f(r.Integral.Sample.At(0)); first == f(r.Integral.Sample.At(1)) && first == f(r.Integral.Sample.At(2)) {
			return marginal.PointMass(first), nil
		}
		return r.Integral.Marginal(f)
	case r.Modes == nil:
		return marginal.PointMass(f(nil)), nil
	}
	value, sd := deltaMethod(r.Modes[0], f)
	return marginal.NewMixture([]marginal.Component{{Weight: 1, Mean: value, StdDev: sd}})
}

// Trace returns a function of each draw, chain by chain.
func (r *Result) Trace(f func(at []float64) float64) [][]float64 {
	chains := make([][]float64, len(r.Chains.Chains))
	for c := range chains {
		draws := r.Chains.Chains[c].Draws
		chains[c] = make([]float64, len(draws))
		for i, draw := range draws {
			chains[c][i] = f(draw)
		}
	}
	return chains
}

// deltaMethod returns f at the mode, and the standard deviation of its tangent under the Gaussian there.
func deltaMethod(mode *ccd.Mode, f func(at []float64) float64) (value, sd float64) {
	const nudge = 1e-5
	at, covariance := append([]float64(nil), mode.X...), mode.Covariance()
	slopes, variance := make([]float64, len(at)), 0.0
	for k, x := range mode.X {
		at[k] = x + nudge
		above := f(at)
		at[k] = x - nudge
		slopes[k], at[k] = (above-f(at))/(2*nudge), x
	}
	for j, a := range slopes {
		for k, b := range slopes {
			variance += a * covariance.At(j, k) * b
		}
	}
	return f(at), math.Sqrt(variance)
}

// Mixture appends the components of a value's marginal to dst.
func (r *Result) Mixture(dst []marginal.Component, value int) []marginal.Component {
	for k := range r.Components {
		c := &r.Components[k]
		dst = append(dst, marginal.Component{Weight: c.Weight, Mean: c.Mean[value], StdDev: c.StdDev[value], Skewness: c.Skewness[value]})
	}
	return dst
}
