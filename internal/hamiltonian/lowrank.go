package hamiltonian

import "github.com/latentgo/latent/internal/kernel"

// stretched is a metric with a correction of low rank: A = B(I + Σ excessₖ uₖuₖᵀ), for orthonormal uₖ.
// A posterior in many dimensions often has just a few stiff or slack directions, which no diagonal can
// follow, and which this follows at a cost linear in the dimension.
type stretched struct {
	base       factor
	directions [][]float64
	excess     []float64
	scratch    []float64
}

func (s *stretched) stretch(v []float64) {
	for k, u := range s.directions {
		kernel.Axpy(s.excess[k]*kernel.Dot(u, v), u, v)
	}
}

func (s *stretched) advance(dst, x []float64, step float64, v []float64) {
	copy(s.scratch, v)
	s.stretch(s.scratch)
	s.base.advance(dst, x, step, s.scratch)
}

func (s *stretched) pull(dst, grad []float64) {
	s.base.pull(dst, grad)
	s.stretch(dst)
}
