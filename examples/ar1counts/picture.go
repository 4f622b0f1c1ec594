package main

import (
	"math"

	"github.com/latentgo/latent/report"
)

func logarithms(values []float64) []float64 {
	logs := make([]float64, len(values))
	for i, value := range values {
		logs[i] = math.Log(value)
	}
	return logs
}

func (s *study) draw(path string) error {
	precisions, _, err := s.fits["inla"].DesignPoints("f.prec")
	if err != nil {
		return err
	}
	rhos, _, err := s.fits["inla"].DesignPoints("f.rho")
	if err != nil {
		return err
	}
	sampled := s.fits["nuts"].Posterior
	ridge := report.Plot{
		Title: "The ridge, and the design of inla", X: report.Axis{Label: "log precision of f", Min: -1, Max: 5}, Y: report.Axis{Label: "ρ"},
		Layers: []report.Layer{
			report.Points{Name: "draws of nuts", X: logarithms(pooled(sampled, "f.prec")), Y: pooled(sampled, "f.rho")},
			report.Points{Name: "15 design points", X: logarithms(precisions), Y: rhos, Style: report.Style{Color: report.Red, Marker: report.Diamond, Size: 4}},
		},
	}
	rho := report.Plot{Title: "The marginal of ρ", X: report.Axis{Label: "ρ", Min: 0.1, Max: 1}, Y: report.Axis{Label: "density"}}
	rho.Add(report.Density{Name: "reference", Of: must(s.reference.Marginal("f.rho")), Fill: true, Style: report.Style{Color: report.Gray}})
	for _, line := range []struct {
		engine string
		style  report.Style
	}{
		{"mode", report.Style{Color: report.Orange, Dashed: true}}, {"inla", report.Style{Color: report.Red}}, {"nuts", report.Style{Color: report.Blue}},
		{"auto", report.Style{Color: report.Green}}, {"exact", report.Style{Color: report.Pink, Dashed: true}},
	} {
		rho.Add(report.Density{Name: line.engine, Of: must(s.fits[line.engine].Marginal("f.rho")), Style: line.style})
	}
	return report.Figure{Plots: []report.Plot{ridge, rho}}.Save(path)
}
