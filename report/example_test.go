package report_test

import (
	"bytes"
	"fmt"
	"log"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/report"
)

func ExamplePlot() {
	plot := report.Plot{Title: "Waiting times", X: report.Axis{Label: "minutes", Log: true}}
	plot.Add(
		report.Histogram{Name: "observed", Values: []float64{0.4, 0.9, 1.1, 1.3, 2.2, 5}},
		report.Density{Name: "model", Of: distuv.LogNormal{Mu: 0.3, Sigma: 0.8}},
	)
	var svg bytes.Buffer // or plot.Save("waiting.svg")
	if err := plot.WriteSVG(&svg); err != nil {
		log.Fatal(err)
	}
	fmt.Println(bytes.Contains(svg.Bytes(), []byte("Waiting times")))
	// Output: true
}
