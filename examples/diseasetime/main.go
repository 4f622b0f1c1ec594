// Command diseasetime maps the rate of sudden infant death in the counties of North Carolina in two periods. A BYM2
// field is the pattern that lasts, and an interaction of the county graph with time is how that pattern moved.
// It writes the maps as a picture and as GeoJSON.
//
// Data: Cressie (1991), Statistics for Spatial Data; sids in the R package spData (CC0).
package main

import (
	"bytes"
	"context"
	"embed"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/areal"
	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/report"
	"github.com/latentgo/latent/table"
)

//go:embed deaths.csv counties.geojson
var files embed.FS

const model = `deaths ~ offset(log(births/1000)) + period
	+ bym2(county, graph="counties.geojson", id="FIPS")
	+ besag(county, graph="counties.geojson", id="FIPS", group=rw1(wave), name="change")`

func main() {
	out := flag.String("out", ".", "the directory for the picture and the GeoJSON file")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, *out); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, out string) error {
	file, err := files.ReadFile("deaths.csv")
	if err != nil {
		return err
	}
	data, err := table.ReadCSV(bytes.NewReader(file), table.Options{})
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

	// Without the offset, a prediction is the deaths per 1,000 births.
	rate, err := posterior.Fitted(ctx, lgm.PredictOptions{WithoutOffset: true})
	if err != nil {
		return err
	}
	estimates, err := rate.Summary(ctx, nil)
	if err != nil {
		return err
	}
	high, err := rate.Exceeds(ctx, 2.5)
	if err != nil {
		return err
	}
	// The file has the counties in the map's order, one period after the other.
	counties := design.Maps["county"]
	figure := report.Figure{Title: "Sudden infant deaths per 1,000 births", Columns: 2, Width: 900, Height: 400}
	var columns []areal.Column
	for k, period := range []string{"1974-78", "1979-84"} {
		var mean []float64
		for _, e := range estimates[k*counties.Len():][:counties.Len()] {
			mean = append(mean, e.Mean)
		}
		above := high[k*counties.Len():][:counties.Len()]
		fmt.Fprintf(w, "The highest rate of %s is in county %s.\n", period, counties.Label(floats.MaxIdx(mean)))
		columns = append(columns, areal.Column{Name: "rate " + period, Values: mean}, areal.Column{Name: "above 2.5 " + period, Values: above})
		figure.Plots = append(figure.Plots,
			report.Plot{Title: period + ": mean", Layers: []report.Layer{report.Areas{Map: counties, Values: mean, Colors: report.Colors{Min: 1, Max: 5}}}},
			report.Plot{Title: period + ": probability above 2.5", Layers: []report.Layer{report.Areas{Map: counties, Values: above, Colors: report.Colors{Max: 1}}}})
	}
	var results bytes.Buffer
	if err := counties.WriteGeoJSON(&results, columns...); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(out, "diseasetime.geojson"), results.Bytes(), 0o666); err != nil {
		return err
	}
	return figure.Save(filepath.Join(out, "diseasetime.png"))
}
