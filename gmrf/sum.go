package gmrf

import (
	"context"
	"math"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
)

// Sum returns the Structure whose precision is Σⱼ cⱼ(θ) Mⱼ, for symmetric matrices Mⱼ that store both triangles.
// The Precision that coefficients returns fills the cⱼ in place of a matrix's values, and gives the
// log-determinant of the sum. The caller adds the Hypers, and whatever else the field has.
func Sum(coefficients func() Precision, matrices ...*sparse.CSC) (*Structure, error) {
	if coefficients == nil || len(matrices) == 0 {
		return nil, fault.Input("a sum needs coefficients and at least one matrix")
	}
	cleaned := make([]*sparse.CSR, len(matrices))
	for j, m := range matrices {
		var err error
		if cleaned[j], err = cleanSymmetric(m); err != nil {
			return nil, fault.Input("matrix %d of the sum: %w", j+1, err)
		}
		if csr.Rows(cleaned[j]) != csr.Rows(cleaned[0]) {
			return nil, fault.Input("matrix %d of the sum has %d rows, and the first has %d", j+1, csr.Rows(cleaned[j]), csr.Rows(cleaned[0]))
		}
	}
	return sum(coefficients, cleaned...), nil
}

func cleanSymmetric(given *sparse.CSC) (*sparse.CSR, error) {
	if given == nil {
		return nil, fault.Input("it is nil")
	}
	m, err := csr.Clean(csr.Transposed(given))
	if err != nil {
		return nil, err
	}
	if csr.Rows(m) != csr.Width(m) || csr.Rows(m) == 0 {
		return nil, fault.Input("it is %d×%d, and must be square", csr.Width(m), csr.Rows(m))
	}
	transposed := csr.Transpose(m)
	diagonal := make([]float64, csr.Rows(m))
	for i := range diagonal {
		diagonal[i] = math.Sqrt(math.Abs(m.At(i, i)))
	}
	difference := csr.NewBuilder(csr.Rows(m), csr.Rows(m), 0)
	for i := range diagonal {
		difference.AddRow(m, i, 0, 1)
		difference.AddRow(transposed, i, 0, -1)
		difference.EndRow()
	}
	difference.Matrix().DoNonZero(func(i, j int, gap float64) {
		if err == nil && math.Abs(gap) > 1e-10*max(diagonal[i]*diagonal[j], math.Abs(m.At(i, j))) {
			err = fault.Input("it is not symmetric at row %d and column %d: store both triangles", j+1, i+1)
		}
	})
	return m, err
}

// sum is Sum for matrices of which only the upper triangles need be stored.
func sum(coefficients func() Precision, matrices ...*sparse.CSR) *Structure {
	pattern := unionPattern(matrices...)
	terms := &linearMap{start: make([]int, 1, len(matrices)+1)}
	size := 0
	for _, m := range matrices {
		size += min(m.NNZ(), len(pattern.Row))
	}
	terms.entry, terms.weight = make([]int32, 0, size), make([]float64, 0, size)
	for _, m := range matrices {
		eachEntry(pattern, m, terms.add)
		terms.endInput()
	}
	return &Structure{Pattern: pattern, NewPrecision: terms.after(coefficients)}
}

// linearMap turns the values of one Precision into those of another.
// Input k adds weight[l] times itself to entry[l], for l from start[k] up to start[k+1].
type linearMap struct {
	start  []int
	entry  []int32
	weight []float64
	shift  float64 // is added to the log-determinant
}

func (m *linearMap) add(entry int, weight float64) {
	m.entry, m.weight = append(m.entry, int32(entry)), append(m.weight, weight)
}

func (m *linearMap) endInput() { m.start = append(m.start, len(m.entry)) }

func (m *linearMap) after(source func() Precision) func() Precision {
	return func() Precision { return &mapped{m, source(), make([]float64, len(m.start)-1)} }
}

type mapped struct {
	*linearMap
	source Precision
	inputs []float64 // the source's values, or their adjoints
}

func (p *mapped) SetContext(ctx context.Context) { SetContext(ctx, p.source) }

func (p *mapped) Fill(working, values []float64) (float64, error) {
	logDet, err := p.source.Fill(working, p.inputs)
	if err != nil {
		return 0, err
	}
	clear(values)
	for k, input := range p.inputs {
		weights := p.weight[p.start[k]:p.start[k+1]]
		for l, e := range p.entry[p.start[k]:p.start[k+1]] {
			values[e] += input * weights[l]
		}
	}
	return logDet + p.shift, nil
}

func (p *mapped) Pullback(working, adjoint, gradient []float64) {
	for k := range p.inputs {
		weights, total := p.weight[p.start[k]:p.start[k+1]], 0.0
		for l, e := range p.entry[p.start[k]:p.start[k+1]] {
			total += adjoint[e] * weights[l]
		}
		p.inputs[k] = total
	}
	p.source.Pullback(working, p.inputs, gradient)
}

// scaled is the precision M/sd² of a fixed matrix M. It has no state, so all goroutines share one.
type scaled struct {
	matrix []float64
	rank   int
	logDet float64 // at sd = 1
}

func (p *scaled) structure(pattern cholesky.Pattern) *Structure {
	return &Structure{Pattern: pattern, NewPrecision: func() Precision { return p }, homogeneous: true}
}

func (p *scaled) Fill(working, values []float64) (float64, error) {
	precision := math.Exp(-2 * working[0])
	for e, m := range p.matrix {
		values[e] = precision * m
	}
	return p.logDet - 2*float64(p.rank)*working[0], nil
}

func (p *scaled) Pullback(working, adjoint, gradient []float64) {
	total := 0.0
	for e, m := range p.matrix {
		total += adjoint[e] * m
	}
	gradient[0] = -float64(p.rank) - 2*math.Exp(-2*working[0])*total
}

// scaledMatrix returns the structure of M/sd², given the upper triangle of M, its rank and its log-determinant.
func scaledMatrix(m *sparse.CSR, rank int, logDet float64) *Structure {
	pattern := unionPattern(m)
	return (&scaled{valuesOn(pattern, m), rank, logDet}).structure(pattern)
}
