package cholesky

import (
	"context"
	"fmt"
	"math"
	"sort"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/pages"
	"github.com/latentgo/latent/internal/parallel"
)

// Factor holds PAPᵀ = LLᵀ for one matrix at a time, where P is the analysis's permutation.
// It serves one goroutine; a Solver lets others solve with it.
//
// On one thread, no method allocates after its first call.
type Factor struct {
	symbolic  *Symbolic
	own, team *parallel.Team // the one that is in use may come from the context
	valid     bool

	sparse     []float64   // reciprocal, lower and the border, one after the other
	reciprocal []float64   // of every pivot, 1/Lⱼⱼ²
	lower      []float64   // the sparse columns
	storage    [][]float64 // the blocks of the fronts, in segments

	solver             Solver
	triangles          triangles
	inverse            []float64 // of a simplicial factor, laid out like sparse
	schedule           *schedule
	triangular, square layout // of the workspace in a factorisation and in an inversion
	workspace          []float64
	workers            []worker
}

// NewFactor allocates a factor, on which Factorize or FactorizeValues is to be called next.
// Bytes tells beforehand how large it will be.
func (s *Symbolic) NewFactor() *Factor {
	f := &Factor{symbolic: s, own: parallel.NewTeam(s.threads), sparse: pages.Make[float64](s.sparseValues())}
	f.reciprocal, f.lower, f.solver.factor = f.sparse[:s.Size()], f.sparse[s.Size():][:len(s.columns.row)], f
	for _, size := range s.tree.segments {
		f.storage = append(f.storage, kernel.Aligned(size))
	}
	return f
}

// SetThreads limits the goroutines that this factor runs at once; 0 means GOMAXPROCS.
// No result depends on it.
func (f *Factor) SetThreads(n int) {
	if own := parallel.NewTeam(n); own.Size() != f.own.Size() {
		f.own, f.team, f.schedule = own, own, nil
	}
}

// FactorizeValues factorises the matrix with these values, in the Pattern's order.
// After an error the Factor can take another matrix.
func (f *Factor) FactorizeValues(ctx context.Context, values []float64) error {
	f.valid = false
	ctx, f.team = f.own.Join(ctx)
	var err error
	switch entries := len(f.symbolic.pattern.Row); {
	case len(values) != entries:
		return refuse(ErrPattern, "there are %d values, and the pattern has %d entries", len(values), entries)
	case len(f.symbolic.tree.fronts) == 0:
		err = f.factorizeSimplicial(ctx, values)
	default:
		err = f.factorizeFronts(ctx, values)
	}
	if column, ok := err.(badPivot); ok {
		return f.symbolic.explain(column, values)
	}
	f.valid = err == nil
	return err
}

// usable reports whether a pivot is positive, with both itself and its reciprocal normal numbers.
func usable(reciprocal float64) bool {
	const lowest, highest = 2 << 52, 2045 << 52
	return math.Float64bits(reciprocal)-lowest < highest-lowest
}

// badPivot is the column of L at which a factorisation stopped.
type badPivot int

func (b badPivot) Error() string { return fmt.Sprintf("bad pivot %d", int(b)) }

// explain names the cause of a bad pivot. Any value that is not finite spoils a pivot sooner or
// later, so values are only looked through once that has happened.
func (s *Symbolic) explain(column badPivot, values []float64) error {
	for k, value := range values {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return refuse(ErrNotFinite, "row %d, column %d is %v", s.pattern.Row[k], sort.SearchInts(s.pattern.ColumnStart, k+1)-1, value)
		}
	}
	return refuse(ErrNotPositiveDefinite, "the pivot of row %d is not a positive number within the range of float64", s.order[column])
}

// LogDet returns log|A|, or NaN if no matrix is factorised.
func (f *Factor) LogDet() float64 {
	if !f.valid {
		return math.NaN()
	}
	return 0 - parallel.Sum(f.team, len(f.reciprocal), parallel.VectorGrain, f.reciprocal, func(x []float64, first, last int) float64 {
		return logProduct(x[first:last])
	})
}

// Solve replaces x with A⁻¹x, as Solver.Solve does.
func (f *Factor) Solve(x []float64) { f.solver.Solve(x) }

// SolveMany solves for count right-hand sides, as Solver.SolveMany does.
func (f *Factor) SolveMany(x []float64, count int) { f.solver.SolveMany(x, count) }

// Color turns white noise into a draw from N(0, A⁻¹), as Solver.Color does.
func (f *Factor) Color(z []float64) { f.solver.Color(z) }

// ColorTransposed applies the transpose of Color, as Solver.ColorTransposed does.
func (f *Factor) ColorTransposed(x []float64) { f.solver.ColorTransposed(x) }

// QuadraticForm returns aᵀA⁻¹a for a sparse a, as Solver.QuadraticForm does.
func (f *Factor) QuadraticForm(rows []int32, values []float64) float64 {
	return f.solver.QuadraticForm(rows, values)
}
