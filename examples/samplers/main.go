// Command samplers repeats two classic experiments.
//
// Hoffman and Gelman (2014) set NUTS against HMC with every length of trajectory, on four targets. They
// found that HMC's best length varies 100-fold between targets, and that NUTS, untuned, is level with the
// best HMC on two regressions and about three times ahead on a Gaussian and a volatility model.
//
// Roberts, Gelman and Gilks (1997) showed that in many dimensions a random walk is best when it accepts
// 0.234 of its proposals, and that its efficiency then falls as 1/d.
//
// The default run is short, and so its figures are rough. With -full it takes many minutes.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/latentgo/latent/report"
)

func main() {
	full := flag.Bool("full", false, "run ten lengths of trajectory, and long chains")
	out := flag.String("out", ".", "the directory for the picture")
	seed := flag.Uint64("seed", 1, "the random seed")
	flag.Parse()
	p := plan{warmup: 60, effort: 1, shares: []float64{0.125, 0.25, 0.5, 1}, seed: *seed}
	if *full {
		p.warmup, p.effort, p.shares = 500, 10, []float64{0.0625, 0.09, 0.125, 0.18, 0.25, 0.35, 0.5, 0.7, 1, 2}
	}
	if err := run(context.Background(), p, filepath.Join(*out, "samplers.png")); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, p plan, picture string) error {
	contests, err := p.compete(ctx, problems())
	if err != nil {
		return err
	}
	printContests(os.Stdout, contests)
	walks, err := p.walk(ctx, []int{2, 4, 8, 16, 32, 64})
	if err != nil {
		return err
	}
	printWalks(os.Stdout, walks)
	if err := draw(contests, walks).Save(picture); err != nil {
		return err
	}
	fmt.Println("\nwrote", picture)
	return nil
}

func draw(contests []contest, walks []walk) report.Figure {
	figure := report.Figure{Columns: 3}
	for _, c := range contests {
		figure.Plots = append(figure.Plots, c.plot())
	}
	figure.Plots = append(figure.Plots, plotWalks(walks)...)
	return figure
}
