package mcmc

import (
	"slices"

	"github.com/latentgo/latent/internal/special"
)

// Target is the density to be sampled, known up to a constant, on all of ℝᵈ.
type Target interface {
	// Dim returns d.
	Dim() int
	// LogProbGrad returns the log density at x and puts its derivatives in grad, which comes zeroed.
	// It must not change x or keep either slice. Where the density is zero or cannot be computed it
	// returns -Inf or NaN: the move is refused, and a Hamiltonian kernel counts a divergence.
	LogProbGrad(x, grad []float64) float64
}

// Func is a Target made of a function.
type Func struct {
	N int // the number of dimensions
	F func(x, grad []float64) float64
}

// Dim returns N.
func (f Func) Dim() int { return f.N }

// LogProbGrad calls F.
func (f Func) LogProbGrad(x, grad []float64) float64 { return f.F(x, grad) }

// Density is a Target made of a log density that has no gradient, for [Metropolis].
type Density struct {
	N int // the number of dimensions
	F func(x []float64) float64
}

// Dim returns N.
func (d Density) Dim() int { return d.N }

// LogProbGrad calls F, and leaves the gradient at zero.
func (d Density) LogProbGrad(x, _ []float64) float64 { return d.F(x) }

// A Factory makes the target of one chain, so that a target may keep scratch space or warm starts.
// Chains run in parallel, and so do the calls of their factory.
type Factory func(chain int) (Target, error)

// Shared gives every chain the same target, which must be safe for concurrent use.
func Shared(target Target) Factory {
	return func(int) (Target, error) { return target, nil }
}

// A Recorder is a Target or a Kernel whose draws are not simply the chain's positions: they may be on
// another scale, or have derived quantities added.
type Recorder interface {
	// Record returns the draw that belongs to the chain's present position x. Every draw has the same
	// length. The result is copied, so its storage can be used again.
	Record(x []float64) []float64
}

// Point is a position with the target's log density and gradient there.
type Point struct {
	X, Grad []float64
	LogProb float64
}

// NewPoint returns a point at a copy of x, not yet evaluated.
func NewPoint(x []float64) *Point {
	return &Point{X: slices.Clone(x), Grad: make([]float64, len(x))}
}

// Evaluate brings LogProb and Grad up to date, and reports whether they are finite. It is due whenever
// anything but the target's own kernel has changed X or the target.
func (p *Point) Evaluate(target Target) bool {
	clear(p.Grad)
	p.LogProb = target.LogProbGrad(p.X, p.Grad)
	return special.Finite(p.LogProb) && special.AllFinite(p.Grad)
}
