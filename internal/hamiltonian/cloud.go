package hamiltonian

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
)

const powerSteps = 2 // more were found to gain nothing

func centre(vectors [][]float64) {
	mean := make([]float64, len(vectors[0]))
	for _, v := range vectors {
		kernel.Axpy(1/float64(len(vectors)), v, mean)
	}
	for _, v := range vectors {
		floats.Sub(v, mean)
	}
}

// cloud is draws and their gradients, whitened and centred.
type cloud struct{ draws, grads [][]float64 }

// subspace returns an orthonormal basis near the leading eigenvectors of Cov(x) - Cov(∇), by subspace
// iteration. Along an axis of variance λ that is λ - 1/λ, and where the target is standard normal the
// sampling noise of the two terms cancels.
func (c cloud) subspace(rank int) [][]float64 {
	dim := len(c.draws[0])
	basis := make([][]float64, rank)
	for k := range basis {
		i := k * len(c.draws) / rank
		basis[k] = floats.AddTo(make([]float64, dim), c.draws[i], c.grads[i])
	}
	image := make([]float64, dim)
	for range powerSteps {
		for k, v := range basis {
			clear(image)
			for i, x := range c.draws {
				kernel.Axpy(kernel.Dot(x, v), x, image)
				kernel.Axpy(-kernel.Dot(c.grads[i], v), c.grads[i], image)
			}
			basis[k], image = image, v
		}
		basis = orthonormalise(basis)
	}
	return basis
}

// orthonormalise is Gram-Schmidt done twice, in place. It drops vectors that add nothing.
func orthonormalise(vectors [][]float64) [][]float64 {
	basis := vectors[:0]
	for _, v := range vectors {
		before := floats.Norm(v, 2)
		for range 2 {
			for _, u := range basis {
				kernel.Axpy(-kernel.Dot(u, v), u, v)
			}
		}
		if after := floats.Norm(v, 2); after > 1e-10*before && special.Finite(1/after) {
			floats.Scale(1/after, v)
			basis = append(basis, v)
		}
	}
	return basis
}

// axes turns the basis to the principal axes of the best metric within its span.
func (c cloud) axes(ctx context.Context, basis [][]float64) [][]float64 {
	if len(basis) == 0 {
		return nil
	}
	best, ok := solveRiccati(ctx, scatter(c.grads, basis), scatter(c.draws, basis))
	var eigen mat.EigenSym
	if !ok || !special.Finite(mat.Sum(best)) || !eigen.Factorize(best, true) {
		return nil
	}
	rotation, axes := eigen.RawQ(), make([][]float64, len(basis))
	for k := range axes {
		axes[k] = make([]float64, len(basis[0]))
		for j, u := range basis {
			kernel.Axpy(rotation.At(j, k), u, axes[k])
		}
	}
	return axes
}

// scatter returns the sums of products of the vectors' coordinates in the basis.
func scatter(vectors, basis [][]float64) *mat.SymDense {
	sums, coordinates := newMoments(len(basis), true), make([]float64, len(basis))
	for _, v := range vectors {
		for k, u := range basis {
			coordinates[k] = kernel.Dot(u, v)
		}
		sums.add(coordinates)
	}
	return sums.products
}

// scale returns the best scale along the direction u.
func (c cloud) scale(u []float64) float64 {
	var draws, grads float64
	for i := range c.draws {
		x, g := kernel.Dot(u, c.draws[i]), kernel.Dot(u, c.grads[i])
		draws += x * x
		grads += g * g
	}
	return math.Sqrt(math.Sqrt(draws / grads))
}
