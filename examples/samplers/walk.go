package main

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/report"
)

// walk is Metropolis on a standard normal, over a range of scales.
type walk struct {
	dim                int
	accept, efficiency []float64 // the latter is a coordinate's ESS for one transition
}

func (p plan) walk(ctx context.Context, dims []int) ([]walk, error) {
	aims := []float64{0.05, 0.1, 0.17, 0.234, 0.3, 0.4, 0.5, 0.65, 0.8}
	walks := make([]walk, len(dims))
	return walks, each(len(dims), func(i int) error {
		dim := dims[i]
		normal := mcmc.Density{N: dim, F: func(x []float64) float64 { return -floats.Dot(x, x) / 2 }}
		draws := int(p.effort*300000) / dim
		walks[i].dim = dim
		for _, aim := range aims {
			result, err := mcmc.Sample(ctx, mcmc.Shared(normal), mcmc.Metropolis{Metric: mcmc.FixedMetric, TargetAccept: aim},
				mcmc.Options{Chains: 1, Warmup: 5000, Draws: draws, Thin: dim, Seed: p.seed})
			if err != nil {
				return err
			}
			var accept, ess float64
			for _, t := range result.Chains[0].Transitions {
				accept += t.Accept / float64(draws)
			}
			for j := range dim {
				ess += diagnostic.MeanESS(result.Parameter(j)) / float64(dim)
			}
			walks[i].accept, walks[i].efficiency = append(walks[i].accept, accept), append(walks[i].efficiency, ess/float64(draws*dim))
		}
		return nil
	})
}

func (w walk) best() (accept, efficiency float64) {
	i := floats.MaxIdx(w.efficiency)
	return w.accept[i], w.efficiency[i]
}

func printWalks(w io.Writer, walks []walk) {
	fmt.Fprintln(w, "\nRandom-walk Metropolis on a standard normal; in the limit, 0.234 and 0.331/d")
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "d\tbest acceptance\tESS for a transition\ttimes d\t")
	for _, walk := range walks {
		accept, efficiency := walk.best()
		fmt.Fprintf(table, "%d\t%.2f\t%.4f\t%.3f\t\n", walk.dim, accept, efficiency, efficiency*float64(walk.dim))
	}
	table.Flush()
}

func plotWalks(walks []walk) []report.Plot {
	curves := report.Plot{
		Title: "Metropolis: the best acceptance",
		X:     report.Axis{Label: "acceptance"}, Y: report.Axis{Label: "d × ESS for a transition"},
		Layers: []report.Layer{report.VRule{Name: "0.234", X: 0.234}},
	}
	var dims, best, limit []float64
	for _, w := range walks {
		dim := float64(w.dim)
		curves.Add(report.Line{Name: fmt.Sprint("d = ", w.dim), X: w.accept, Y: floats.ScaleTo(make([]float64, len(w.accept)), dim, w.efficiency)})
		_, efficiency := w.best()
		dims, best, limit = append(dims, dim), append(best, efficiency), append(limit, 0.331/dim)
	}
	return []report.Plot{curves, {
		Title: "Metropolis: the cost of dimension",
		X:     report.Axis{Label: "d", Log: true}, Y: report.Axis{Label: "best ESS for a transition", Log: true},
		Layers: []report.Layer{report.Line{Name: "0.331/d", X: dims, Y: limit}, report.Points{Name: "measured", X: dims, Y: best}},
	}}
}
