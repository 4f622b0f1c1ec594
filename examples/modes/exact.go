package main

import (
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/report"
)

// exact returns the posterior of the change point, from k = 1 on, with the rates integrated out.
func (y counts) exact() []float64 {
	weights := make([]float64, len(y)-1)
	for i := range weights {
		for _, part := range [2]counts{y[:i+1], y[i+1:]} {
			events := 1 + floats.Sum(part)
			logGamma, _ := math.Lgamma(events)
			weights[i] += logGamma - events*math.Log(float64(1+len(part)))
		}
	}
	normalise(weights)
	return weights
}

// sampled returns the same from the draws.
func (y counts) sampled(result *mcmc.Result) []float64 {
	shares, draws := make([]float64, len(y)-1), result.Pooled(2)
	for _, k := range draws {
		shares[int(k)-1] += 1 / float64(len(draws))
	}
	return shares
}

func (y counts) totalVariation(result *mcmc.Result) float64 {
	return floats.Distance(y.exact(), y.sampled(result), 1) / 2
}

func printChange(w io.Writer, y counts, result *mcmc.Result) {
	fmt.Fprintf(w, "\nA change point in %d counts, by Gibbs sampling beside NUTS\n%v", len(y), result)
	fmt.Fprintf(w, "Total variation from the change point's exact posterior: %.3f\n", y.totalVariation(result))
}

func plotChange(y counts, result *mcmc.Result) []report.Plot {
	return []report.Plot{
		{Title: "counts with a change", X: report.Axis{Label: "time"}, Y: report.Axis{Label: "count"}, Layers: []report.Layer{report.Points{Y: y}}},
		{Title: "the change point", X: report.Axis{Label: "time"}, Y: report.Axis{Label: "probability"}, Layers: []report.Layer{
			report.Line{Name: "exact", Y: y.exact(), Style: report.Style{Color: report.Black}},
			report.Points{Name: "Gibbs and NUTS", Y: y.sampled(result)},
		}},
	}
}
