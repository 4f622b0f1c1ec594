package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/report"
)

// figure draws the first seed: a column for the funnel, and one for each way to fit the schools.
func (s *study) figure() report.Figure {
	v, logTau := report.Axis{Label: "v", Min: -9, Max: 9}, report.Axis{Label: "log τ", Min: -5, Max: 3.5}
	cdf := func(x float64) float64 { return s.integrated.tau.CDF(math.Exp(x)) }
	plots := [3][]report.Plot{{
		s.funnel.scatter(report.Axis{Label: "x", Min: -15, Max: 15}, v),
		s.centred.scatter(report.Axis{Label: "θ[1]"}, logTau),
		s.uncentred.scatter(report.Axis{Label: "(θ[1] - μ) / τ"}, logTau),
		{Title: "schools, through lgm", X: logTau, Y: report.Axis{Label: "density"}, Layers: []report.Layer{
			density("default engine", cdf, logTau, report.Style{Color: report.Sky, Size: 4}),
			density("exact", s.centred.exact, logTau, report.Style{Color: report.Black}),
		}},
	}}
	column := func(name string, chains [][]float64, exact func(float64) float64, scale report.Axis) {
		plots[1] = append(plots[1], report.Plot{X: report.Axis{Label: "draw"}, Y: scale, Layers: report.Traces(chains...), NoLegend: true})
		plots[2] = append(plots[2], report.Plot{X: scale, Y: report.Axis{Label: "density"}, Layers: []report.Layer{
			report.Histogram{Name: name, Values: slices.Concat(chains...)},
			density("exact", exact, scale, report.Style{Color: report.Black}),
		}})
	}
	column("draws", s.funnel.results[0].Parameter(1), s.funnel.exact, v)
	column("draws", s.centred.results[0].Parameter(1), s.centred.exact, logTau)
	column("draws", s.uncentred.results[0].Parameter(1), s.centred.exact, logTau)
	column("engine nuts", s.integrated.logTau, s.centred.exact, logTau)
	return report.Figure{Columns: 4, Plots: slices.Concat(plots[:]...)}
}

// scatter draws the log scale against an effect, with the places where trajectories diverged.
func (t *trial) scatter(effect, scale report.Axis) report.Plot {
	return report.Plot{Title: t.name, X: effect, Y: scale, Layers: []report.Layer{
		report.Points{Name: "draws", X: t.results[0].Pooled(2), Y: t.results[0].Pooled(1)},
		report.Points{Name: "divergences, of all seeds", X: t.divergedAt(2), Y: t.divergedAt(1), Style: report.Style{Color: report.Red}},
	}}
}

// divergedAt returns coordinate j of every divergence.
func (t *trial) divergedAt(j int) (places []float64) {
	for _, result := range t.results {
		for _, chain := range result.Chains {
			for _, transition := range chain.Transitions {
				if transition.Divergent {
					places = append(places, transition.DivergedAt[j])
				}
			}
		}
	}
	return places
}

// density differentiates a distribution function across an axis.
func density(name string, cdf func(float64) float64, axis report.Axis, style report.Style) report.Line {
	line := report.Line{Name: name, X: floats.Span(make([]float64, 100), axis.Min, axis.Max), Style: style}
	width := (axis.Max - axis.Min) / 30
	for _, x := range line.X {
		line.Y = append(line.Y, (cdf(x+width/2)-cdf(x-width/2))/width)
	}
	return line
}
