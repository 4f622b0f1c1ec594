// Command forecast fits a wandering trend and a drifting seasonal pattern to ten years of monthly airline passengers,
// forecasts the next two years, and compares the forecast with what happened.
//
// Data: Box, Jenkins and Reinsel, Time Series Analysis, Forecasting and Control, series G; AirPassengers in R.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/report"
	"github.com/latentgo/latent/table"
)

//go:embed airline.csv
var airline string

const (
	model   = `passengers ~ month + rw1(month, name="trend") + seasonal(month, period="year", name="season")`
	horizon = 24
)

func main() {
	out := flag.String("out", ".", "the directory for the picture")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, filepath.Join(*out, "forecast.png")); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, picture string) error {
	data, err := table.ReadCSV(strings.NewReader(airline), table.Options{})
	if err != nil {
		return err
	}
	known := data.Len() - horizon
	design, err := formula.Build(ctx, formula.Spec{Formula: model, Family: "lognormal"}, data.Slice(0, known))
	if err != nil {
		return err
	}
	posterior, err := lgm.Fit(ctx, design.Model, lgm.Options{})
	if err != nil {
		return err
	}
	future, err := design.Coding.Apply(ctx, data.Slice(known, data.Len()))
	if err != nil {
		return err
	}
	prediction, err := posterior.Predict(ctx, future, lgm.PredictOptions{Scale: lgm.Observation})
	if err != nil {
		return err
	}
	forecast, err := prediction.Summary(ctx, []float64{0.05, 0.5, 0.95})
	if err != nil {
		return err
	}

	seconds, passengers, err := series(data)
	if err != nil {
		return err
	}
	line, inside := report.Line{Name: "forecast, with its 90% interval", X: seconds[known:]}, 0
	for i, month := range forecast {
		low, median, high := month.Quantiles[0], month.Quantiles[1], month.Quantiles[2]
		line.Lower, line.Y, line.Upper = append(line.Lower, low), append(line.Y, median), append(line.Upper, high)
		if actual := passengers[known+i]; low <= actual && actual <= high {
			inside++
		}
	}
	fmt.Fprintln(w, posterior)
	fmt.Fprintf(w, "%d of the next %d months lay within their 90%% intervals.\n", inside, horizon)
	return report.Plot{Title: "Airline passengers", X: report.Axis{Dates: true}, Y: report.Axis{Label: "thousands a month"}, Layers: []report.Layer{
		line,
		report.Line{Name: "fitted months", X: seconds[:known], Y: passengers[:known], Style: report.Style{Color: report.Black}},
		report.Points{Name: "held out", X: seconds[known:], Y: passengers[known:]},
	}}.Save(picture)
}

func series(data *table.Table) (seconds, passengers []float64, _ error) {
	month, err := data.Column("month")
	if err != nil {
		return nil, nil, err
	}
	count, err := data.Column("passengers")
	if err != nil {
		return nil, nil, err
	}
	days, err := month.Days()
	if err != nil {
		return nil, nil, err
	}
	for _, day := range days {
		seconds = append(seconds, float64(table.Time(day).Unix()))
	}
	passengers, err = count.Numbers()
	return seconds, passengers, err
}
