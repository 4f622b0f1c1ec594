package predict

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/laplace"
	"github.com/latentgo/latent/likelihood"
)

// refine mends the densities in a model of independent groups, where a few binary rows leave a cavity that is far from normal.
// Along the group's own value, with the coefficients held still, a row's density given the others is one integral. It is taken with
// the other rows' true likelihoods and with their sites, and the ratio is the correction.
func (c *cavities) refine(ctx context.Context, a laplace.Approximation) error {
	const reach, step = 7, 0.2
	l, d, n := c.system.Likelihood, a.Design, len(c.center)
	if l.Quadratic || !laplace.HasGroups(c.system) {
		return nil
	}
	precision, width := c.wideGroups(a)
	if width == nil {
		return nil
	}
	rows, groups := func() []float64 { return make([]float64, n) }, len(width)
	atCenter, eta, own, site, term := rows(), rows(), rows(), rows(), rows()
	without, bySites, bySitesWithout := rows(), rows(), rows()
	whole, joint := make([]float64, groups), make([]float64, groups)
	// each calls f for the rows that are in a group.
	each := func(f func(i, group int, weight float64)) {
		for i := range n {
			if e := d.Start[i]; e < d.Start[i+1] {
				f(i, int(d.Node[e]), d.Value[e])
			}
		}
	}
	add := func(sums []float64, logTerm func(i, group int) float64) {
		each(func(i, group int, _ float64) { term[i] = logTerm(i, group) })
		kernel.Exp(term, term)
		floats.Add(sums, term)
	}
	c.evaluator.Eval(0, c.center, likelihood.Batch{LogProb: atCenter})
	copy(eta, c.center)
	for z := -float64(reach); z < reach+step/2 && ctx.Err() == nil; z += step {
		normal := func(group int) float64 { return -precision[group] * width[group] * width[group] * z * z / 2 }
		each(func(i, group int, weight float64) {
			shift := weight * width[group] * z
			eta[i], site[i] = c.center[i]+shift, shift*(c.slope[i]-c.curvature[i]*shift/2)
		})
		c.evaluator.Eval(0, eta, likelihood.Batch{LogProb: own})
		floats.Sub(own, atCenter)
		for group := range joint {
			joint[group] = normal(group)
		}
		each(func(i, group int, _ float64) { joint[group] += own[i] - site[i] })
		add(without, func(i, group int) float64 { return joint[group] - own[i] })
		add(bySites, func(i, group int) float64 { return normal(group) - site[i] + own[i] })
		add(bySitesWithout, func(i, group int) float64 { return normal(group) - site[i] })
		kernel.Exp(joint, joint)
		floats.Add(whole, joint)
	}
	each(func(i, group int, _ float64) {
		if correction := math.Log(whole[group] / without[i] * bySitesWithout[i] / bySites[i]); math.Abs(correction) < math.Inf(1) {
			c.logDensity[i] += correction
		}
	})
	return ctx.Err()
}

// wideGroups returns each group's precision, and the deviation of its widest cavity. That is zero for a group that needs no
// correction or that one grid cannot resolve, and nil if all are such.
func (c *cavities) wideGroups(a laplace.Approximation) (precision, width []float64) {
	const narrow, mostRatio = 0.7, 3
	h := a.Precision()
	d, groups := a.Design, c.system.Nodes-a.Design.Width
	precision, width = make([]float64, groups), make([]float64, groups)
	largest, heaviest := make([]float64, groups), make([]float64, groups)
	for i, curvature := range c.curvature {
		if e := d.Start[i]; e < d.Start[i+1] {
			group, square := d.Node[e], d.Value[e]*d.Value[e]
			largest[group], heaviest[group] = max(largest[group], curvature*square), max(heaviest[group], square)
		}
	}
	found, least := false, narrow*c.system.Likelihood.Unit
	for group := range width {
		precision[group] = h[c.system.Shape.Pattern.ColumnStart[group]]
		if left := precision[group] - largest[group]; heaviest[group] > least*least*precision[group] && left*mostRatio*mostRatio > precision[group] {
			width[group], found = 1/math.Sqrt(left), true
		}
	}
	if !found {
		return nil, nil
	}
	return precision, width
}
