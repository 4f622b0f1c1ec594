// Command funnel shows what a hierarchical scale does to NUTS, on Neal's funnel and on the eight schools.
//
// Written as it is usually stated (centred), such a model has a neck that no one step size suits. The
// sampler says so, by diverging there. A higher target acceptance helps a little. Sampling standardised
// effects (non-centred) removes the neck, unless the data are strong, when the centred form wins.
// Package lgm integrates the effects out, and so needs no such choice.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

func main() {
	out := flag.String("out", ".", "the directory for the picture")
	flag.Parse()
	if err := run(context.Background(), filepath.Join(*out, "funnel.png")); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, picture string) error {
	s := newStudy()
	for _, t := range s.trials() {
		if err := t.run(ctx, 10); err != nil {
			return err
		}
	}
	if err := s.integrate(ctx); err != nil {
		return err
	}
	s.print(os.Stdout)
	s.printIntegrated(os.Stdout)
	if err := s.figure().Save(picture); err != nil {
		return err
	}
	fmt.Println("\nwrote", picture)
	return nil
}
