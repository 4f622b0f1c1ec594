package system

import (
	"context"
	"math"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/parallel"
)

// Gaussian is the centred normal distribution with precision H on the subspace that the constraints leave.
//
// H may be singular off that subspace, so what is factorised is H̃, which has its diagonal doubled at the pins.
// Imposing a constraint, and taking a pin out again, each change the covariance by one rank:
//
//	Σ = H̃⁻¹ - Σ_constraints wwᵀ + Σ_pins wwᵀ.
//
// A Gaussian serves one goroutine.
type Gaussian struct {
	LogDet float64 // of H on the subspace

	shape   *Shape
	factor  *cholesky.Factor
	nodes   int
	vectors []float64 // each update's w
	scales  []float64 // w = scale·Σu, with Σ as it was before the update
	scratch []float64

	second        *cholesky.Solver
	secondScratch []float64
}

// NewGaussian returns a Gaussian, to be factorised before any other use.
func (s *Shape) NewGaussian() *Gaussian {
	nodes, updates := s.Symbolic.Size(), len(s.updates)
	g := &Gaussian{shape: s, factor: s.Symbolic.NewFactor(), nodes: nodes,
		vectors: make([]float64, nodes*updates), scales: make([]float64, updates), scratch: make([]float64, updates)}
	g.SetThreads(1)
	return g
}

// SetThreads limits the goroutines of a factorisation.
func (g *Gaussian) SetThreads(threads int) { g.factor.SetThreads(threads) }

func (g *Gaussian) vector(a int) []float64 { return g.vectors[a*g.nodes : (a+1)*g.nodes] }

// sign is that with which update a enters Σ.
func (g *Gaussian) sign(a int) float64 {
	if a < g.shape.constraints {
		return -1
	}
	return 1
}

// Factorize takes H in the order of the pattern, and spoils it.
func (g *Gaussian) Factorize(ctx context.Context, h []float64) error {
	s := g.shape
	pinned := g.scratch
	for a := s.constraints; a < len(s.updates); a++ {
		diagonal := &h[s.Pattern.ColumnStart[s.updates[a].first]]
		if *diagonal == 0 {
			pinned[a], *diagonal = 1, 1
			continue
		}
		pinned[a] = *diagonal
		*diagonal *= 2
	}
	if err := g.factor.FactorizeValues(ctx, h); err != nil {
		return err
	}
	g.LogDet = g.factor.LogDet() - s.logGram
	if len(s.updates) == 0 {
		return nil
	}
	clear(g.vectors)
	for a, u := range s.updates {
		u.addTo(1, g.vector(a))
	}
	g.factor.SolveMany(g.vectors, len(s.updates))
	for a, u := range s.updates {
		w := g.vector(a)
		for b := range a {
			kernel.Axpy(g.sign(b)*u.dot(g.vector(b)), g.vector(b), w)
		}
		pivot, ratio := u.dot(w), 1.0
		if a >= s.constraints {
			pivot, ratio = 1/pinned[a]-pivot, pinned[a]
		}
		if !(pivot > 0) {
			return cholesky.ErrNotPositiveDefinite
		}
		g.LogDet += math.Log(pivot * ratio)
		g.scales[a] = 1 / math.Sqrt(pivot)
		for j := range w {
			w[j] *= g.scales[a]
		}
	}
	return nil
}

// Solve replaces x with Σx.
func (g *Gaussian) Solve(x []float64) { g.solve(x, g.scratch, g.factor.Solve) }

// SolveBoth is Solve for two vectors side by side.
func (g *Gaussian) SolveBoth(team *parallel.Team, x, y []float64) {
	if g.second == nil {
		g.second, g.secondScratch = g.factor.Solver(), make([]float64, len(g.scratch))
	}
	parallel.Both(team, g, func(g *Gaussian) { g.Solve(x) }, func(g *Gaussian) { g.solve(y, g.secondScratch, g.second.Solve) })
}

// solve takes room for a weight of each update, and a solve with the factor.
func (g *Gaussian) solve(x, weights []float64, withFactor func([]float64)) {
	for a := range weights {
		weights[a] = g.sign(a) * kernel.Dot(g.vector(a), x)
	}
	withFactor(x)
	for a, weight := range weights {
		kernel.Axpy(weight, g.vector(a), x)
	}
}

// Covariance writes Σ on the pattern to dst.
func (g *Gaussian) Covariance(ctx context.Context, dst []float64) error {
	if err := g.factor.SelectedInverse(ctx, dst); err != nil || len(g.scales) == 0 {
		return err
	}
	parallel.Split(parallel.TeamOf(ctx), g.nodes, parallel.VectorGrain/4, lowRank{g, dst}, lowRank.add)
	return nil
}

// lowRank is what the updates add to a matrix on the pattern.
type lowRank struct {
	*Gaussian
	dst []float64
}

func (g lowRank) add(first, last int) {
	start, row := g.shape.Pattern.ColumnStart[first:], g.shape.Pattern.Row
	dst := g.dst[:len(row)]
	for a := range g.scales {
		w, sign, e := g.vector(a), g.sign(a), start[0]
		for j, own := range w[first:last] {
			own *= sign
			for ; e < start[j+1]; e++ {
				dst[e] += own * w[row[e]]
			}
		}
	}
}

// Color turns NoiseSize standard normal numbers into a draw, which it leaves in their first elements.
func (g *Gaussian) Color(noise []float64) {
	x := noise[:g.nodes]
	g.factor.Color(x)
	for a, u := range g.shape.updates[:g.shape.constraints] {
		kernel.Axpy(-g.scales[a]*u.dot(x), g.vector(a), x)
	}
	for k, z := range noise[g.nodes:] {
		kernel.Axpy(z, g.vector(g.shape.constraints+k), x)
	}
}

// ColorTransposed applies the transpose of Color to the first elements of noise, one for each node.
func (g *Gaussian) ColorTransposed(noise []float64) {
	x := noise[:g.nodes]
	for k := range noise[g.nodes:] {
		noise[g.nodes+k] = kernel.Dot(g.vector(g.shape.constraints+k), x)
	}
	for a := g.shape.constraints - 1; a >= 0; a-- {
		g.shape.updates[a].addTo(-g.scales[a]*kernel.Dot(g.vector(a), x), x)
	}
	g.factor.ColorTransposed(x)
}
