package gmrf

import (
	"context"
	"math"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/csr"
)

// kroneckerProduct returns the structure with the precision Q_outer ⊗ Q_inner, and nothing else but its Values.
// The inner field's hyperparameters, of which there are split, come first. If held is true, the outer field has
// a further one before its own, which stays at 0.
func kroneckerProduct(inner, outer *Structure, split int, held bool) (*Structure, error) {
	const mend = "use fewer groups or replicates, or a smaller field"
	n, m := inner.Nodes(), outer.Nodes()
	if err := checkNodes(float64(n)*float64(m), mend); err != nil {
		return nil, err
	}
	lower, between := float64(len(inner.Pattern.Row)), float64(len(outer.Pattern.Row)-m)
	size := float64(m)*lower + between*(2*lower-float64(n))
	if err := checkEntries(size, mend); err != nil {
		return nil, err
	}
	shape := &kroneckerShape{inner: inner.Pattern, outer: outer.Pattern, full: mirror(inner.Pattern), split: split, held: held}
	shape.innerRank, shape.outerRank = float64(inner.rank()), float64(outer.rank())
	s := &Structure{Pattern: shape.pattern(int(size)), NewPrecision: func() Precision {
		return &kronecker{kroneckerShape: shape, factors: [2]factor{newKroneckerFactor(inner), newKroneckerFactor(outer)}}
	}}
	if inner.Values != nil || outer.Values != nil {
		first, second := outer.values(), inner.values()
		if err := checkEntries(float64(first.NNZ())*float64(second.NNZ()), mend); err != nil {
			return nil, err
		}
		s.Values = csr.Kron(first, second)
	}
	return s, nil
}

// kroneckerShape orders a product's entries. In the column of inner node j and outer node k come first the inner
// field's lower column j, for the outer diagonal, and then its whole column j for each further entry of outer column k.
type kroneckerShape struct {
	inner, outer         cholesky.Pattern
	full                 mirrored
	innerRank, outerRank float64
	split                int
	held                 bool
}

func (s *kroneckerShape) pattern(size int) cholesky.Pattern {
	n, m := len(s.inner.ColumnStart)-1, len(s.outer.ColumnStart)-1
	p := cholesky.Pattern{ColumnStart: make([]int, 1, n*m+1), Row: make([]int32, 0, size)}
	for k := range m {
		for j := range n {
			rows := s.inner.Row[s.inner.ColumnStart[j]:s.inner.ColumnStart[j+1]]
			for _, block := range s.outer.Row[s.outer.ColumnStart[k]:s.outer.ColumnStart[k+1]] {
				for _, i := range rows {
					p.Row = append(p.Row, block*int32(n)+i)
				}
				rows = s.full.row[s.full.start[j]:s.full.start[j+1]]
			}
			p.ColumnStart = append(p.ColumnStart, len(p.Row))
		}
	}
	return p
}

type factor struct {
	Precision
	values, adjoint []float64
}

func newKroneckerFactor(s *Structure) factor {
	return factor{s.NewPrecision(), make([]float64, len(s.Pattern.Row)), make([]float64, len(s.Pattern.Row))}
}

type kronecker struct {
	*kroneckerShape
	factors                     [2]factor // inner and outer
	outerWorking, outerGradient []float64
}

func (p *kronecker) SetContext(ctx context.Context) {
	for _, f := range p.factors {
		SetContext(ctx, f.Precision)
	}
}

// outerHypers returns the outer field's working values, given the product's.
func outerHypers(dst, working []float64, split int, held bool) []float64 {
	if dst = dst[:0]; held {
		dst = append(dst, 0)
	}
	return append(dst, working[split:]...)
}

func (p *kronecker) Fill(working, values []float64) (float64, error) {
	inner, outer := p.factors[0], p.factors[1]
	p.outerWorking = outerHypers(p.outerWorking, working, p.split, p.held)
	innerLogDet, err := inner.Fill(working[:p.split], inner.values)
	if err != nil {
		return 0, err
	}
	outerLogDet, err := outer.Fill(p.outerWorking, outer.values)
	if err != nil {
		return 0, err
	}
	e := 0
	for k := range len(p.outer.ColumnStart) - 1 {
		column := outer.values[p.outer.ColumnStart[k]:p.outer.ColumnStart[k+1]]
		for j := range len(p.inner.ColumnStart) - 1 {
			for _, value := range inner.values[p.inner.ColumnStart[j]:p.inner.ColumnStart[j+1]] {
				values[e] = column[0] * value
				e++
			}
			for _, scale := range column[1:] {
				for _, entry := range p.full.entry[p.full.start[j]:p.full.start[j+1]] {
					values[e] = scale * inner.values[entry]
					e++
				}
			}
		}
	}
	return p.outerRank*innerLogDet + p.innerRank*outerLogDet, nil
}

func (p *kronecker) Pullback(working, adjoint, gradient []float64) {
	inner, outer := p.factors[0], p.factors[1]
	clear(inner.adjoint)
	clear(outer.adjoint)
	e := 0
	for k := range len(p.outer.ColumnStart) - 1 {
		first, end := p.outer.ColumnStart[k], p.outer.ColumnStart[k+1]
		for j := range len(p.inner.ColumnStart) - 1 {
			scale, total := outer.values[first], 0.0
			for entry := p.inner.ColumnStart[j]; entry < p.inner.ColumnStart[j+1]; entry++ {
				inner.adjoint[entry] += scale * adjoint[e]
				total += inner.values[entry] * adjoint[e]
				e++
			}
			outer.adjoint[first] += total
			for block := first + 1; block < end; block++ {
				scale, total = outer.values[block], 0
				for _, entry := range p.full.entry[p.full.start[j]:p.full.start[j+1]] {
					inner.adjoint[entry] += scale * adjoint[e]
					total += inner.values[entry] * adjoint[e]
					e++
				}
				outer.adjoint[block] += total
			}
		}
	}
	inner.pull(working[:p.split], gradient[:p.split], p.outerRank)
	p.outerGradient = append(p.outerGradient[:0], p.outerWorking...)
	outer.pull(p.outerWorking, p.outerGradient, p.innerRank)
	own := gradient[p.split:]
	copy(own, p.outerGradient[len(p.outerGradient)-len(own):])
}

// pull is Pullback for a factor whose log-determinant counts the given number of times.
func (f factor) pull(working, gradient []float64, times float64) {
	times = math.Max(times, 1)
	for e := range f.adjoint {
		f.adjoint[e] /= times
	}
	f.Pullback(working, f.adjoint, gradient)
	for k := range gradient {
		gradient[k] *= times
	}
}
