package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"text/tabwriter"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/examples/textbook"
	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/nuts"
)

// trial is one way to sample one model. Coordinate 0 is a location, and coordinate 1 a log scale.
type trial struct {
	name    string
	target  mcmc.Target
	accept  float64               // zero for the default
	exact   func(float64) float64 // the log scale's distribution function, where it is known
	results []*mcmc.Result        // one for each seed
}

type study struct {
	funnel, openedFunnel                     trial
	centred, careful, mostCareful, uncentred trial
	strongCentred, strongUncentred           trial
	integrated                               integrated
}

func newStudy() *study {
	y, sigma := schoolEffects, schoolErrors
	tight := floats.ScaleTo(make([]float64, len(sigma)), 0.1, sigma)
	centred := textbook.Schools{Y: y, Sigma: sigma, Centred: true}
	v := distuv.Normal{Sigma: 3}.CDF
	logTau := exactLogTau()
	return &study{
		funnel:          trial{name: "funnel, centred", target: funnel{centred: true}, exact: v},
		openedFunnel:    trial{name: "funnel, non-centred", target: funnel{}, exact: v},
		centred:         trial{name: "schools, centred", target: centred, exact: logTau},
		careful:         trial{name: "centred, acceptance 0.95", target: centred, exact: logTau, accept: 0.95},
		mostCareful:     trial{name: "centred, acceptance 0.99", target: centred, exact: logTau, accept: 0.99},
		uncentred:       trial{name: "schools, non-centred", target: textbook.Schools{Y: y, Sigma: sigma}, exact: logTau},
		strongCentred:   trial{name: "errors / 10, centred", target: textbook.Schools{Y: y, Sigma: tight, Centred: true}},
		strongUncentred: trial{name: "errors / 10, non-centred", target: textbook.Schools{Y: y, Sigma: tight}},
	}
}

func (s *study) trials() []*trial {
	return []*trial{&s.funnel, &s.openedFunnel, &s.centred, &s.careful, &s.mostCareful, &s.uncentred, &s.strongCentred, &s.strongUncentred}
}

// run samples until the trial has results for so many seeds.
func (t *trial) run(ctx context.Context, seeds int) error {
	names := []string{"μ", "log τ", "θ[1]", "θ[2]", "θ[3]", "θ[4]", "θ[5]", "θ[6]", "θ[7]", "θ[8]"}
	for len(t.results) < seeds {
		result, err := mcmc.Sample(ctx, mcmc.Shared(t.target), nuts.Method{Tuning: mcmc.Tuning{TargetAccept: t.accept}},
			mcmc.Options{Chains: 2, Warmup: 500, Draws: 1000, Seed: uint64(len(t.results) + 1), Names: names})
		if err != nil {
			return err
		}
		t.results = append(t.results, result)
	}
	return nil
}

// summary holds a trial's medians over the seeds, and the number of seeds with a problem.
type summary struct {
	flagged                                                     int
	divergences, rHat, locationESS, scaleESS, perGradient, miss float64
}

func (t *trial) summarise() (s summary) {
	var divergences, rHat, locationESS, scaleESS, perGradient, miss []float64
	for _, result := range t.results {
		if len(result.Diagnose()) > 0 {
			s.flagged++
		}
		location, scale := diagnostic.Mix(result.Parameter(0)), diagnostic.Mix(result.Parameter(1))
		divergences, rHat = append(divergences, float64(result.Divergences())), append(rHat, max(location.RHat, scale.RHat))
		locationESS, scaleESS = append(locationESS, location.BulkESS), append(scaleESS, scale.BulkESS)
		perGradient = append(perGradient, scale.BulkESS/float64(result.Evaluations()))
		if t.exact != nil {
			miss = append(miss, diagnostic.KS(result.Parameter(1), t.exact))
		}
	}
	return summary{s.flagged, median(divergences), median(rHat), median(locationESS), median(scaleESS), median(perGradient), median(miss)}
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (s *study) print(w io.Writer) {
	fmt.Fprintf(w, "2 chains of 500 + 1,000; medians of %d seeds. In the funnel, read x and v for μ and τ.\n", len(s.centred.results))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\tseeds flagged\tdivergences\tR-hat\tESS of μ\tESS of τ\tfor 1,000 gradients\tKS of τ from exact\t")
	for _, t := range s.trials() {
		m, miss := t.summarise(), "-"
		if t.exact != nil {
			miss = fmt.Sprintf("%.3f", m.miss)
		}
		fmt.Fprintf(table, "%s\t%d\t%g\t%.3f\t%.0f\t%.0f\t%.2f\t%s\t\n", t.name, m.flagged, m.divergences, m.rHat, m.locationESS, m.scaleESS, 1000*m.perGradient, miss)
	}
	table.Flush()
	fmt.Fprintln(w, "\nWhat the sampler says of the centred schools, on the first seed:")
	for _, problem := range s.centred.results[0].Diagnose() {
		fmt.Fprintln(w, "-", problem)
	}
}
