package gmrf

import (
	"context"
	"math"

	"github.com/latentgo/latent/cholesky"
)

// pinned is the analysis of a precision without constraints, in which one node is held at zero for each flat direction.
// With F those directions, the pseudo-determinant is the determinant of the rest times |FᵀF| over the square of |F| at the pins.
type pinned struct {
	symbolic *cholesky.Symbolic
	pins     []int
	diagonal []int // the entries of the pins
	beside   []int // the entries between a pin and another node
	shift    float64
}

func pin(ctx context.Context, s *Structure, room allowance) (*pinned, error) {
	pins, logPivots, err := pivots(s.Flat)
	if err != nil {
		return nil, err
	}
	p := &pinned{pins: pins}
	if p.symbolic, err = room.analyze(ctx, s.Pattern, 0); err != nil || len(pins) == 0 {
		return p, err
	}
	gram, err := factorizeGram(ctx, s.Flat)
	if err != nil {
		return nil, err
	}
	p.shift = gram.LogDet() - 2*logPivots
	full := mirror(s.Pattern)
	for _, j := range pins {
		p.diagonal = append(p.diagonal, s.Pattern.ColumnStart[j])
		for _, e := range full.entry[full.start[j]:full.start[j+1]] {
			p.beside = append(p.beside, int(e))
		}
	}
	return p, nil
}

// cut makes the pins independent of the other nodes, with the given value on their diagonal.
func (p *pinned) cut(values []float64, diagonal float64) {
	for _, e := range p.beside {
		values[e] = 0
	}
	for _, e := range p.diagonal {
		values[e] = diagonal
	}
}

// withOwnLogDet replaces the log-determinant of a structure without constraints by one from a factorisation.
func (s *Structure) withOwnLogDet(ctx context.Context, data Data) error {
	analysis, err := pin(ctx, s, data.allowance())
	if err != nil {
		return err
	}
	source, pattern, hypers := s.NewPrecision, s.Pattern, len(s.Hypers)
	create := func() *factorized {
		return &factorized{
			pinned: analysis, pattern: pattern, source: source(), ctx: context.Background(), factor: analysis.symbolic.NewFactor(),
			scratch: make([]float64, len(pattern.Row)), spurious: make([]float64, hypers),
		}
	}
	if s.NewPrecision = func() Precision { return create() }; !s.homogeneous {
		return nil
	}
	once := create()
	once.SetContext(ctx)
	fixed := &scaled{matrix: make([]float64, len(pattern.Row)), rank: s.rank()}
	if fixed.logDet, err = once.Fill([]float64{0}, fixed.matrix); err != nil {
		return err
	}
	s.NewPrecision = func() Precision { return fixed }
	return once.checkRank(fixed.matrix)
}

// factorized is a Precision whose values come from a source, and whose log-determinant does not.
type factorized struct {
	*pinned
	pattern           cholesky.Pattern
	source            Precision
	ctx               context.Context
	factor            *cholesky.Factor
	scratch, spurious []float64
}

func (p *factorized) SetContext(ctx context.Context) {
	p.ctx = ctx
	SetContext(ctx, p.source)
}

func (p *factorized) Fill(working, values []float64) (float64, error) {
	if _, err := p.source.Fill(working, values); err != nil {
		return 0, err
	}
	copy(p.scratch, values)
	p.cut(p.scratch, 1)
	if err := p.factor.FactorizeValues(p.ctx, p.scratch); err != nil {
		return 0, outOfReach(err)
	}
	return p.factor.LogDet() + p.shift, nil
}

// Pullback adds ½Q⁻¹ to the adjoint, and takes away the derivative of the source's own log-determinant.
func (p *factorized) Pullback(working, adjoint, gradient []float64) {
	clear(p.scratch)
	p.source.Pullback(working, p.scratch, p.spurious)
	if p.factor.SelectedInverse(p.ctx, p.scratch) != nil {
		p.scratch[0] = math.NaN() // cancelled: the caller finds that in its context
	}
	p.cut(p.scratch, 0)
	for _, e := range p.pattern.ColumnStart[:len(p.pattern.ColumnStart)-1] {
		p.scratch[e] /= 2
	}
	for e, a := range adjoint {
		p.scratch[e] += a
	}
	p.source.Pullback(working, p.scratch, gradient)
	for k, spurious := range p.spurious {
		gradient[k] -= spurious
	}
}

// checkRank finds a matrix that is singular although rounding let it be factorised:
// some node's variance is then at the limit of precision, beside its variance given the others.
func (p *factorized) checkRank(values []float64) error {
	if err := p.factor.SelectedInverse(p.ctx, p.scratch); err != nil {
		return err
	}
	p.cut(p.scratch, 0)
	inflation := 0.0
	for _, e := range p.pattern.ColumnStart[:len(p.pattern.ColumnStart)-1] {
		inflation += values[e] * p.scratch[e]
	}
	if inflation > 1e15 {
		return outOfReach(cholesky.ErrNotPositiveDefinite)
	}
	return nil
}
