// Package predict answers questions about rows, old or new, from a finished fit.
//
// A Field is the posterior of the latent nodes in a form that needs none of the data. A Query puts rows to it: their
// marginals come from moments where the Field is a mixture of Gaussians, and all joint questions from draws.
package predict

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/system"
)

// Field is the posterior of the nodes and the hyperparameters: a mixture of Components, or else Draws.
// It is safe for concurrent use.
type Field struct {
	Nodes int

	// Components start with the most central one.
	Components []*Component
	Shape      *system.Shape
	Dense      int // the nodes with which every column of the pattern ends
	// Bends has a row for each direction in which the posterior is not Gaussian. It may be nil.
	Bends *sparse.CSR

	Draws *Draws

	central Lazy[*shaper]
}

// Component is the nodes given one point of the hyperparameters. A quantity whose covariance with bend j is cⱼ under the
// Gaussian has the further variance Σⱼ Second[j]·cⱼ², and the third cumulant Σⱼ Third[j]·cⱼ³.
type Component struct {
	Weight        float64
	Working       []float64 // of all hyperparameters
	Mean          []float64
	Precision     []float64 // H on the Shape's pattern
	Second, Third []float64

	covariance Lazy[[]float64]
	transport  Lazy[*transport]
	longer     atomic.Pointer[[]float64]
	idle       atomic.Pointer[system.Gaussian]
}

// Draws holds draws one after another.
type Draws struct {
	Center     []float64
	Deviations []float32 // of the nodes from Center
	Working    []float64
}

// Len returns the number of draws.
func (d *Draws) Len() int { return len(d.Deviations) / len(d.Center) }

// at writes those nodes of a draw to x, and returns its hyperparameters.
func (d *Draws) at(i int, nodes []int, x []float64) (working []float64) {
	deviations := d.Deviations[i*len(x):][:len(x)]
	for _, j := range nodes {
		x[j] = d.Center[j] + float64(deviations[j])
	}
	width := len(d.Working) / d.Len()
	return d.Working[i*width:][:width]
}

// keptFactorBytes is the memory up to which the factors of all components are kept between calls.
const keptFactorBytes = 256 << 20

// withGaussian lends a component's Gaussian to one goroutine.
func (f *Field) withGaussian(ctx context.Context, c *Component, use func(*system.Gaussian) error) error {
	g := c.idle.Swap(nil)
	if g == nil {
		g = f.Shape.NewGaussian()
		if err := g.Factorize(ctx, slices.Clone(c.Precision)); err != nil {
			return err
		}
	}
	err := use(g)
	if err == nil && int64(len(f.Components))*f.Shape.Symbolic.Bytes() <= keptFactorBytes {
		c.idle.Store(g)
	}
	return err
}

// covariance returns a component's Σ on the pattern.
func (f *Field) covariance(ctx context.Context, c *Component) ([]float64, error) {
	return c.covariance.Get(ctx, func() ([]float64, error) {
		covariance := make([]float64, len(c.Precision))
		return covariance, f.withGaussian(ctx, c, func(g *system.Gaussian) error { return g.Covariance(ctx, covariance) })
	})
}

// withCovariance lends a component's Σ on the pattern, followed by what the columns ask for.
func (f *Field) withCovariance(ctx context.Context, c *Component, columns system.Columns, use func([]float64)) error {
	covariance, err := f.covariance(ctx, c)
	if err != nil {
		return err
	}
	if columns == nil {
		use(covariance)
		return nil
	}
	// A copy with room past its end is kept, so that one row does not pay for copying.
	room := c.longer.Swap(nil)
	if room == nil {
		own := slices.Clone(covariance)
		room = &own
	}
	return f.withGaussian(ctx, c, func(g *system.Gaussian) (err error) {
		if *room, err = g.Complete(ctx, (*room)[:len(covariance)], columns); err == nil {
			use(*room)
			c.longer.Store(room)
		}
		return err
	})
}
