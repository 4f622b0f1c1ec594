// Package programs holds the Stan programs of the benchmarks, non-centred and vectorised, with their data.
package programs

import (
	"context"
	"embed"

	"github.com/latentgo/latent/bench/internal/stan"
)

//go:embed *.stan
var sources embed.FS

// Compile returns the program of that name. Those of the reference cases are named after them.
func Compile(ctx context.Context, name string) (*stan.Program, error) {
	source, err := sources.ReadFile(name + ".stan")
	if err != nil {
		return nil, err
	}
	return stan.Compile(ctx, string(source))
}
