package predict

import (
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/laplace"
)

// LeftOut describes each row's response under the posterior without the row's group. Rows without a response have NaN.
type LeftOut struct {
	LogDensity []float64
	// Efficiency is the effective share of the hyperparameters' posterior that is left once it is reweighted for the row.
	Efficiency []float64
	// Below and UpTo are P(Y < y) and P(Y ≤ y). They are nil unless they were asked for.
	Below, UpTo []float64
}

// LeaveOut leaves out each group of rows, or each row alone if groups is nil, without refitting.
//
// Given the hyperparameters, dividing the group's Gaussian sites out of the posterior leaves the cavity of each of its rows,
// against which the row's true likelihood is integrated. The points of the hyperparameters are then reweighted by the inverse
// of the group's density.
func (f Fit) LeaveOut(ctx context.Context, groups [][]int, withCDF bool) (*LeftOut, error) {
	blocks, err := f.newBlocks(ctx, groups)
	if err != nil {
		return nil, err
	}
	const affordable = 2e8 // operations on the blocks, for each point
	few, count := withCDF || blocks.work > affordable, 30+10*f.System.Hypers.Dim()
	if few {
		count /= 3
	}
	points, err := f.points(ctx, few, count)
	if err != nil {
		return nil, err
	}
	sums := newReweighting(f.System.Rows(), withCDF)
	err = f.revisit(ctx, points, func(k int, a laplace.Approximation) (func(), error) {
		c, err := f.newCavities(ctx, a)
		if err != nil {
			return nil, err
		}
		if withCDF {
			if err := c.integrateCDF(ctx, a.Working); err != nil {
				return nil, err
			}
		}
		if err := blocks.divide(ctx, c, a); err != nil {
			return nil, err
		}
		return func() { sums.add(points[k].Weight, c) }, nil
	})
	if err != nil {
		return nil, err
	}
	return sums.finish(points, f.System.Likelihood.Observed), nil
}

// reweighting holds, for each row, the logarithms of sums over the points with the weights wₖ/p(group | rest, θₖ).
type reweighting struct {
	mass, square, density, below, upTo []float64
}

func newReweighting(rows int, withCDF bool) *reweighting {
	none := func() []float64 { return slices.Repeat([]float64{math.Inf(-1)}, rows) }
	r := &reweighting{mass: none(), square: none(), density: none()}
	if withCDF {
		r.below, r.upTo = none(), none()
	}
	return r
}

func addLog(sum *float64, term float64) {
	if term > math.Inf(-1) {
		*sum = max(*sum, term) + math.Log1p(math.Exp(-math.Abs(*sum-term)))
	}
}

func (r *reweighting) add(weight float64, c *cavities) {
	logWeight := math.Log(weight)
	for i, ofGroup := range c.logGroup {
		if !(math.Abs(ofGroup) < math.Inf(1)) {
			continue // there is no cavity at this point
		}
		own := logWeight - ofGroup
		addLog(&r.mass[i], own)
		addLog(&r.square[i], own-ofGroup)
		if addLog(&r.density[i], own+c.logDensity[i]); r.below != nil {
			addLog(&r.below[i], own+math.Log(c.below[i]))
			addLog(&r.upTo[i], own+math.Log(c.upTo[i]))
			if math.IsNaN(c.upTo[i]) {
				r.below[i], r.upTo[i] = math.NaN(), math.NaN()
			}
		}
	}
}

func (r *reweighting) finish(points []engine.Component, observed []bool) *LeftOut {
	total := 0.0
	for _, p := range points {
		total += p.Weight
	}
	for i, mass := range r.mass {
		if !observed[i] {
			mass = math.NaN()
		}
		r.density[i], r.square[i] = r.density[i]-mass, math.Exp(2*mass-r.square[i])/total
		if math.IsInf(mass, -1) { // the other rows leave a flat direction
			r.density[i], r.square[i] = mass, 0
		}
		if r.below != nil {
			r.below[i], r.upTo[i] = min(math.Exp(r.below[i]-mass), 1), min(math.Exp(r.upTo[i]-mass), 1)
		}
	}
	return &LeftOut{LogDensity: r.density, Efficiency: r.square, Below: r.below, UpTo: r.upTo}
}
