// Package invariance tests kernels against targets whose marginals are known.
package invariance

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/mcmc"
)

// Marginal is a known distribution.
type Marginal interface {
	Mean() float64
	Variance() float64
	Quantile(p float64) float64
}

// Known is a target with the marginals of its first coordinates.
type Known struct {
	Target    mcmc.Target
	Marginals []Marginal
}

// Mixed has a correlated Gaussian pair, and skewed coordinates with each kind of bound.
func Mixed() Known {
	target, err := mcmc.Bounded(mcmc.Func{N: 5, F: func(x, grad []float64) float64 {
		a := x[0] - 1
		b := (x[1] - 0.8*a) / 0.6
		grad[0], grad[1] = -a+0.8*b/0.6, -b/0.6
		grad[2], grad[3], grad[4] = 2/x[2]-1, 1/x[3]-4/(1-x[3]), -1/(1-x[4])+2
		return -(a*a+b*b)/2 + 2*math.Log(x[2]) - x[2] + math.Log(x[3]) + 4*math.Log(1-x[3]) + math.Log(1-x[4]) + 2*x[4]
	}}, []mcmc.Bound{{}, {}, mcmc.Above(0), mcmc.Between(0, 1), mcmc.Below(1)})
	if err != nil {
		panic(err)
	}
	return Known{target, []Marginal{
		distuv.Normal{Mu: 1, Sigma: 1}, distuv.UnitNormal, distuv.Gamma{Alpha: 3, Beta: 1},
		distuv.Beta{Alpha: 2, Beta: 5}, reflected{distuv.Gamma{Alpha: 2, Beta: 2}},
	}}
}

// reflected is the distribution of 1 - x.
type reflected struct{ Marginal }

func (r reflected) Mean() float64              { return 1 - r.Marginal.Mean() }
func (r reflected) Quantile(p float64) float64 { return 1 - r.Marginal.Quantile(1-p) }

// Spiked is a Gaussian with unit variance in all directions but that of (1, 1, …), where its standard
// deviation is spike.
func Spiked(dim int, spike float64) Known {
	target := mcmc.Func{N: dim, F: func(x, grad []float64) float64 {
		shift := (1 - 1/(spike*spike)) * stat.Mean(x, nil)
		for i, v := range x {
			grad[i] = shift - v
		}
		return floats.Dot(x, grad) / 2
	}}
	marginal := distuv.Normal{Sigma: math.Sqrt(1 + (spike*spike-1)/float64(dim))}
	return Known{target, []Marginal{marginal, marginal}}
}

// Check samples the target, and returns an error unless each marginal has its mean, its variance and the
// right mass below five quantiles, within 4.5 Monte Carlo standard errors that are themselves small.
func (k Known) Check(method mcmc.Method, options mcmc.Options) error {
	result, err := mcmc.Sample(context.Background(), mcmc.Shared(k.Target), method, options)
	if err != nil {
		return err
	}
	for j, marginal := range k.Marginals {
		mean, variance := marginal.Mean(), marginal.Variance()
		moments := []expectation{
			{"standardised mean", 0, func(x float64) float64 { return (x - mean) / math.Sqrt(variance) }},
			{"standardised variance", 1, func(x float64) float64 { return (x - mean) * (x - mean) / variance }},
		}
		for _, p := range []float64{0.05, 0.25, 0.5, 0.75, 0.95} {
			quantile := marginal.Quantile(p)
			moments = append(moments, expectation{"mass below a quantile", p, func(x float64) float64 {
				return 0.5 + math.Copysign(0.5, quantile-x)
			}})
		}
		for _, moment := range moments {
			if err := moment.check(result.Parameter(j)); err != nil {
				return fmt.Errorf("coordinate %d: %w", j, err)
			}
		}
	}
	return nil
}

// expectation is a function of a draw, with its known mean.
type expectation struct {
	name string
	want float64
	of   func(x float64) float64
}

func (e expectation) check(chains [][]float64) error {
	var got float64
	for _, chain := range chains {
		for i, x := range chain {
			chain[i] = e.of(x)
		}
		got += stat.Mean(chain, nil) / float64(len(chains))
	}
	mcse := diagnostic.MeanMCSE(chains)
	if !(mcse < 0.1) {
		return fmt.Errorf("the %s is too noisy to judge, with an error of %.2g", e.name, mcse)
	}
	if math.Abs(got-e.want) > 4.5*mcse {
		return fmt.Errorf("bias: the %s is %.4f ± %.4f, and should be %g", e.name, got, mcse, e.want)
	}
	return nil
}
