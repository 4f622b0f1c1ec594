package predict

import (
	"context"
	"math"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/marginal"
)

// plan is some rows as sums of fitted nodes, ready for their variances.
type plan struct {
	sums    *sparse.CSR
	design  *system.Design
	columns system.Columns
}

func (q *Query) newPlan(designs []*sparse.CSR, rows int) *plan {
	p, places := &plan{sums: q.join(designs, rows)}, q.Field.Shape.NewPlaces(q.Field.Dense)
	if p.design = places.NewDesign(p.sums); places.Missing() > 0 {
		p.columns = places.Columns()
	}
	return p
}

// moments holds the Gaussian moments of some rows' predictors, under each component.
type moments struct {
	span
	mean, variance [][]float64
	novel          [][]float64 // the variance that comes from new nodes; nil where there is none
	central        *sparse.CSR // the rows as sums of nodes under the first component
	shaper         *shaper
}

func (q *Query) moments(ctx context.Context, rows span) (*moments, error) {
	count := len(q.Field.Components)
	m := &moments{span: rows, mean: make([][]float64, count), variance: make([][]float64, count), novel: make([][]float64, count)}
	plain := make([]*sparse.CSR, len(q.Parts))
	for k := range plain {
		plain[k] = rows.of(q.Parts[k].Design)
	}
	var (
		shared Lazy[*plan]
		err    error
	)
	if m.shaper, err = q.Field.centralShaper(ctx); err != nil {
		return nil, err
	}
	threads := q.Threads
	if rows.len() < 64 && q.Field.Components[count-1].covariance.value.Load() != nil {
		threads = 1 // the work would not repay waking another
	}
	return m, parallel.For(ctx, threads, count, func(_, k int) error {
		c := q.Field.Components[k]
		designs, novel, err := q.designsAt(ctx, rows, c.Working, plain)
		if err != nil {
			return err
		}
		var p *plan
		if m.novel[k] = novel; designs != nil {
			p = q.newPlan(designs, rows.len())
		} else if p, err = shared.Get(ctx, func() (*plan, error) { return q.newPlan(plain, rows.len()), nil }); err != nil {
			return err
		}
		if k == 0 {
			m.central = p.sums
		}
		m.mean[k], m.variance[k], err = q.gaussianMoments(ctx, rows, c, p)
		return err
	})
}

// designsAt returns each part's rows as sums of its fitted nodes, or nil if those are the plain ones, and the variance that new
// nodes have besides.
func (q *Query) designsAt(ctx context.Context, rows span, working []float64, plain []*sparse.CSR) (designs []*sparse.CSR, novel []float64, _ error) {
	for k := range q.Parts {
		p, design := &q.Parts[k], plain[k]
		scales := p.scales(rows, working)
		if p.reaches(rows) {
			given, err := p.Beyond.Given(ctx, working[p.FirstHyper:][:p.Hypers])
			if err != nil {
				return nil, nil, err
			}
			beyond := rows.of(p.Beyond.Design)
			if given.Coupling.NNZ() > 0 {
				regression, err := given.Regression(ctx)
				if err != nil {
					return nil, nil, err
				}
				design = csr.Mul(csr.Beside(design, beyond), csr.Stack(csr.Identity(csr.Width(design)), regression))
			}
			if scales != nil {
				beyond = csr.ScaleRows(scales, beyond)
			}
			variances, err := given.Variances(ctx, beyond)
			if err != nil {
				return nil, nil, err
			}
			if novel != nil {
				floats.Add(variances, novel)
			}
			novel = variances
		}
		if scales != nil {
			design = csr.ScaleRows(scales, design)
		}
		if design != plain[k] {
			if designs == nil {
				designs = append(designs, plain...)
			}
			designs[k] = design
		}
	}
	return designs, novel, nil
}

func (q *Query) gaussianMoments(ctx context.Context, rows span, c *Component, p *plan) (mean, variance []float64, _ error) {
	n := rows.len()
	room := make([]float64, 2*n+min(n, system.Chunk))
	mean, variance = room[:n], room[n:2*n]
	err := q.Field.withCovariance(ctx, c, p.columns, func(covariance []float64) {
		for first := 0; first < n; first += system.Chunk {
			last := min(first+system.Chunk, n)
			p.design.Apply(first, c.Mean, mean[first:last])
			p.design.Variance(first, covariance, variance[first:last], room[2*n:])
		}
	})
	if q.Offset != nil {
		floats.Add(mean, q.Offset[rows.first:rows.last])
	}
	return mean, variance, err
}

// mixture sets the means, deviations and skewnesses of a row's components. All take the shape of the central one.
func (m *moments) mixture(row int, components []marginal.Component, room []float64) {
	i, stretch, skewness := row-m.first, 1.0, 0.0
	if m.shaper != nil {
		nodes, weights := csr.Row(m.central, i)
		gain, own := m.shaper.shape(nodes, weights, m.variance[0][i], room)
		stretch, skewness = 1+special.Clamp(gain, mostGain)/2, special.Clamp(own, 2)
		if m.novel[0] != nil && skewness != 0 {
			share := m.variance[0][i] / (m.variance[0][i] + m.novel[0][i])
			skewness *= share * math.Sqrt(share)
		}
	}
	for k := range components {
		variance := max(m.variance[k][i], 0) * stretch * stretch
		if m.novel[k] != nil {
			variance += m.novel[k][i]
		}
		c := &components[k]
		c.Mean, c.StdDev, c.Skewness = m.mean[k][i], math.Sqrt(variance), skewness
	}
}
