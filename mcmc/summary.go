package mcmc

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/internal/kernel"
)

// String returns a table of the first 50 parameters, followed by the problems that [Result.Diagnose]
// finds among all.
func (r *Result) String() string {
	const maxRows = 50
	var text strings.Builder
	mixing := r.Mixing()
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\tmean\tMCSE\tsd\t5%\t50%\t95%\tbulk ESS\ttail ESS\tR-hat\t")
	for j, m := range mixing[:min(len(mixing), maxRows)] {
		chains := r.Parameter(j)
		draws := slices.Concat(chains...)
		slices.Sort(draws)
		mean, sd := kernel.MeanStdDev(draws)
		fmt.Fprintf(table, "%s\t%.4g\t%.2g\t%.4g\t", r.Names[j], mean, diagnostic.MeanMCSE(chains), sd)
		for _, p := range []float64{0.05, 0.5, 0.95} {
			fmt.Fprintf(table, "%.4g\t", stat.Quantile(p, stat.Empirical, draws, nil))
		}
		fmt.Fprintf(table, "%.0f\t%.0f\t%.3f\t\n", m.BulkESS, m.TailESS, m.RHat)
	}
	table.Flush()
	if len(mixing) > maxRows {
		fmt.Fprintf(&text, "and %d more parameters\n", len(mixing)-maxRows)
	}
	for _, problem := range r.diagnose(mixing) {
		fmt.Fprintf(&text, "\n%s\n", problem)
	}
	return text.String()
}
