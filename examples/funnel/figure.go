package main

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/report"
)

// figure draws the first seed: a column for the funnel, and one for each form of the schools.
func (s *study) figure() report.Figure {
	v, logTau := report.Axis{Label: "v", Min: -9, Max: 9}, report.Axis{Label: "log τ", Min: -5, Max: 3.5}
	return report.Figure{Columns: 3, Plots: []report.Plot{
		s.funnel.scatter(report.Axis{Label: "x", Min: -15, Max: 15}, v),
		s.centred.scatter(report.Axis{Label: "θ[1]"}, logTau),
		s.uncentred.scatter(report.Axis{Label: "(θ[1] - μ) / τ"}, logTau),
		s.funnel.traces(v), s.centred.traces(logTau), s.uncentred.traces(logTau),
		s.funnel.marginal(v), s.centred.marginal(logTau), s.uncentred.marginal(logTau),
	}}
}

// scatter draws the log scale against an effect, with the places where trajectories diverged.
func (t *trial) scatter(effect, scale report.Axis) report.Plot {
	result := t.results[0]
	diverged := report.Points{Name: "divergences", X: []float64{}, Style: report.Style{Color: report.Red, Size: 2.2, Opacity: 0.9}}
	for _, chain := range result.Chains {
		for _, transition := range chain.Transitions {
			if transition.Divergent {
				diverged.X, diverged.Y = append(diverged.X, transition.DivergedAt[2]), append(diverged.Y, transition.DivergedAt[1])
			}
		}
	}
	return report.Plot{Title: t.name, X: effect, Y: scale, Layers: []report.Layer{
		report.Points{Name: "draws", X: result.Pooled(2), Y: result.Pooled(1)}, diverged,
	}}
}

func (t *trial) traces(scale report.Axis) report.Plot {
	return report.Plot{X: report.Axis{Label: "draw"}, Y: scale, Layers: report.Traces(t.results[0].Parameter(1)...), NoLegend: true}
}

func (t *trial) marginal(scale report.Axis) report.Plot {
	return report.Plot{X: scale, Y: report.Axis{Label: "density"}, Layers: []report.Layer{
		report.Histogram{Name: "draws", Values: t.results[0].Pooled(1)},
		density("exact", t.exact, scale, report.Style{Color: report.Black}),
	}}
}

// density differentiates a distribution function across an axis.
func density(name string, cdf func(float64) float64, axis report.Axis, style report.Style) report.Line {
	line := report.Line{Name: name, X: floats.Span(make([]float64, 100), axis.Min, axis.Max), Style: style}
	width := math.Abs(axis.Max-axis.Min) / 30
	for _, x := range line.X {
		line.Y = append(line.Y, (cdf(x+width/2)-cdf(x-width/2))/width)
	}
	return line
}
