package cholesky

import (
	"fmt"
	"math"

	"github.com/latentgo/latent/internal/kernel"
)

// Solver solves with a Factor in scratch memory of its own. Any number of solvers may work at once,
// each in one goroutine, as long as the Factor takes no new matrix meanwhile.
//
// If no matrix is factorised, every result is NaN. A slice of the wrong length is a fault in the
// calling program, and panics.
type Solver struct {
	factor *Factor
	work   []float64 // in the order of L
	local  []float64 // in the order of a front
	many   manyScratch
	path   pathScratch
}

// Solver returns a new solver, which follows the factor through later factorisations.
func (f *Factor) Solver() *Solver { return &Solver{factor: f} }

// ready checks that x holds count vectors, and reports whether there is a factor to solve with.
func (s *Solver) ready(x []float64, count int) bool {
	n := s.factor.symbolic.Size()
	if len(x) != n*count {
		panic(fmt.Sprintf("cholesky: got %d values for %d vectors of size %d", len(x), count, n))
	}
	if s.work == nil {
		s.work = make([]float64, n)
	}
	if !s.factor.valid {
		for i := range x {
			x[i] = math.NaN()
		}
	}
	return s.factor.valid
}

// Solve replaces x with A⁻¹x.
func (s *Solver) Solve(x []float64) {
	if !s.ready(x, 1) {
		return
	}
	s.forward(x)
	sparse := s.work[:s.factor.symbolic.columns.count()]
	for j, reciprocal := range s.factor.reciprocal[:len(sparse)] {
		sparse[j] *= reciprocal
	}
	s.backward(x)
}

// Color replaces z with PᵀL⁻ᵀz, which turns standard normal noise into a draw from N(0, A⁻¹).
// For a given z the result is a smooth function of A.
func (s *Solver) Color(z []float64) {
	if s.ready(z, 1) {
		s.copyScaled(s.work, z)
		s.backward(z)
	}
}

// ColorTransposed replaces x with L⁻¹Px. Followed by Color, it is Solve.
func (s *Solver) ColorTransposed(x []float64) {
	if s.ready(x, 1) {
		s.forward(x)
		s.copyScaled(x, s.work)
	}
}

// copyScaled makes up for the square roots that the sparse columns leave out.
func (s *Solver) copyScaled(dst, src []float64) {
	sparse := s.factor.symbolic.columns.count()
	for j, reciprocal := range s.factor.reciprocal[:sparse] {
		dst[j] = src[j] * math.Sqrt(reciprocal)
	}
	copy(dst[sparse:], src[sparse:])
}

// forward solves from x into work.
func (s *Solver) forward(x []float64) {
	symbolic := s.factor.symbolic
	work := s.work[:len(symbolic.order)]
	for j, i := range symbolic.order {
		work[j] = x[i]
	}
	s.factor.forwardSparse(work)
	for i := range symbolic.tree.fronts {
		s.forwardFront(&symbolic.tree.fronts[i], work)
	}
}

// backward solves from work into x.
func (s *Solver) backward(x []float64) {
	symbolic := s.factor.symbolic
	work := s.work[:len(symbolic.order)]
	for i := len(symbolic.tree.fronts) - 1; i >= 0; i-- {
		s.backwardFront(&symbolic.tree.fronts[i], work)
	}
	s.factor.backwardSparse(work)
	for j, i := range symbolic.order {
		x[i] = work[j]
	}
}

// gather returns the part of x that is in a front, padded with zeros.
func (s *Solver) gather(f *front, x []float64) []float64 {
	local := reserve(&s.local, s.factor.symbolic.tree.largest)[:tile*f.panels()]
	*(*lanes)(local[f.padded()-tile:]), *(*lanes)(local[len(local)-tile:]) = lanes{}, lanes{}
	copy(local, x[f.first:f.first+f.pivots])
	updated := local[f.padded():][:len(f.rows)]
	for k, row := range f.rows {
		updated[k] = x[row]
	}
	return local
}

func (s *Solver) forwardFront(f *front, x []float64) {
	local := s.gather(f, x)
	var b block
	for index := range f.blocks() {
		b.load(f, index, s.factor.storage)
		part := local[tile*b.first:]
		for j := range b.tiles {
			kernel.SubtractTimes(part[tile*j:], b.diagonal.From(j, 0), 1, part[:tile*j])
			kernel.SolveVectorForward((*lanes)(part[tile*j:]), b.diagonal.Diagonal(j))
		}
		kernel.SubtractTimes(part[tile*b.tiles:], b.below, b.panels, part[:b.width])
	}
	copy(x[f.first:f.first+f.pivots], local)
	updated := local[f.padded():][:len(f.rows)]
	for k, row := range f.rows {
		x[row] = updated[k]
	}
}

// panelsPerSweep limits the streams of memory that a transposed product reads at once.
const panelsPerSweep = 8

func (s *Solver) backwardFront(f *front, x []float64) {
	local := s.gather(f, x)
	var b block
	for index := f.blocks() - 1; index >= 0; index-- {
		b.load(f, index, s.factor.storage)
		part := local[tile*b.first:]
		for end := b.panels; end > 0; end -= panelsPerSweep {
			first := max(end-panelsPerSweep, 0)
			for j := range b.tiles {
				kernel.SubtractTransposedTimes((*lanes)(part[tile*j:]), b.below.From(first, tile*j), end-first, part[tile*(b.tiles+first):])
			}
		}
		clear(part[b.width : tile*b.tiles])
		for j := b.tiles - 1; j >= 0; j-- {
			if j+1 < b.tiles {
				kernel.SubtractTransposedTimes((*lanes)(part[tile*j:]), b.diagonal.From(j+1, tile*j), b.tiles-j-1, part[tile*(j+1):])
			}
			kernel.SolveVectorBackward((*lanes)(part[tile*j:]), b.diagonal.Diagonal(j))
		}
	}
	copy(x[f.first:f.first+f.pivots], local)
}
