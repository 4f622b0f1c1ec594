package gmrf

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// PCMixing returns the penalised-complexity prior of BYM2's φ on a graph, with P(φ < u) = a (Simpson and others, 2017).
// It costs a few dozen sparse factorisations.
//
// The distance from φ = 0 is measured on the subspace that the constraints leave, where it is finite at φ = 1. It is
// a truncated exponential, which shrinks towards 0 if a is large enough: 2/3 for u = 0.5 is, on most maps.
func PCMixing(ctx context.Context, graph *areal.Graph, u, a float64) (prior.Prior, error) {
	if !(0 < u && u < 1 && 0 < a && a < 1) {
		return nil, fault.Input("pc_phi(%v, %v): both arguments must lie between 0 and 1", u, a)
	}
	scaled, err := newICAR(ctx, graph, allowance{})
	if err != nil {
		return nil, err
	}
	if len(scaled.parts) == 0 {
		return nil, fault.Input("pc_phi needs a graph with at least one pair of neighbours")
	}
	p := &pcMixing{u: u, a: a}
	if err := p.tabulate(ctx, scaled, graph.Len()); err != nil {
		return nil, err
	}
	logit, _, _ := p.curve(special.Logit(u))
	p.rate = solveIncreasing(func(rate float64) float64 { return truncatedCDF(special.Logistic(logit), rate) }, a)
	return p, nil
}

// pcMixing keeps g, the logit of the distance as a part of its greatest, as a cubic B-spline in the logit z of φ.
// The slope of g tends to 1 at both ends, where the spline goes on straight.
type pcMixing struct {
	u, a, rate     float64
	first, spacing float64
	coefficients   []float64
}

// tabulate uses that with γ the r eigenvalues of the pseudo-inverse of the structure matrix R, the squared distance is
//
//	Σ φ(γ-1) - log(1 + φ(γ-1)) = φ(Σγ - r) - r log(1-φ) - log|R + eᶻI|₊ + log|R|₊
//
// where |·|₊ leaves out R's null directions.
func (p *pcMixing) tabulate(ctx context.Context, c *icar, n int) error {
	rank := float64(c.rank())
	greatest := math.Sqrt(c.trace - rank + c.logDet)
	shifted := newShiftedLogDet(c.matrix, ones(n), allowance{})
	if p.first, p.spacing = -math.Log(c.trace)-4, 0.5; n > 5000 {
		p.spacing = 1
	}
	var g []float64
	for z := p.first; len(g) < 4 || g[len(g)-1] < 6; z += p.spacing {
		logDet, err := shifted.exact(ctx, z)
		if err != nil {
			return err
		}
		squared := special.Logistic(z)*(c.trace-rank) - rank*logLogistic(-z) - logDet + float64(len(c.parts))*z + c.logDet
		if logit := special.Logit(math.Sqrt(squared) / greatest); len(g) > 0 || squared > 1e-11*float64(n) {
			g = append(g, logit)
		} else {
			p.first = z + p.spacing // so near φ = 0, rounding swamps the distance
		}
		if z > 50 || len(g) > 0 && math.IsNaN(g[len(g)-1]) {
			return fault.Input("pc_phi cannot be computed on this graph: give phi a beta prior")
		}
	}
	p.coefficients = slices.Clone(g)
	for k := 1; k < len(g)-1; k++ {
		p.coefficients[k] = (8*g[k] - g[k-1] - g[k+1]) / 6
	}
	return nil
}

// curve returns g and its first two derivatives.
func (p *pcMixing) curve(z float64) (g, slope, curvature float64) {
	last := float64(len(p.coefficients) - 1)
	position := (z - p.first) / p.spacing
	cell := math.Floor(position)
	var c [4]float64
	for k := range c {
		index := cell + float64(k-1)
		within := min(max(index, 0), last)
		c[k] = p.coefficients[int(within)] + (index-within)*p.spacing
	}
	t := position - cell
	linear, square, cube := (c[2]-c[0])/2, c[0]-2*c[1]+c[2], c[3]-3*c[2]+3*c[1]-c[0]
	g = (c[0]+4*c[1]+c[2])/6 + t*(linear+t*(square/2+t*cube/6))
	return g, (linear + t*(square+t*cube/2)) / p.spacing, (square + t*cube) / (p.spacing * p.spacing)
}

// truncatedCDF is that of the density proportional to exp(-rate·x) between 0 and 1.
func truncatedCDF(x, rate float64) float64 {
	switch {
	case rate == 0:
		return x
	case rate < 0:
		return math.Exp(rate*(1-x)) * truncatedCDF(x, -rate)
	}
	return math.Expm1(-rate*x) / math.Expm1(-rate)
}

// solveIncreasing returns where f reaches the target, by bisection on the scale of asinh.
func solveIncreasing(f func(float64) float64, target float64) float64 {
	return math.Sinh(special.Bisect(-30, 30, func(x float64) bool { return f(math.Sinh(x)) < target }))
}

// LogitLogProb implements prior.Bounded.
func (p *pcMixing) LogitLogProb(z float64) (logProb, score float64) {
	if unusable(z) {
		return math.Inf(-1), 0
	}
	g, slope, curvature := p.curve(z)
	near, far := special.Logistic(g), special.Logistic(-g)
	if size := math.Abs(p.rate); size > 0 {
		logProb = math.Log(-size/math.Expm1(-size)) + min(p.rate, 0)
	}
	logProb += -p.rate*near + logLogistic(g) + logLogistic(-g) + math.Log(slope)
	return logProb, (far-near-p.rate*near*far)*slope + curvature/slope
}

func (p *pcMixing) LogProb(phi float64) float64 {
	if !(0 < phi && phi < 1) {
		return math.Inf(-1)
	}
	logProb, _ := p.LogitLogProb(special.Logit(phi))
	return logProb - math.Log(phi*(1-phi))
}

func (p *pcMixing) Score(phi float64) float64 {
	_, score := p.LogitLogProb(special.Logit(phi))
	return (score - 1 + 2*phi) / (phi * (1 - phi))
}

func (p *pcMixing) Quantile(probability float64) float64 {
	if probability <= 0 || probability >= 1 {
		return min(max(probability, 0), 1)
	}
	return special.Logistic(solveIncreasing(func(z float64) float64 {
		g, _, _ := p.curve(z)
		return truncatedCDF(special.Logistic(g), p.rate)
	}, probability))
}

func (p *pcMixing) Support() (lo, hi float64) { return 0, 1 }

func (p *pcMixing) String() string { return fmt.Sprintf("pc_phi(%v, %v)", p.u, p.a) }
