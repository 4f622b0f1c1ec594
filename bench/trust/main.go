// Trust counts how often the engine auto is wrong while it says that it is right, on simulated models of mixed kinds,
// against long runs of the engine exact. With folders as arguments it takes their case.json and data.csv instead.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/table"
)

var (
	first  = flag.Int("first", 0, "the number of the first model")
	count  = flag.Int("models", 132, "how many models to simulate")
	draws  = flag.Int("draws", 10000, "draws in each of the 4 chains of the reference")
	budget = flag.Float64("budget", 0, "the budget of auto")
	steps  = flag.Bool("steps", false, "print what auto did")
)

func main() {
	flag.Parse()
	tally := map[string]int{}
	if flag.NArg() > 0 {
		*first, *count = 0, flag.NArg()
	}
	for k := *first; k < *first+*count; k++ {
		spec, data, name, err := model(k)
		if err != nil {
			log.Fatal(err)
		}
		verdict, line, err := judge(context.Background(), spec, data)
		if err != nil {
			verdict, line = "failed", err.Error()
		}
		tally[verdict]++
		fmt.Printf("%3d %-50s %-8s %s\n", k, name, verdict, line)
	}
	fmt.Println(tally)
}

func model(k int) (formula.Spec, *table.Table, string, error) {
	if flag.NArg() == 0 {
		return simulate(k)
	}
	folder := flag.Arg(k)
	var c struct {
		Formula, Family string
		FixedPrior      string `json:"fixed_prior"`
	}
	text, err := os.ReadFile(filepath.Join(folder, "case.json"))
	if err == nil {
		err = json.Unmarshal(text, &c)
	}
	if err != nil {
		return formula.Spec{}, nil, "", err
	}
	file, err := os.Open(filepath.Join(folder, "data.csv"))
	if err != nil {
		return formula.Spec{}, nil, "", err
	}
	defer file.Close()
	data, err := table.ReadCSV(file, table.Options{})
	return formula.Spec{Formula: c.Formula, Family: c.Family, FixedPrior: c.FixedPrior, Files: os.DirFS(folder)}, data, filepath.Base(folder), err
}

// judge returns "right", "WRONG", "warned" if auto said that it might be wrong, or "unknown" if the reference did not mix.
func judge(ctx context.Context, spec formula.Spec, data *table.Table) (verdict, line string, err error) {
	design, err := formula.Build(ctx, spec, data)
	if err != nil {
		return "", "", err
	}
	start := time.Now()
	fit, err := lgm.Fit(ctx, design.Model, lgm.Options{Engine: lgm.Auto{Budget: *budget}, Threads: 1})
	if err != nil {
		return "", "", err
	}
	seconds := time.Since(start).Seconds()
	reference, err := lgm.Fit(ctx, design.Model, lgm.Options{Engine: lgm.Exact{Draws: *draws}, Seed: 1, Threads: 1})
	if err != nil {
		return "", "", err
	}
	c, err := compare(fit, reference)
	if err != nil {
		return "", "", err
	}
	switch {
	case slices.ContainsFunc(fit.Warnings(), func(w lgm.Warning) bool { return w.Kind == lgm.Inaccurate }):
		verdict = "warned"
	case c.rHat > 1.01:
		verdict = "unknown"
	case c.excess > 0:
		verdict = "WRONG"
	default:
		verdict = "right"
	}
	account := fit.Account()
	line = fmt.Sprintf("%6.2fs %-5.5s estimate %.3f, KS %.3f %.3f %.3f, worst %-14.14s ESS %5.0f, R-hat %.3f, %d divergent", seconds, account.Method,
		account.Error, c.distance[lgm.Hyper], c.distance[lgm.Fixed], c.distance[lgm.Latent], c.worst, c.ess, c.rHat, reference.Account().Divergences)
	if *steps {
		for _, step := range account.Steps {
			line += "\n      " + step
		}
	}
	return verdict, line, nil
}

type comparison struct {
	distance  [3]float64 // the largest of each kind
	excess    float64    // over the limit and the reference's noise
	worst     string
	ess, rHat float64
}

// compare takes all hyperparameters and coefficients, and 24 of the latent values. The limit on their Kolmogorov-Smirnov
// distance is 0.02, or 0.03 for latent values, and that on the ends of their 95% intervals is 0.01.
func compare(fit, reference *lgm.Posterior) (c comparison, err error) {
	const probes = 24
	c.excess, c.ess = math.Inf(-1), math.Inf(1)
	for kind, limit := range []float64{lgm.Hyper: 0.02, lgm.Fixed: 0.02, lgm.Latent: 0.03} {
		names := fit.Names(lgm.Kind(kind))
		for k := 0; k < len(names); k += 1 + len(names)/probes {
			ours, err := fit.Marginal(names[k])
			if err != nil {
				return c, err
			}
			chains, err := reference.Draws(names[k])
			if err != nil {
				return c, err
			}
			mixing, pooled := diagnostic.Mix(chains), slices.Sorted(slices.Values(slices.Concat(chains...)))
			gap := func(p float64) float64 { return math.Abs(ours.CDF(pooled[int(p*float64(len(pooled)))]) - p) }
			distance := 0.0
			for p := 0.01; p < 1; p += 0.01 {
				distance = max(distance, gap(p))
			}
			excess := max(distance-limit-1.7/math.Sqrt(mixing.BulkESS), max(gap(0.025), gap(0.975))-0.01-0.6/math.Sqrt(mixing.TailESS))
			if excess > c.excess {
				c.excess, c.worst = excess, names[k]
			}
			c.distance[kind], c.ess, c.rHat = max(c.distance[kind], distance), min(c.ess, mixing.BulkESS), max(c.rHat, mixing.RHat)
		}
	}
	return c, nil
}
