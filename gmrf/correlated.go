package gmrf

import "math"

// correlated is the precision (TTᵀ)⁻¹ of a vector. Row i of the lower triangular T is sdᵢ times a unit vector, whose
// entry j is the partial correlation zᵢⱼ times the length that the entries before it leave, Π√(1-zᵢₘ²).
// The working values are the log sds, and then the atanh z column by column.
type correlated struct {
	size                  int
	root, left, z         [][]float64 // T, the lengths left times sdᵢ, and the partial correlations
	inverse, precision    [][]float64 // T⁻¹ and Q
	weighted, rootAdjoint [][]float64
}

func newCorrelated(size int) *correlated {
	square := func() [][]float64 {
		rows, cells := make([][]float64, size), make([]float64, size*size)
		for i := range rows {
			rows[i] = cells[i*size : (i+1)*size]
		}
		return rows
	}
	return &correlated{size, square(), square(), square(), square(), square(), square(), square()}
}

// partialIndex returns the place among the working values of the partial correlation of i and j < i.
func partialIndex(size, i, j int) int { return size + j*(2*size-j-1)/2 + i - j - 1 }

// correlation returns the plain correlation of i and j < i.
func correlation(working []float64, size, i, j int) float64 {
	sum, left := 0.0, 1.0
	for m := range j {
		a, b := working[partialIndex(size, i, m)], working[partialIndex(size, j, m)]
		sum, left = sum+left*math.Tanh(a)*math.Tanh(b), left/(math.Cosh(a)*math.Cosh(b))
	}
	return sum + left*math.Tanh(working[partialIndex(size, i, j)])
}

func (p *correlated) Fill(working, values []float64) (float64, error) {
	logDet := 0.0
	for i, row := range p.root {
		left := math.Exp(working[i])
		for j := range i {
			w := working[partialIndex(p.size, i, j)]
			p.z[i][j], p.left[i][j] = math.Tanh(w), left
			row[j], left = left*p.z[i][j], left/math.Cosh(w)
		}
		row[i], p.left[i][i], p.inverse[i][i] = left, left, 1/left
		logDet -= 2 * math.Log(left)
		for j := range i {
			sum := 0.0
			for k := j; k < i; k++ {
				sum += row[k] * p.inverse[k][j]
			}
			p.inverse[i][j] = -sum / left
		}
	}
	e := 0
	for j := range p.size {
		for i := j; i < p.size; i++ {
			sum := 0.0
			for _, row := range p.inverse[i:] {
				sum += row[i] * row[j]
			}
			values[e], p.precision[i][j], p.precision[j][i] = sum, sum, sum
			e++
		}
	}
	return logDet, nil
}

// Pullback uses that the derivative of tr(AQ) in T is -2QAT⁻ᵀ, for the symmetric A that the adjoint stands for.
func (p *correlated) Pullback(_, adjoint, gradient []float64) {
	for i := range p.size {
		clear(p.weighted[i])
	}
	e := 0
	for j := range p.size {
		for i := j; i < p.size; i++ {
			for k, row := range p.inverse {
				p.weighted[i][k] += adjoint[e] * row[j]
				p.weighted[j][k] += adjoint[e] * row[i]
			}
			e++
		}
	}
	for i, row := range p.rootAdjoint {
		for j := range i + 1 {
			row[j] = 0
			for k, q := range p.precision[i] {
				row[j] -= q * p.weighted[k][j]
			}
		}
		later := row[i]*p.root[i][i] - 1 // the derivative in the logarithm of the length left
		for j := i - 1; j >= 0; j-- {
			shrunk := p.left[i][j+1] * p.left[i][j+1] / p.left[i][j]
			gradient[partialIndex(p.size, i, j)] = row[j]*shrunk - p.z[i][j]*later
			later += row[j] * p.root[i][j]
		}
		gradient[i] = later
	}
}
