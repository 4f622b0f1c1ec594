// Package system stacks the terms of a model into one design A, one prior precision Q and one set of
// constraints, and does the symbolic work on H = Q + AᵀWA once.
package system

import (
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/likelihood"
)

// System is a model ready for arithmetic. It is never changed, so any number of goroutines may share it.
//
// Its nodes are those of the terms in their order, and then the coefficients. Its values, the quantities
// that are reported, are those of the blocks in their order.
type System struct {
	Blocks     []Block
	Likelihood *likelihood.Likelihood
	Offset     []float64 // nil for none

	Nodes      int
	NodeStart  []int     // of each block
	ValueStart []int     // of each block, and the total
	Mean       []float64 // the prior mean; nil for zero
	HasFlat    bool      // some direction has no prior precision

	Hypers *Hypers
	Design *Design
	Shape  *Shape

	prior       priorLayout
	reports     []*report // of each block; nil where the values are the nodes
	multipliers []multiplier
}

// Options bound the work of New.
type Options struct {
	Threads     int
	MemoryLimit int64 // in bytes; zero is none
}

// New stacks the blocks. It refuses a model whose flat directions the data do not determine.
func New(ctx context.Context, lik *likelihood.Likelihood, offset []float64, blocks []Block, options Options) (*System, error) {
	s := &System{Blocks: blocks, Likelihood: lik, Offset: offset}
	s.number()
	if s.Nodes == 0 {
		return nil, fault.Input("the model has no coefficient and no term")
	}
	var err error
	if s.Hypers, err = newHypers(blocks, lik.Hypers); err != nil {
		return nil, err
	}
	if err := s.checkSize(options.MemoryLimit); err != nil {
		return nil, err
	}
	team := parallel.TeamOf(ctx)
	threads := parallel.Worth(options.Threads, s.Rows()+s.Nodes)
	var reports []*report
	err = parallel.Do(ctx, threads, func() error {
		s.stackDesign(team)
		s.arrange(team)
		return nil
	}, func() error {
		s.stackPrior()
		reports = s.stackReports()
		return nil
	})
	if err != nil {
		return nil, err
	}
	designs := []*Design{s.Design.arranged()}
	for _, r := range reports {
		designs = append(designs, r.design)
	}
	pattern, err := unite(ctx, s.prior.pattern, s.prior.place, designs)
	if err != nil {
		return nil, err
	}
	s.Design.columnStart = pattern.ColumnStart
	err = parallel.Do(ctx, threads, func() (err error) {
		s.Shape, err = NewShape(ctx, pattern, blocks, s.NodeStart, options.Threads)
		return err
	}, func() error {
		s.Design.arranged().planGram()
		s.linkReports()
		if threads != 1 {
			s.warmPriors(ctx)
		}
		return s.checkProper(ctx)
	})
	if err != nil {
		return nil, err
	}
	return s, CheckMemory(s.ThreadedBytes(1), options.MemoryLimit)
}

// Rows returns the number of rows of the data.
func (s *System) Rows() int { return len(s.Likelihood.Observed) }

// Values returns the number of reported values.
func (s *System) Values() int { return s.ValueStart[len(s.Blocks)] }

// Size returns the number of the block's nodes.
func (b *Block) Size() int { return max(len(b.Pattern.ColumnStart)-1, 0) }

// nodeOrder lists the blocks in the order of their nodes.
func (s *System) nodeOrder() []int {
	var terms, coefficients []int
	for b := range s.Blocks {
		if s.Blocks[b].Coefficients {
			coefficients = append(coefficients, b)
		} else {
			terms = append(terms, b)
		}
	}
	return slices.Concat(terms, coefficients)
}

func (s *System) number() {
	s.NodeStart = make([]int, len(s.Blocks))
	for _, b := range s.nodeOrder() {
		s.NodeStart[b] = s.Nodes
		s.Nodes += s.Blocks[b].Size()
	}
	s.ValueStart = make([]int, len(s.Blocks)+1)
	for b := range s.Blocks {
		block := &s.Blocks[b]
		count := block.Size()
		if block.Values != nil {
			count, _ = block.Values.Dims()
		}
		s.ValueStart[b+1] = s.ValueStart[b] + count
		s.HasFlat = s.HasFlat || rowCount(block.Flat) > 0
	}
}

// checkSize refuses a model whose patterns alone would not fit, before they are allocated.
func (s *System) checkSize(limit int64) error {
	var pairs, entries float64
	dense := s.denseBlock()
	for i := range s.Rows() {
		width := 0.0
		for b := range s.Blocks {
			if start := s.Blocks[b].Design.RawMatrix().Indptr; b != dense {
				width += float64(start[i+1] - start[i])
			}
		}
		pairs += width * (width + 1) / 2
	}
	for b := range s.Blocks {
		entries += float64(len(s.Blocks[b].Pattern.Row))
	}
	if dense >= 0 {
		entries += float64(s.Blocks[dense].Size()) * float64(s.Nodes)
	}
	if pairs+entries > math.MaxInt32 {
		return &fault.LimitError{What: "products of latent values", Need: pairs + entries, Limit: math.MaxInt32,
			Mend: "use fewer rows, terms or coefficients"}
	}
	return CheckMemory(int64(4*pairs+36*entries)+int64(s.Rows())*bytesPerRow+int64(s.Nodes)*bytesPerNode, limit)
}

// The vectors of one evaluator.
const (
	bytesPerRow  = 14 * 8
	bytesPerNode = 12 * 8
)

// Bytes estimates the memory of the system with that many evaluators at work, each on one thread. Results may depend on it.
func (s *System) Bytes(evaluators int) int64 {
	entries, d := int64(len(s.Shape.Pattern.Row)), s.Design
	design := 12*int64(len(d.Node)) + 8*int64(len(d.dense))
	if d.sorted != nil {
		design = 2*design + 12*int64(d.Rows)
	}
	standIns := len(d.arranged().plan.standsIn)
	shared := 4*(entries+int64(standIns)) + 8*int64(len(d.arranged().pair)) + design + 4*int64(len(d.Node)) + 8*int64(len(s.prior.place))
	each := s.Shape.Symbolic.BytesOn(1) + 24*entries + 16*int64(len(s.prior.place)+standIns) + 8*int64(len(d.Node)) +
		int64(s.Rows())*bytesPerRow + int64(s.Nodes)*(bytesPerNode+8*int64(len(s.Shape.updates)))
	return shared + int64(evaluators)*each
}

// ThreadedBytes is Bytes for evaluators that may each use all threads. No result may depend on it.
func (s *System) ThreadedBytes(evaluators int) int64 {
	return s.Bytes(evaluators) + int64(evaluators)*(s.Shape.Symbolic.Bytes()-s.Shape.Symbolic.BytesOn(1))
}

// CheckMemory refuses a need of more bytes than the limit, unless that is zero.
func CheckMemory(need, limit int64) error {
	if limit > 0 && need > limit {
		return fault.OverMemory(float64(need), limit, "make the model smaller")
	}
	return nil
}
