// Command diseasemap maps the risk of sudden infant death in the counties of North Carolina, 1974-78. A BYM2 field
// lets counties with few births borrow from their neighbours, which are found from the GeoJSON polygons.
//
// Data: Cressie (1991), Statistics for Spatial Data; sids in the R package spData (CC0).
package main

import (
	"context"
	"embed"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/report"
	"github.com/latentgo/latent/table"
)

//go:embed sids.csv counties.geojson
var files embed.FS

const model = `deaths ~ offset(log(births/1000)) + bym2(fips, graph="counties.geojson", id="FIPS", name="county")`

func main() {
	out := flag.String("out", ".", "the directory for the picture")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, filepath.Join(*out, "diseasemap.png")); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, picture string) error {
	data, counties, err := load()
	if err != nil {
		return err
	}
	design, err := formula.Build(ctx, formula.Spec{Formula: model, Family: "poisson", Files: files}, data)
	if err != nil {
		return err
	}
	posterior, err := lgm.Fit(ctx, design.Model, lgm.Options{})
	if err != nil {
		return err
	}
	fmt.Fprintln(w, posterior)

	var risk, raised []float64
	for _, fips := range counties.Labels() {
		logRisk, err := posterior.Marginal("county[" + fips + "]")
		if err != nil {
			return err
		}
		risk, raised = append(risk, math.Exp(logRisk.Quantile(0.5))), append(raised, 1-logRisk.CDF(0))
		if logRisk.CDF(0) < 0.001 {
			fmt.Fprintf(w, "County %s has %.1f times the usual risk.\n", fips, risk[len(risk)-1])
		}
	}
	return report.Figure{Columns: 1, Width: 640, Height: 520, Plots: []report.Plot{
		{Title: "Relative risk", Layers: []report.Layer{report.Areas{Map: counties, Values: risk, Colors: report.Colors{Log: true, Diverging: true}}}},
		{Title: "Probability that it is above 1", Layers: []report.Layer{report.Areas{Map: counties, Values: raised, Colors: report.Colors{Max: 1}}}},
	}}.Save(picture)
}

func load() (*table.Table, *areal.Map, error) {
	counts, err := files.Open("sids.csv")
	if err != nil {
		return nil, nil, err
	}
	defer counts.Close()
	shapes, err := files.Open("counties.geojson")
	if err != nil {
		return nil, nil, err
	}
	defer shapes.Close()
	data, err := table.ReadCSV(counts, table.Options{})
	if err != nil {
		return nil, nil, err
	}
	counties, err := areal.ReadGeoJSON(shapes, "FIPS")
	return data, counties, err
}
