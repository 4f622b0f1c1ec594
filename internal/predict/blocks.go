package predict

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/laplace"
	"github.com/latentgo/latent/internal/system"
)

// Limits on the nodes that the rows of one group see, and on the pairs of them over all groups.
const (
	MaxGroupNodes = 1000
	MaxGroupPairs = 20_000_000
)

// block is a group of several rows that are left out together.
type block struct {
	rows, nodes []int
	places      []int32 // in Σ, of each pair of the nodes
}

type blocks struct {
	all     []block
	columns system.Columns
	work    float64
}

func (f Fit) newBlocks(ctx context.Context, groups [][]int) (*blocks, error) {
	b, d, pairs := &blocks{}, f.System.Design, 0.0
	for _, rows := range groups {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		own := block{rows: slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return !f.System.Likelihood.Observed[i] })}
		for _, i := range own.rows {
			d.Entries(i, func(node int, _ float64) { own.nodes = append(own.nodes, node) })
		}
		slices.Sort(own.nodes)
		if own.nodes = slices.Clone(slices.Compact(own.nodes)); len(own.rows) < 2 || len(own.nodes) == 0 {
			continue
		}
		size := float64(len(own.nodes))
		if size > MaxGroupNodes {
			return nil, &fault.LimitError{What: "latent values in one group", Need: size, Limit: MaxGroupNodes, Mend: "leave out smaller groups, or refit"}
		}
		b.all, pairs, b.work = append(b.all, own), pairs+size*size, b.work+size*size*size
	}
	if pairs > MaxGroupPairs {
		return nil, &fault.LimitError{What: "pairs of latent values in the groups", Need: pairs, Limit: MaxGroupPairs, Mend: "leave out smaller groups"}
	}
	places := f.System.Shape.NewPlaces(d.Width)
	for k := range b.all {
		own := &b.all[k]
		for _, i := range own.nodes {
			for _, j := range own.nodes {
				own.places = append(own.places, places.Of(i, j))
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
	}
	b.columns = places.Columns()
	return b, nil
}

// divide turns the cavities of rows into those of their groups.
//
// A group's density is that of its sites under its cavity, times what each row's likelihood adds to its site under the row's own.
func (b *blocks) divide(ctx context.Context, c *cavities, a laplace.Approximation) error {
	if len(b.all) == 0 {
		err := c.refine(ctx, a)
		copy(c.logGroup, c.logDensity)
		return err
	}
	covariance, err := a.Gaussian.Complete(ctx, slices.Clip(a.Covariance), b.columns)
	if err != nil {
		return err
	}
	for _, own := range b.all {
		if err := ctx.Err(); err != nil {
			return err
		}
		logGroup := 0.0
		for _, i := range own.rows {
			logGroup += c.logDensity[i] + (c.variance[i]*c.slope[i]*c.slope[i]-math.Log(1-c.curvature[i]*a.Variance[i]))/2
		}
		logGroup += own.divide(c, a.Design, covariance)
		for _, i := range own.rows {
			c.logGroup[i] = logGroup
		}
	}
	return c.integrate(ctx, 2)
}

// divide sets the cavities of the block's rows, and returns the logarithm of the mean of their sites under the joint cavity.
// With S the covariance of the nodes, M = AᵀWA and g = Aᵀslope, that has the covariance V = (I - SM)⁻¹S and the mean -Vg.
func (b block) divide(c *cavities, d *system.Design, covariance []float64) float64 {
	n := len(b.nodes)
	s, g := make([]float64, n*n), make([]float64, n)
	for k, place := range b.places {
		s[k] = covariance[place]
	}
	// Standard units keep the pivots meaningful whatever those of the covariates.
	units := make([]float64, n)
	for j := range units {
		units[j] = math.Sqrt(max(s[j*n+j], 1e-300))
	}
	for k := range s {
		s[k] /= units[k/n] * units[k%n]
	}
	var (
		nodes   []int
		weights []float64
	)
	read := func(i int) {
		nodes, weights = nodes[:0], weights[:0]
		d.Entries(i, func(node int, weight float64) {
			j, _ := slices.BinarySearch(b.nodes, node)
			nodes, weights = append(nodes, j), append(weights, weight*units[j])
		})
	}
	remainder := make([]float64, n*n) // the transpose of I - SM
	for j := range n {
		remainder[j*n+j] = 1
	}
	for _, i := range b.rows {
		read(i)
		for k, j := range nodes {
			g[j] += weights[k] * c.slope[i]
			for l, other := range nodes {
				kernel.Axpy(-c.curvature[i]*weights[k]*weights[l], s[other*n:][:n], remainder[j*n:][:n])
			}
		}
	}
	var (
		factor mat.LU
		v      mat.Dense
		mean   mat.VecDense
	)
	factor.Factorize(mat.NewDense(n, n, remainder))
	logDet, sign := factor.LogDet()
	if sign <= 0 || factor.Cond() > 1/leastRemainder || factor.SolveTo(&v, true, mat.NewDense(n, n, s)) != nil {
		return math.NaN()
	}
	mean.MulVec(&v, mat.NewVecDense(n, g))
	for _, i := range b.rows {
		read(i)
		c.shift[i], c.variance[i] = 0, 0
		for k, j := range nodes {
			c.shift[i] -= weights[k] * mean.AtVec(j)
			for l, other := range nodes {
				c.variance[i] += weights[k] * weights[l] * v.At(j, other)
			}
		}
	}
	return (logDet - kernel.Dot(g, mean.RawVector().Data)) / 2
}
