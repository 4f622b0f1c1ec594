package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"text/tabwriter"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/nuts"
	"github.com/latentgo/latent/report"
)

// The target is a mixture of two round Gaussians in the plane, centred on the diagonal.
var components = [2]struct{ weight, centre, sd float64 }{{0.25, -5, 1}, {0.75, 5, 0.7}}

func mixture(x, grad []float64) float64 {
	var logs [2]float64
	for k, c := range components {
		a, b := (x[0]-c.centre)/c.sd, (x[1]-c.centre)/c.sd
		logs[k] = math.Log(c.weight/(c.sd*c.sd)) - (a*a+b*b)/2
	}
	logProb := floats.LogSumExp(logs[:])
	for k, c := range components {
		share := math.Exp(logs[k] - logProb)
		for i := range x {
			grad[i] -= share * (x[i] - c.centre) / (c.sd * c.sd)
		}
	}
	return logProb
}

// attempt is one way to sample the mixture.
type attempt struct {
	name string
	*mcmc.Result
}

func sampleMixture(ctx context.Context, draws int, seed uint64) ([]attempt, error) {
	dispersed := [][]float64{{-8, -8}, {8, 8}, {-8, -4}, {4, 8}}
	var attempts []attempt
	for _, way := range []struct {
		name   string
		method mcmc.Method
		starts [][]float64
	}{
		{"one chain", nuts.Method{}, dispersed[:1]},
		{"dispersed chains", nuts.Method{}, dispersed},
		{"tempering", mcmc.Tempering{Method: nuts.Method{}}, dispersed},
	} {
		result, err := mcmc.Sample(ctx, mcmc.Shared(mcmc.Func{N: 2, F: mixture}), way.method,
			mcmc.Options{Chains: len(way.starts), Start: way.starts, Draws: draws, Seed: seed})
		if err != nil {
			return nil, err
		}
		attempts = append(attempts, attempt{way.name, result})
	}
	return attempts, nil
}

// upperWeight is the share of the draws in the second mode.
func (a attempt) upperWeight() float64 {
	draws := a.Pooled(0)
	return float64(floats.Count(func(x float64) bool { return x > 0 }, draws)) / float64(len(draws))
}

func printAttempts(w io.Writer, attempts []attempt) {
	fmt.Fprintf(w, "Two modes, the upper of weight %g\n", components[1].weight)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\tupper weight\tR-hat\tbulk ESS\tproblems\t")
	for _, a := range attempts {
		mixing := a.Mixing()[0]
		fmt.Fprintf(table, "%s\t%.3f\t%.3f\t%.0f\t%d\t\n", a.name, a.upperWeight(), mixing.RHat, mixing.BulkESS, len(a.Diagnose()))
	}
	table.Flush()
	for _, a := range attempts {
		for _, problem := range a.Diagnose() {
			fmt.Fprintf(w, "%s: %s\n", a.name, problem)
		}
	}
}

func plotAttempts(attempts []attempt) (plots []report.Plot) {
	axis := report.Axis{Label: "x[1]", Min: -9, Max: 9}
	for _, a := range attempts {
		chains := a.Parameter(0)
		for c := range chains {
			chains[c] = chains[c][:150]
		}
		plots = append(plots, report.Plot{Title: a.name, X: report.Axis{Label: "draw"}, Y: axis, Layers: report.Traces(chains...), NoLegend: true})
	}
	truth := report.Line{Name: "exact", X: floats.Span(make([]float64, 300), -9, 9), Y: make([]float64, 300), Style: report.Style{Color: report.Black}}
	for i, x := range truth.X {
		for _, c := range components {
			truth.Y[i] += c.weight * distuv.Normal{Mu: c.centre, Sigma: c.sd}.Prob(x)
		}
	}
	tempered := attempts[len(attempts)-1]
	return append(plots, report.Plot{
		Title: "the marginal by tempering", X: axis, Y: report.Axis{Label: "density"},
		Layers: []report.Layer{report.Histogram{Name: "draws", Values: tempered.Pooled(0), Bins: 70}, truth},
	})
}
