// Command docks fits a log-Gaussian Cox process to the 742 cycle hire stations of London, within twelve inner boroughs
// less the Thames, and maps their intensity. Coordinates are kilometres east and north of Charing Cross.
//
// Data: cycle_hire and lnd in the R package spData (CC0), which takes the stations from data.gov.uk.
// The boroughs were merged and their outline simplified.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/report"
	"github.com/latentgo/latent/table"
)

var (
	//go:embed docks.csv
	docksFile []byte
	//go:embed london.geojson
	londonFile []byte
)

func main() {
	out := flag.String("out", ".", "the directory for the picture")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, *out); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, out string) error {
	london, err := areal.ReadGeoJSON(bytes.NewReader(londonFile), "")
	if err != nil {
		return err
	}
	east, north, err := load()
	if err != nil {
		return err
	}
	docks, err := mesh.Points(east, north)
	if err != nil {
		return err
	}
	window := london.Region()
	m, err := mesh.Build(ctx, nil, mesh.Options{Boundary: window})
	if err != nil {
		return err
	}
	pattern, points, err := lgm.PatternRows(ctx, m, window, docks)
	if err != nil {
		return err
	}
	posterior, err := lgm.Fit(ctx, lgm.Model{
		Likelihood: pattern,
		Fixed:      []lgm.Covariate{lgm.Intercept()},
		Terms:      []lgm.Term{{Name: "field", Field: gmrf.Matern{Mesh: m}, Points: points}},
	}, lgm.Options{Engine: lgm.INLA{}})
	if err != nil {
		return err
	}
	fmt.Fprintln(w, posterior)

	logIntensity, err := posterior.Predict(ctx, lgm.Model{Terms: []lgm.Term{{Name: "field", Points: m.Nodes()}}}, lgm.PredictOptions{Scale: lgm.Link})
	if err != nil {
		return err
	}
	estimates, err := logIntensity.Summary(ctx, []float64{0.5})
	if err != nil {
		return err
	}
	var median, sd []float64
	for _, e := range estimates {
		median, sd = append(median, math.Exp(e.Quantiles[0])), append(sd, e.StdDev)
	}
	weights, err := m.Weights(ctx, window)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "There are %d stations, and the median intensity integrates to %.0f.\n", len(docks), floats.Dot(weights, median))
	return report.Figure{Title: "Cycle hire stations in London", Columns: 2, Width: 760, Height: 560, Plots: []report.Plot{
		{Title: "stations", Layers: []report.Layer{report.Outline{Region: window}, report.Points{X: east, Y: north, Style: report.Style{Size: 1.2, Opacity: 1}}}},
		{Title: "mesh", Layers: []report.Layer{report.Wireframe{Mesh: m}, report.Outline{Region: window}}},
		{Title: "stations per km²", Layers: []report.Layer{report.Surface{Mesh: m, Values: median, Within: window}}},
		{Title: "standard deviation of its logarithm", Layers: []report.Layer{report.Surface{Mesh: m, Values: sd, Within: window}}},
	}}.Save(filepath.Join(out, "docks.png"))
}

func load() (east, north []float64, err error) {
	data, err := table.ReadCSV(bytes.NewReader(docksFile), table.Options{})
	if err != nil {
		return nil, nil, err
	}
	var columns [2][]float64
	for k, name := range []string{"east", "north"} {
		column, err := data.Column(name)
		if err == nil {
			columns[k], err = column.Numbers()
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return columns[0], columns[1], nil
}
