// Command mixed fits a mixed model: how much slower people react after each night of short sleep, with an intercept
// and a slope for each person. It builds the model in Go. The formula for it is reaction ~ days + (1 + days | subject).
//
// Data: Belenky et al. (2003), Journal of Sleep Research 12, 1-12; sleepstudy in the R package lme4.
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

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/report"
	"github.com/latentgo/latent/table"
)

//go:embed sleep.csv
var nights string

func main() {
	out := flag.String("out", ".", "the directory for the picture")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, filepath.Join(*out, "mixed.png")); err != nil {
		log.Fatal(err)
	}
}

// must is for reading the embedded file, which is known to be sound.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func run(ctx context.Context, w io.Writer, picture string) error {
	data := must(table.ReadCSV(strings.NewReader(nights), table.Options{}))
	reaction, days := must(must(data.Column("reaction")).Numbers()), must(must(data.Column("days")).Numbers())
	subject := must(must(data.Column("subject")).Levels())

	line := []lgm.Covariate{lgm.Intercept(), {Name: "days", Values: days}}
	posterior, err := lgm.Fit(ctx, lgm.Model{
		Likelihood: likelihood.Gaussian{Y: reaction},
		Fixed:      line,
		Terms:      []lgm.Term{{Name: "subject", Field: gmrf.Slopes{Levels: subject.Labels}, Index: subject.Index, Slopes: line}},
	}, lgm.Options{})
	if err != nil {
		return err
	}
	slope, err := posterior.Marginal("days")
	if err != nil {
		return err
	}
	fmt.Fprintln(w, posterior)
	fmt.Fprintf(w, "A night of short sleep adds %.0f ms (95%% interval %.0f to %.0f).\n", slope.Mean(), slope.Quantile(0.025), slope.Quantile(0.975))

	people := report.Intervals{Labels: subject.Labels}
	for _, person := range people.Labels {
		own, err := posterior.Marginal("subject[" + person + ",days]")
		if err != nil {
			return err
		}
		people.Center = append(people.Center, own.Mean())
		people.Lower, people.Upper = append(people.Lower, own.Quantile(0.025)), append(people.Upper, own.Quantile(0.975))
	}
	return report.Figure{Plots: []report.Plot{
		{Title: "The average slope", X: report.Axis{Label: "ms a night"}, Layers: []report.Layer{report.Density{Of: slope, Fill: true}}},
		{Title: "Each person's difference from it", X: report.Axis{Label: "ms a night"}, Layers: []report.Layer{report.VRule{}, people}},
	}}.Save(picture)
}
