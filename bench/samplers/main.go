// Command samplers runs package nuts beside CmdStan on five densities, both with their defaults and on
// one core. It prints the smallest bulk effective sample size of any coordinate: for each
// gradient and for each second of CPU, with warm-up counted in both.
//
//	CMDSTAN=/path/to/cmdstan go run ./samplers
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/bench/internal/cputime"
	"github.com/latentgo/latent/bench/internal/programs"
	"github.com/latentgo/latent/bench/internal/stan"
	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/nuts"
)

func main() {
	seeds := flag.Int("seeds", 5, "runs of 4 chains of 1,000 + 1,000 transitions, for each sampler and target")
	drawsOnly := flag.Bool("draws-only", false, "learn our metric from the draws alone, as Stan does")
	diagonal := flag.Bool("diagonal", false, "keep our metric diagonal, as Stan does")
	flag.Parse()
	runtime.GOMAXPROCS(1)
	method := nuts.Method{Tuning: mcmc.Tuning{DrawsOnly: *drawsOnly}}
	if *diagonal {
		method.Metric = mcmc.DiagonalMetric
	}
	if err := compare(context.Background(), method, *seeds); err != nil {
		log.Fatal(err)
	}
}

// tally adds up the runs of one sampler on one target.
type tally struct {
	bulk, tail, gradients, seconds float64
	divergences                    int
}

func (t *tally) add(mixing []diagnostic.Mixing, gradients, divergences int, seconds float64) {
	bulk, tail := math.Inf(1), math.Inf(1)
	for _, m := range mixing {
		bulk, tail = min(bulk, m.BulkESS), min(tail, m.TailESS)
	}
	t.bulk += bulk
	t.tail += tail
	t.gradients += float64(gradients)
	t.seconds += seconds
	t.divergences += divergences
}

func compare(ctx context.Context, method nuts.Method, seeds int) error {
	list, err := problems()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "target\tdim\tESS/1000 grad\tStan\tratio\tin the tails\tESS/s\tStan\tratio\tdivergences\tStan\tlargest KS\t")
	var perGradient, perSecond []float64
	for _, p := range list {
		ours, theirs, distance, err := race(ctx, p, method, seeds)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		byGradient, bySecond := ours.bulk/ours.gradients/(theirs.bulk/theirs.gradients), ours.bulk/ours.seconds/(theirs.bulk/theirs.seconds)
		perGradient, perSecond = append(perGradient, byGradient), append(perSecond, bySecond)
		fmt.Fprintf(table, "%s\t%d\t%.2f\t%.2f\t%.2f\t%.2f\t%.0f\t%.0f\t%.1f\t%d\t%d\t%.3f\t\n", p.name, p.target().Dim(),
			1000*ours.bulk/ours.gradients, 1000*theirs.bulk/theirs.gradients, byGradient, ours.tail/ours.gradients/(theirs.tail/theirs.gradients),
			ours.bulk/ours.seconds, theirs.bulk/theirs.seconds, bySecond, ours.divergences, theirs.divergences, distance)
	}
	fmt.Fprintf(table, "geometric mean\t\t\t\t%.2f\t\t\t\t%.1f\t\t\t\t\n", stat.GeometricMean(perGradient, nil), stat.GeometricMean(perSecond, nil))
	return table.Flush()
}

// race runs the two samplers in turn. The distance is the largest between their marginals, over the
// coordinates that Stan reports on its working scale, and shows that both sample the same density.
func race(ctx context.Context, p problem, method nuts.Method, seeds int) (ours, theirs tally, distance float64, err error) {
	program, err := programs.Compile(ctx, p.name)
	if err != nil {
		return ours, theirs, 0, err
	}
	dim := p.target().Dim()
	ourDraws, theirDraws := make([][][]float64, dim), make([][][]float64, dim)
	var names []string
	for seed := range uint64(seeds) {
		run, err := program.Sample(ctx, p.data, stan.Settings{Chains: 4, Warmup: 1000, Draws: 1000, Seed: seed + 1, CountWarmup: true})
		if err != nil {
			return ours, theirs, 0, err
		}
		start := cputime.Now()
		result, err := mcmc.Sample(ctx, func(int) (mcmc.Target, error) { return p.target(), nil }, method, mcmc.Options{Seed: seed + 1})
		if err != nil {
			return ours, theirs, 0, err
		}
		seconds := (cputime.Now() - start).Seconds()
		ours.add(result.Mixing(), result.Evaluations(), result.Divergences(), seconds)

		names = run.Names
		mixing := make([]diagnostic.Mixing, dim)
		for j, name := range names {
			mixing[j] = diagnostic.Mix(run.Draws[name])
			ourDraws[j], theirDraws[j] = append(ourDraws[j], result.Parameter(j)...), append(theirDraws[j], run.Draws[name]...)
		}
		theirs.add(mixing, run.Gradients, run.Divergences, run.Seconds)
	}
	for j, name := range names {
		if name != "rho" && !strings.HasPrefix(name, "sd_") {
			distance = max(distance, diagnostic.KSBetween(ourDraws[j], theirDraws[j]))
		}
	}
	return ours, theirs, distance, nil
}
