package cholesky

import (
	"cmp"
	"context"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/ordering"
)

// Options tune the analysis and the factors made from it. The zero value is a good default.
type Options struct {
	// Threads limits the goroutines that work at once; 0 means GOMAXPROCS. No result depends on it.
	Threads int
	// Factorizations is how many matrices of the pattern are expected; 0 means a hundred. For a few, the analysis
	// is quicker and the factor may be larger.
	Factorizations int
}

// Symbolic is the analysis of a pattern: the order of elimination and the shape of the factor.
// It is immutable, and any number of factors and goroutines may share it.
type Symbolic struct {
	pattern     Pattern
	threads     int
	nonzeros    int64
	operations  float64
	order, rank []int32 // column j of L is row order[j] of A, and rank is the inverse

	// The first columns of L are sparse, and the rest are dense fronts. With no fronts, simplicial
	// plans the arithmetic. With fronts, each sparse column is a leaf of one.
	columns    columns
	simplicial simplicial
	tree       tree
}

// AnalyzePattern orders and analyses a pattern, in memory of the order of the pattern's own.
// The result refers to the slices of p, which must not change afterwards.
func AnalyzePattern(ctx context.Context, p Pattern, o Options) (*Symbolic, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	e, err := p.eliminate(ctx, o)
	if err != nil {
		return nil, err
	}
	s := &Symbolic{pattern: p, threads: o.Threads, order: e.Order, rank: e.Rank}
	s.nonzeros, s.operations = e.Work()
	border := chooseBorder(s.Size(), e.Dense)
	if groups := chooseGroups(e, border); groups == nil {
		err = s.planSimplicial(ctx, e, border)
	} else {
		err = s.planFronts(ctx, e, groups)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (p Pattern) eliminate(ctx context.Context, o Options) (ordering.Elimination, error) {
	if n := int64(p.size()); int64(len(p.Row)) == n*(n+1)/2 {
		return ordering.Complete(p.size()), nil
	}
	if err := ctx.Err(); err != nil {
		return ordering.Elimination{}, err
	}
	return ordering.Choose(ctx, ordering.FromLower(p.ColumnStart, p.Row), o.Threads, cmp.Or(max(o.Factorizations, 0), 100))
}

// Size returns the number of rows of the matrix.
func (s *Symbolic) Size() int { return len(s.order) }

// Nonzeros returns the number of entries of L, without the zeros that pad its dense blocks.
func (s *Symbolic) Nonzeros() int64 { return s.nonzeros }

// Operations returns the floating-point operations of one factorisation, the sum of the squared
// column counts of L. A selected inverse takes twice as many.
func (s *Symbolic) Operations() float64 { return s.operations }

func (s *Symbolic) sparseValues() int {
	return s.Size() + len(s.columns.row) + s.simplicial.border*s.inner()
}

// Bytes returns the memory of one Factor that solves and takes selected inverses, on the threads
// of the Options.
func (s *Symbolic) Bytes() int64 { return s.BytesOn(s.threads) }

// BytesOn is Bytes for a Factor with that many threads; 0 means GOMAXPROCS.
func (s *Symbolic) BytesOn(threads int) int64 {
	sparse := int64(s.sparseValues())
	values := sparse + int64(s.Size())
	if len(s.tree.fronts) == 0 {
		return 8 * (values + sparse + int64(s.simplicial.border*s.inner()))
	}
	plan := newSchedule(&s.tree, threads)
	for _, size := range s.tree.segments {
		values += int64(size)
	}
	values += int64(plan.layOut(&s.tree, squareSize).total) + 2*int64(len(s.tree.fronts))
	values += int64(min(plan.threads, len(s.tree.division.branches))) * int64(s.Size())
	scratch := min(blockWidth, s.tree.largest) * (s.tree.largest + kernel.Tile)
	for i := range s.tree.fronts {
		if parts := s.leafParts(&s.tree.fronts[i]); parts > 1 {
			scratch = max(scratch, parts*triangleSize(&s.tree.fronts[i]))
		}
	}
	return 8 * (values + int64(plan.workers*scratch))
}
