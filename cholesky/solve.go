package cholesky

import (
	"fmt"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/parallel"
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

	hands   []Solver  // one for each thread that takes branches
	outside []float64 // what the branches leave to the trunk
}

// Solver returns a new solver, which follows the factor through later factorisations.
func (f *Factor) Solver() *Solver { return &Solver{factor: f} }

// team returns the threads to solve on. Only the factor's own solver has more than one.
func (s *Solver) team() *parallel.Team {
	if s != &s.factor.solver {
		return nil
	}
	return s.factor.team
}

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
	parallel.Split(s.team(), s.factor.symbolic.columns.count(), parallel.VectorGrain, s, func(s *Solver, first, last int) {
		sparse := s.work[first:last]
		for j, reciprocal := range s.factor.reciprocal[first:last] {
			sparse[j] *= reciprocal
		}
	})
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
	symbolic, team := s.factor.symbolic, s.team()
	team.Gather(s.work, x, symbolic.order)
	if len(symbolic.tree.fronts) == 0 {
		s.factor.forwardSimplicial(team, s.work)
		return
	}
	d := &symbolic.tree.division
	s.eachBranch((*Solver).forwardBranch)
	for _, b := range d.branches {
		for k, row := range b.outside {
			s.work[row] += s.outside[b.offset+k]
		}
	}
	for _, r := range d.trunk {
		s.forwardStretch(r, s.work)
	}
}

// backward solves from work into x.
func (s *Solver) backward(x []float64) {
	symbolic, team := s.factor.symbolic, s.team()
	if len(symbolic.tree.fronts) == 0 {
		s.factor.backwardSimplicial(team, s.work)
	}
	for _, r := range slices.Backward(symbolic.tree.division.trunk) {
		s.backwardStretch(r, s.work)
	}
	s.eachBranch(func(s *Solver, worker, k int) {
		s.hands[worker].backwardStretch(s.factor.symbolic.tree.division.branches[k].stretch, s.work)
	})
	team.Gather(x, s.work, symbolic.rank)
}

func (s *Solver) eachBranch(step func(s *Solver, worker, branch int)) {
	branches := len(s.factor.symbolic.tree.division.branches)
	for len(s.hands) < min(s.team().Size(), branches) {
		s.hands = append(s.hands, Solver{factor: s.factor})
	}
	reserve(&s.outside, s.factor.symbolic.tree.division.outside)
	parallel.Each(s.team(), branches, s, step)
}

// forwardBranch works on a copy, in which the rows outside the branch start from zero.
func (s *Solver) forwardBranch(worker, k int) {
	b, hand := &s.factor.symbolic.tree.division.branches[k], &s.hands[worker]
	x := reserve(&hand.work, len(s.work))
	copy(x[b.firstLeaf:b.endLeaf], s.work[b.firstLeaf:])
	copy(x[b.first:b.end], s.work[b.first:])
	for _, row := range b.outside {
		x[row] = 0
	}
	hand.forwardStretch(b.stretch, x)
	copy(s.work[b.first:b.end], x[b.first:])
	for i, row := range b.outside {
		s.outside[b.offset+i] = x[row]
	}
}

func (s *Solver) forwardStretch(r stretch, x []float64) {
	symbolic := s.factor.symbolic
	symbolic.columns.forward(s.factor.lower, x, int(r.firstLeaf), int(r.endLeaf))
	for i := r.firstFront; i < r.endFront; i++ {
		s.forwardFront(&symbolic.tree.fronts[i], x)
	}
}

func (s *Solver) backwardStretch(r stretch, x []float64) {
	symbolic := s.factor.symbolic
	for i := r.endFront - 1; i >= r.firstFront; i-- {
		s.backwardFront(&symbolic.tree.fronts[i], x)
	}
	symbolic.columns.backward(s.factor.lower, x, int(r.firstLeaf), int(r.endLeaf))
}
