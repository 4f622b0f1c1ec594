// Command metaanalysis pools 13 trials of the BCG vaccine against tuberculosis, and asks whether their latitude
// explains why they disagree. Each trial gives a log risk ratio with a known standard error.
//
// Data: Colditz et al. (1994), Journal of the American Medical Association 271, 698-702; dat.bcg in the R package metadat.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/report"
	"github.com/latentgo/latent/table"
)

//go:embed bcg.csv
var trials string

const (
	logRiskRatio = "log((ill_vaccinated/vaccinated) / (ill_control/control))"
	family       = "gaussian(known_sd=sqrt(1/ill_vaccinated - 1/vaccinated + 1/ill_control - 1/control))"
)

func main() {
	out := flag.String("out", ".", "the directory for the picture")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, filepath.Join(*out, "metaanalysis.png")); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, picture string) error {
	data, err := table.ReadCSV(strings.NewReader(trials), table.Options{})
	if err != nil {
		return err
	}
	effects := report.Plot{Title: "The vaccine's effect", X: report.Axis{Label: "log risk ratio"}, Layers: []report.Layer{report.VRule{}}}
	spreads := report.Plot{Title: "Spread between trials", X: report.Axis{Label: "sd of the log risk ratio"}}
	for _, model := range []struct{ name, covariates string }{{"pooled", "1"}, {"at the mean latitude", "scale(latitude)"}} {
		design, err := formula.Build(ctx, formula.Spec{
			Formula:    logRiskRatio + " ~ " + model.covariates + " + iid(trial, sd=half_normal(1))",
			Family:     family,
			FixedPrior: "normal(0, 4)",
		}, data)
		if err != nil {
			return err
		}
		posterior, err := lgm.Fit(ctx, design.Model, lgm.Options{})
		if err != nil {
			return err
		}
		effect, err := posterior.Marginal("(Intercept)")
		if err != nil {
			return err
		}
		spread, err := posterior.Marginal("trial.sd")
		if err != nil {
			return err
		}
		ratio := func(p float64) float64 { return math.Exp(effect.Quantile(p)) }
		fmt.Fprintf(w, "%s: risk ratio %.2f (95%% interval %.2f to %.2f), spread %.2f, log evidence %.1f\n",
			model.name, ratio(0.5), ratio(0.025), ratio(0.975), spread.Quantile(0.5), posterior.LogEvidence())
		effects.Add(report.Density{Name: model.name, Of: effect, Fill: true})
		spreads.Add(report.Density{Name: model.name, Of: spread, Fill: true})
	}
	return report.Figure{Plots: []report.Plot{effects, spreads}}.Save(picture)
}
