// Command houses maps the price of a typical house across Baltimore from 211 sales in 1978. A Matérn field on the
// default mesh carries the effect of place, and is predicted on a grid without refitting.
//
// Data: Dubin (1992), Spatial autocorrelation and neighborhood quality; baltimore in the R package spData (CC0).
package main

import (
	"bytes"
	"context"
	_ "embed"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/report"
	"github.com/latentgo/latent/table"
	"math"
	"slices"
)

//go:embed baltimore.csv
var file []byte

func main() {
	out := flag.String("out", ".", "the directory for the picture")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, *out); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, out string) error {
	sales, err := load()
	if err != nil {
		return err
	}
	places, err := mesh.Points(sales["east"], sales["north"])
	if err != nil {
		return err
	}
	// The size is relative to the median house, so that leaving it out of a prediction gives that house.
	size, typical := slices.Clone(sales["sqft"]), slices.Sorted(slices.Values(sales["sqft"]))[len(places)/2]
	for i := range size {
		size[i] = math.Log(size[i] / typical)
	}
	grid := gridNear(places, 1.5, 8)
	model := lgm.Model{
		Likelihood: likelihood.Gamma{Y: sales["price"]},
		Fixed:      []lgm.Covariate{lgm.Intercept(), {Name: "size", Values: size}},
		Terms:      []lgm.Term{{Name: "place", Field: gmrf.Matern{MeshOptions: mesh.Options{Cover: grid}}, Points: places}},
	}
	posterior, err := lgm.Fit(ctx, model, lgm.Options{})
	if err != nil {
		return err
	}
	fmt.Fprintln(w, posterior)

	price, err := posterior.Predict(ctx, lgm.Model{Terms: []lgm.Term{{Name: "place", Points: grid}}}, lgm.PredictOptions{Without: []string{"size"}})
	if err != nil {
		return err
	}
	estimates, err := price.Summary(ctx, nil)
	if err != nil {
		return err
	}
	dear, err := price.Exceeds(ctx, 50)
	if err != nil {
		return err
	}
	var east, north, mean, sd []float64
	for i, e := range estimates {
		east, north, mean, sd = append(east, grid[i].X), append(north, grid[i].Y), append(mean, e.Mean), append(sd, e.StdDev)
	}
	fmt.Fprintf(w, "Over %d cells, the median house costs from %.0f to %.0f.\n", len(grid), slices.Min(mean), slices.Max(mean))

	figure, err := report.Fit{Posterior: posterior, Model: model}.Mesh("place")
	if err != nil {
		return err
	}
	figure.Title, figure.Width, figure.Height = "The price of the median house in Baltimore, 1978", 720, 520
	titles := []string{"mean", "standard deviation", "probability above 50"}
	for k, values := range [][]float64{mean, sd, dear} {
		figure.Plots = append(figure.Plots, report.Plot{Title: titles[k], Layers: []report.Layer{report.Cells{X: east, Y: north, Values: values}}})
	}
	return figure.Save(filepath.Join(out, "houses.png"))
}

// gridNear returns the points of a grid that are within reach of some place.
func gridNear(places []mesh.Point, step, reach float64) (grid []mesh.Point) {
	box := mesh.BoundsOf(places)
	for x := box.Min.X - reach; x <= box.Max.X+reach; x += step {
		for y := box.Min.Y - reach; y <= box.Max.Y+reach; y += step {
			if slices.ContainsFunc(places, func(p mesh.Point) bool { return math.Hypot(p.X-x, p.Y-y) < reach }) {
				grid = append(grid, mesh.Point{X: x, Y: y})
			}
		}
	}
	return grid
}

func load() (map[string][]float64, error) {
	data, err := table.ReadCSV(bytes.NewReader(file), table.Options{})
	if err != nil {
		return nil, err
	}
	columns := map[string][]float64{}
	for _, name := range data.Names() {
		column, err := data.Column(name)
		if err == nil {
			columns[name], err = column.Numbers()
		}
		if err != nil {
			return nil, err
		}
	}
	return columns, nil
}
