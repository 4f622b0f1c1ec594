package system

import (
	"context"
	"fmt"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/prior"
)

// multiplier is a hyperparameter that scales entries of the design.
type multiplier struct {
	hyper   int
	domain  prior.Domain
	entries []entry
}

// Prior holds what depends on the hyperparameters alone: Q(θ), and A(θ) where θ scales a shared term.
// It serves one goroutine.
type Prior struct {
	*Setting
	Design *Design
	LogDet float64 // of Q

	system     *System
	precisions []gmrf.Precision
	values     []float64
	adjoint    []float64
	centered   []float64

	// Of the context that the precisions have.
	done <-chan struct{}
	team *parallel.Team
}

// NewPrior returns a Prior, to be Set before any other use.
func (s *System) NewPrior() *Prior {
	entries := len(s.prior.place)
	p := &Prior{Setting: s.Hypers.NewSetting(), Design: s.Design, system: s, values: make([]float64, entries)}
	for b := range s.Blocks {
		p.precisions = append(p.precisions, s.Blocks[b].NewPrecision())
	}
	if s.Mean != nil {
		p.centered = make([]float64, s.Nodes)
	}
	if s.HasMultipliers() {
		own := *s.Design
		own.Value = append([]float64(nil), own.Value...)
		p.Design = &own
	}
	return p
}

// warmPriors lets the fields that factorise matrices of their own begin with that, where a search is likely to start.
// A failure will show again if it matters.
func (s *System) warmPriors(ctx context.Context) {
	p, free := s.NewPrior(), make([]float64, s.Hypers.Dim())
	for k, h := range s.Hypers.Free {
		if s.Hypers.All[h].IsFlat() {
			return
		}
		free[k] = s.Hypers.All[h].Quantile(Typical)
	}
	_ = p.Set(ctx, free)
}

// Typical is the quantile of each prior at which a search starts. The median of a symmetric prior can be a saddle.
const Typical = 0.6

// HasMultipliers reports whether the design depends on the hyperparameters.
func (s *System) HasMultipliers() bool { return len(s.multipliers) > 0 }

// parts returns block b's share of a vector over the hyperparameters and of one over the entries of Q.
func (p *Prior) parts(b int, hypers, entries []float64) (_, _ []float64) {
	s := p.system
	first, start := s.Hypers.Start[b], s.prior.pattern.ColumnStart[s.NodeStart[b]]
	return hypers[first : first+len(s.Blocks[b].Hypers)], entries[start : start+len(s.Blocks[b].Pattern.Row)]
}

// Set moves to the given free hyperparameters.
func (p *Prior) Set(ctx context.Context, free []float64) error {
	if done, team := ctx.Done(), parallel.TeamOf(ctx); done != p.done || team != p.team {
		p.done, p.team = done, team
		for _, precision := range p.precisions {
			gmrf.SetContext(ctx, precision)
		}
	}
	p.Setting.Set(free)
	p.LogDet = 0
	for b, precision := range p.precisions {
		logDet, err := precision.Fill(p.parts(b, p.Working, p.values))
		if err != nil {
			return fmt.Errorf("term %q: %w", p.system.Blocks[b].Name, err)
		}
		p.LogDet += logDet
	}
	for _, m := range p.system.multipliers {
		scale := m.domain.Natural(p.Working[m.hyper])
		for _, e := range m.entries {
			p.Design.Value[e.place] = scale * p.system.Design.Value[e.place]
		}
	}
	return nil
}

func (p *Prior) center(x []float64) []float64 {
	if p.centered == nil {
		return x
	}
	for j, mean := range p.system.Mean {
		p.centered[j] = x[j] - mean
	}
	return p.centered
}

// Score sets out to -Q(x - μ), and returns -½(x - μ)ᵀQ(x - μ).
func (p *Prior) Score(x, out []float64) float64 {
	x = p.center(x)
	start, row := p.system.prior.pattern.ColumnStart[1:len(x)+1], p.system.prior.pattern.Row
	values := p.values[:len(row)]
	clear(out)
	total, e := 0.0, 0
	for j, own := range x {
		sum := out[j] - values[e]*own
		for e++; e < start[j]; e++ {
			i, q := row[e], values[e]
			sum -= q * x[i]
			out[i] -= q * own
		}
		out[j] = sum
		total += sum * own
	}
	return total / 2
}

// Rounding estimates the rounding error of Score's result, which is large where a smooth field has a huge precision.
func (p *Prior) Rounding(x []float64) float64 {
	sum := 0.0
	for j, own := range p.center(x) {
		sum += p.values[p.system.prior.pattern.ColumnStart[j]] * own * own
	}
	return 0x1p-52 * sum
}

// Diagonal returns Q's diagonal element for a node.
func (p *Prior) Diagonal(node int) float64 { return p.values[p.system.prior.pattern.ColumnStart[node]] }

// Put sets h, which has the pattern of H, to Q.
func (p *Prior) Put(team *parallel.Team, h []float64) {
	parallel.Split(team, p.system.Nodes, parallel.VectorGrain/2, columnsOf{Prior: p, matrix: h}, columnsOf.put)
}

// columnsOf is the data of a pass over the columns of Q.
type columnsOf struct {
	*Prior
	matrix, x, shift []float64
}

func (c columnsOf) put(first, last int) {
	layout, h, inH := &c.system.prior, c.matrix, c.system.Shape.Pattern.ColumnStart
	from, to := layout.pattern.ColumnStart[first], layout.pattern.ColumnStart[last]
	clear(h[inH[first]:inH[last]])
	values := c.values[from:to]
	for e, place := range layout.place[from:to] {
		h[place] = values[e]
	}
}

func (c columnsOf) setAdjoint(first, last int) {
	layout, x, shift, covariance := &c.system.prior, c.x, c.shift, c.matrix
	start, row := layout.pattern.ColumnStart[first+1:last+1], layout.pattern.Row
	place, adjoint := layout.place[:len(row)], c.adjoint[:len(row)]
	e, ownShift := layout.pattern.ColumnStart[first], shift[first:last]
	for j, own := range x[first:last] {
		moved := own + ownShift[j]
		adjoint[e] = -(own*(moved+ownShift[j]) + covariance[place[e]]) / 2
		for e++; e < start[j]; e++ {
			i := row[e]
			adjoint[e] = -(x[i]*moved + shift[i]*own + covariance[place[e]])
		}
	}
}

// Pullback sets the fields' elements of gradient, which runs over the working values, to
//
//	½ (log|Q|)' - ½ dᵀQ'd - ½ tr(ΣQ') - shiftᵀQ'd,   d = x - μ.
func (p *Prior) Pullback(team *parallel.Team, x, shift, covariance, gradient []float64) {
	if p.adjoint == nil {
		p.adjoint = make([]float64, len(p.values))
	}
	parallel.Split(team, len(x), parallel.VectorGrain/2, columnsOf{p, covariance, p.center(x), shift}, columnsOf.setAdjoint)
	for b, precision := range p.precisions {
		if own, adjoint := p.parts(b, gradient, p.adjoint); len(own) > 0 {
			working, _ := p.parts(b, p.Working, p.values)
			precision.Pullback(working, adjoint, own)
		}
	}
}

// PullbackDesign sets the multipliers' elements of gradient, given the derivative in each entry of the sparse design.
func (p *Prior) PullbackDesign(adjoint func(row, entry int) float64, gradient []float64) {
	for _, m := range p.system.multipliers {
		slopes := p.system.Design.Value
		if m.domain == prior.Positive {
			slopes = p.Design.Value
		}
		gradient[m.hyper] = 0
		for _, e := range m.entries {
			gradient[m.hyper] += slopes[e.place] * adjoint(int(e.row), int(e.place))
		}
	}
}

// PriorEntries returns the number of entries in the lower triangle of Q.
func (s *System) PriorEntries() int { return len(s.prior.place) }
