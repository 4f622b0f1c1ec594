// Package system stacks the terms of a model into one design A, one prior precision Q and one set of
// constraints, and does the symbolic work on H = Q + AᵀWA once.
package system

import (
	"context"
	"slices"

	"github.com/latentgo/latent/cholesky"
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
	if err := s.analyze(ctx, pattern, threads, options); err != nil {
		return nil, err
	}
	return s, CheckMemory(s.ThreadedBytes(1), options.MemoryLimit)
}

// analyze orders the pattern of H, which keeps few threads busy, and does meanwhile what needs no order.
func (s *System) analyze(ctx context.Context, pattern cholesky.Pattern, threads int, options Options) error {
	warming, stop := context.WithCancel(ctx)
	defer stop()
	return parallel.Do(ctx, threads, func() (err error) {
		if s.Shape, err = NewShape(ctx, pattern, s.Blocks, s.NodeStart, options.Threads); err == nil {
			err = CheckMemory(s.Shape.Symbolic.BytesOn(1), options.MemoryLimit)
		}
		if err != nil {
			stop()
		}
		return err
	}, func() error {
		s.Design.arranged().planGram()
		s.linkReports()
		if threads != 1 {
			s.warmPriors(warming)
		}
		return s.checkProper(ctx)
	})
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
