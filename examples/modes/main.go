// Command modes shows two things that NUTS cannot do alone.
//
// It cannot cross between separated modes. One chain looks healthy, chains from dispersed starts raise
// R-hat, and parallel tempering finds the modes' weights.
//
// Nor can it move a discrete parameter. A change point is drawn by Gibbs sampling, in turn with NUTS.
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
	out := flag.String("out", ".", "the directory for the picture")
	seed := flag.Uint64("seed", 1, "the random seed")
	flag.Parse()
	if err := run(context.Background(), *seed, filepath.Join(*out, "modes.png")); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, seed uint64, picture string) error {
	attempts, err := sampleMixture(ctx, 4000, seed)
	if err != nil {
		return err
	}
	printAttempts(os.Stdout, attempts)
	counts := simulateCounts()
	result, err := sampleChange(ctx, counts, 4000, seed)
	if err != nil {
		return err
	}
	printChange(os.Stdout, counts, result)
	figure := report.Figure{Plots: append(plotAttempts(attempts), plotChange(counts, result)...)}
	if err := figure.Save(picture); err != nil {
		return err
	}
	fmt.Println("\nwrote", picture)
	return nil
}
