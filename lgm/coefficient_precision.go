package lgm

import (
	"math"
	"slices"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/system"
)

// setCoefficientPrior gives the block its prior, and returns that of each coefficient.
func setCoefficientPrior(block *system.Block, columns []fixedColumn, groups []interceptGroup, data *responses) ([]normalForm, error) {
	forms, err := coefficientForms(columns, groups, data)
	if err != nil {
		return nil, err
	}
	n := len(forms)
	weights, means := make([]float64, n), make([]float64, n)
	onCoefficients, logDet := csr.NewBuilder(n, n, n), 0.0
	var flat []int
	for j, f := range forms {
		if weights[j], means[j] = 1/f.sd, f.mean; weights[j] == 0 {
			flat = append(flat, j)
		} else {
			logDet -= 2 * math.Log(f.sd)
		}
		for k, other := range f.others {
			onCoefficients.Add(k, other)
		}
		onCoefficients.Add(j, 1)
		onCoefficients.EndRow()
	}
	// The forms are unit triangular in some order, so they change no determinant.
	onNodes := csr.Mul(onCoefficients.Matrix(), block.Values)
	if slices.ContainsFunc(means, func(mean float64) bool { return mean != 0 }) {
		block.Mean = solveForms(onNodes, means)
	}
	if len(flat) == n {
		block.Flat = csr.Identity(n)
	} else if len(flat) > 0 {
		var logVolume float64
		block.Flat, logVolume = flatDirections(onNodes, flat)
		logDet += logVolume
	}
	root := csr.ScaleRows(weights, onNodes)
	precision := constantPrecision{logDet: logDet}
	block.Pattern, precision.values = lowerTriangle(csr.MulUpper(csr.Transpose(root), root))
	block.NewPrecision = func() gmrf.Precision { return precision }
	return forms, nil
}

// solveForms returns the nodes at which the forms take the given values. Substitution ends after as many sweeps as the
// longest chain of forms that refer to each other.
func solveForms(forms *sparse.CSR, values []float64) []float64 {
	nodes := slices.Clone(values)
	for range values {
		changed := false
		for j := range slices.Backward(values) {
			columns, weights := csr.Row(forms, j)
			node := values[j]
			for l, k := range columns {
				if k != j {
					node -= weights[l] * nodes[k]
				}
			}
			changed, nodes[j] = changed || node != nodes[j], node
		}
		if !changed {
			break
		}
	}
	return nodes
}

// flatDirections returns the directions F that move only one flat form each, and log|FFᵀ|,
// which is what they add to the pseudo-determinant.
func flatDirections(forms *sparse.CSR, flat []int) (*sparse.CSR, float64) {
	n := csr.Rows(forms)
	rows := make([][]float64, len(flat))
	for k, j := range flat {
		unit := make([]float64, n)
		unit[j] = 1
		rows[k] = solveForms(forms, unit)
		for _, other := range flat { // flat as well, so it may be left out
			if other != j {
				rows[k][other] = 0
			}
		}
	}
	// Then F = [I A] in some order, and |FFᵀ| = |I + AᵀA| is a product over the singular values of A.
	var beside []float64
	for j := range n {
		if !slices.Contains(flat, j) && slices.ContainsFunc(rows, func(row []float64) bool { return row[j] != 0 }) {
			for _, row := range rows {
				beside = append(beside, row[j])
			}
		}
	}
	logVolume := 0.0
	if svd := new(mat.SVD); len(beside) > 0 && svd.Factorize(mat.NewDense(len(beside)/len(flat), len(flat), beside), mat.SVDNone) {
		for _, singular := range svd.Values(nil) {
			logVolume += math.Log1p(singular * singular)
		}
	}
	return csr.FromRows(rows, n), logVolume
}

// lowerTriangle returns the pattern and values of a symmetric matrix, given its upper triangle.
func lowerTriangle(upper *sparse.CSR) (p cholesky.Pattern, values []float64) {
	p.ColumnStart = []int{0}
	for j := range csr.Rows(upper) {
		rows, entries := csr.Row(upper, j)
		if len(rows) == 0 || rows[0] != j {
			p.Row, values = append(p.Row, int32(j)), append(values, 0)
		}
		for _, i := range rows {
			p.Row = append(p.Row, int32(i))
		}
		p.ColumnStart, values = append(p.ColumnStart, len(p.Row)), append(values, entries...)
	}
	return p, values
}

type constantPrecision struct {
	values []float64
	logDet float64
}

func (p constantPrecision) Fill(_, values []float64) (float64, error) {
	copy(values, p.values)
	return p.logDet, nil
}

func (constantPrecision) Pullback(_, _, _ []float64) {}
