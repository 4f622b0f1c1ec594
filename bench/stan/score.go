package main

import (
	"context"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/latentgo/latent/bench/internal/cputime"
	"github.com/latentgo/latent/bench/internal/programs"
	"github.com/latentgo/latent/bench/internal/stan"
	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/internal/testdata"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/table"
)

// score is a run's cost, and the worst figures of its parameters.
type score struct {
	seconds, ess, rHat, distance float64
	divergences                  int
}

func (s score) rate() float64 { return s.ess / s.seconds }

func newScore(seconds float64, divergences int) score {
	return score{seconds: seconds, divergences: divergences, ess: math.Inf(1)}
}

func (s *score) add(c *testdata.Case, name string, chains [][]float64) {
	mixing, sorted := diagnostic.Mix(chains), slices.Concat(chains...)
	slices.Sort(sorted)
	s.ess, s.rHat = min(s.ess, mixing.BulkESS), max(s.rHat, mixing.RHat)
	s.distance = max(s.distance, c.Distance(name, func(x float64) float64 {
		return float64(sort.SearchFloat64s(sorted, x)) / float64(len(sorted))
	}))
}

// names lists the case's parameters of one kind.
func names(c *testdata.Case, kind lgm.Kind) (list []string) {
	for _, p := range c.Parameters {
		if p.Kind == kind.String() {
			list = append(list, p.Name)
		}
	}
	return list
}

func (r race) stan(ctx context.Context, c *testdata.Case) (score, error) {
	program, err := programs.Compile(ctx, c.Name)
	if err != nil {
		return score{}, err
	}
	data, err := programs.Data(c)
	if err != nil {
		return score{}, err
	}
	run, err := program.Sample(ctx, data, stan.Settings{Chains: r.chains, Warmup: warmup, Draws: draws, Seed: r.seed})
	if err != nil {
		return score{}, err
	}
	// A program calls its coefficients beta and its latent values z and w, and keeps the reference's order.
	s, fixed, hyper := newScore(run.Seconds, run.Divergences), names(c, lgm.Fixed), names(c, lgm.Hyper)
	for _, column := range run.Names {
		switch variable, _, _ := strings.Cut(column, "."); variable {
		case "z", "w":
		case "beta":
			s.add(c, fixed[0], run.Draws[column])
			fixed = fixed[1:]
		default:
			s.add(c, hyper[0], run.Draws[column])
			hyper = hyper[1:]
		}
	}
	return s, nil
}

func (r race) fit(ctx context.Context, c *testdata.Case, engine lgm.Engine) (score, error) {
	file, err := c.Files.Open("data.csv")
	if err != nil {
		return score{}, err
	}
	defer file.Close()
	start := cputime.Now()
	data, err := table.ReadCSV(file, table.Options{})
	if err != nil {
		return score{}, err
	}
	design, err := formula.Build(ctx, formula.Spec{Formula: c.Formula, Family: c.Family, FixedPrior: c.FixedPrior, Files: c.Files}, data)
	if err != nil {
		return score{}, err
	}
	posterior, err := lgm.Fit(ctx, design.Model, lgm.Options{Engine: engine, Seed: r.seed, Threads: 1})
	if err != nil {
		return score{}, err
	}
	s := newScore((cputime.Now() - start).Seconds(), posterior.Account().Divergences)
	for _, name := range append(names(c, lgm.Hyper), names(c, lgm.Fixed)...) {
		chains, err := posterior.Draws(name)
		if err != nil {
			return score{}, err
		}
		if chains != nil {
			s.add(c, name, chains)
		}
	}
	return s, nil
}
