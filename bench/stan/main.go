// Command stan runs the sampling engines of package lgm beside CmdStan's non-centred programs, on one core.
//
//	CMDSTAN=/path/to/cmdstan go run ./stan -engines nuts,exact -cases ar1-counts,epil
//
// Each chain has 1,000 + 2,000 iterations. The figure is the smallest bulk effective sample size of a
// hyperparameter or coefficient, for each second of CPU, with warm-up counted. The engine nuts samples
// only the hyperparameters. KS is the largest distance of those marginals from the reference.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"runtime"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/internal/testdata"
	"github.com/latentgo/latent/lgm"
)

const warmup, draws = 1000, 2000

func main() {
	cases := flag.String("cases", "ar1-counts,eight-schools,epil,germany,toenail,kidney,sp500", "the cases to run")
	engines := flag.String("engines", "nuts,exact", "the engines to run")
	chains := flag.Int("chains", 4, "chains for each sampler")
	seed := flag.Uint64("seed", 1, "the random seed")
	flag.Parse()
	runtime.GOMAXPROCS(1)
	r := race{chains: *chains, seed: *seed}
	known := map[string]lgm.Engine{
		"nuts":  lgm.NUTS{Chains: *chains, Warmup: warmup, Draws: draws},
		"exact": lgm.Exact{Chains: *chains, Warmup: warmup, Draws: draws},
	}
	for name := range strings.SplitSeq(*engines, ",") {
		if known[name] == nil {
			log.Fatalf("the engine is %q, and must be nuts or exact", name)
		}
		r.engines = append(r.engines, known[name])
	}
	if err := r.run(context.Background(), strings.Split(*cases, ",")); err != nil {
		log.Fatal(err)
	}
}

// race is the samplers to be compared.
type race struct {
	engines []lgm.Engine
	chains  int
	seed    uint64
}

// run prints each row as it comes, since the whole takes minutes.
func (r race) run(ctx context.Context, cases []string) error {
	fmt.Printf("%-14s %-7s %8s %7s %9s %8s %7s %6s %11s\n", "case", "sampler", "CPU s", "ESS", "ESS/s", "× Stan", "R-hat", "KS", "divergences")
	ratios := make([][]float64, len(r.engines))
	for _, name := range cases {
		c := testdata.Load(name)
		peer, err := r.stan(ctx, c)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		row := func(sampler string, s score) {
			fmt.Printf("%-14s %-7s %8.3f %7.0f %9.1f %8.1f %7.3f %6.3f %11d\n",
				name, sampler, s.seconds, s.ess, s.rate(), s.rate()/peer.rate(), s.rHat, s.distance, s.divergences)
		}
		row("Stan", peer)
		for i, engine := range r.engines {
			ours, err := r.fit(ctx, c, engine)
			if err != nil {
				return fmt.Errorf("%s by %s: %w", name, engine, err)
			}
			row(engine.String(), ours)
			ratios[i] = append(ratios[i], ours.rate()/peer.rate())
		}
	}
	for i, engine := range r.engines {
		fmt.Printf("%s: %.1f times Stan, in geometric mean over %d cases\n", engine, stat.GeometricMean(ratios[i], nil), len(cases))
	}
	return nil
}
