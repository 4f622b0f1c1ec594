package predict

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/laplace"
)

// Parameters returns joint draws of the working values of all hyperparameters, followed by the reported coefficients.
//
// From a mixture, the hyperparameters come from the integral's own sample, and the coefficients from the nearest component.
func (f Fit) Parameters(ctx context.Context, field *Field) ([][]float64, error) {
	s := f.System
	if d := field.Draws; d != nil {
		draws, x := make([][]float64, d.Len()), make([]float64, s.Nodes)
		nodes := csr.Count(s.Nodes)[s.Nodes-s.Coefficients():]
		for i := range draws {
			draws[i] = append(slices.Clone(d.at(i, nodes, x)), make([]float64, s.Coefficients())...)
			s.ReportCoefficients(x, draws[i][len(s.Hypers.All):])
		}
		return draws, ctx.Err()
	}
	const count = 2 * DefaultDraws
	components, sample, design := f.Result.Components, f.sampleHypers(count), ccd.Sample{Dim: s.Hypers.Dim()}
	for _, c := range components {
		design.X, design.Weight = append(design.X, c.Free...), append(design.Weight, c.Weight)
	}
	white, whiteDesign := whiten(sample, design)
	draws, members := make([][]float64, count), make([][]int, len(components))
	for i := range draws {
		k := nearest(whiteDesign, white.At(i))
		draws[i], members[k] = s.Hypers.Working(sample.At(i)), append(members[k], i)
	}
	if s.Coefficients() == 0 {
		return draws, ctx.Err()
	}
	return draws, f.revisit(ctx, components, func(k int, a laplace.Approximation) (func(), error) {
		root, err := f.correlationRoot(ctx, a)
		if err != nil {
			return nil, err
		}
		c, noise, z := &components[k], make([]float64, s.Coefficients()), mat.NewVecDense(s.Coefficients(), nil)
		for _, i := range members[k] {
			z.MulVec(root, mat.NewVecDense(len(noise), normals(noise, rand.New(stream(f.Seed, ofParameters, i)))))
			for j := range noise {
				draws[i] = append(draws[i], c.Mean[j]+c.StdDev[j]*skewed(z.AtVec(j), c.Skewness[j]))
			}
		}
		return nil, nil
	})
}

// correlationRoot returns a matrix R for which RRᵀ is the correlation of the reported coefficients.
func (f Fit) correlationRoot(ctx context.Context, a laplace.Approximation) (*mat.Dense, error) {
	s := f.System
	n, x := s.Coefficients(), make([]float64, s.Nodes)
	covariance := make([]float64, n*n)
	for j := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		clear(x)
		s.Value(j, func(node int, weight float64) { x[node] = weight })
		a.Gaussian.Solve(x)
		s.ReportCoefficients(x, covariance[j*n:][:n])
		covariance[j*n+j] *= 1 + 1e-12
	}
	var factor mat.Cholesky
	if !factor.Factorize(mat.NewSymDense(n, covariance)) {
		return nil, mat.ErrNotPSD
	}
	root := mat.DenseCopyOf(factor.RawU().T())
	for j := range n {
		row := mat.NewVecDense(n, root.RawRowView(j))
		row.ScaleVec(1/row.Norm(2), row)
	}
	return root, nil
}

// MeanWorking returns the posterior mean of the hyperparameters on their working scales.
func (f *Field) MeanWorking() (mean []float64) {
	add := func(weight float64, working []float64) {
		mean = append(mean, make([]float64, len(working)-len(mean))...)
		for k, value := range working {
			mean[k] += weight * value
		}
	}
	for _, c := range f.Components {
		add(c.Weight, c.Working)
	}
	if d := f.Draws; d != nil && len(d.Working) > 0 {
		for working := range slices.Chunk(d.Working, len(d.Working)/d.Len()) {
			add(1/float64(d.Len()), working)
		}
	}
	return mean
}
