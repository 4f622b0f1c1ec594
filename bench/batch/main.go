// Command batch takes thousands of daily sales series from their tables through to 28-day forecasts, on one core, and
// races glmmTMB on a sample of them. It needs Rscript on PATH with the package glmmTMB.
//
// Both fit the same negative binomial model. glmmTMB gives each day's mean with its standard error, as our scale
// "response" does. The scale "observation" goes further, to the distribution of each day's sales.
// Our time includes the simulation, and glmmTMB's excludes R's start and a first fit.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"runtime"
	"slices"

	"github.com/latentgo/latent/bench/internal/cputime"
	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
)

const common = "units ~ date + weekday(date) + fourier(date, period=365.25, k=2) + promotion"

// trend is one model of the race.
type trend struct {
	name, formula string
	scale         lgm.Scale
}

func main() {
	count := flag.Int("series", 5000, "how many series to forecast")
	sample := flag.Int("sample", 20, "how many of them glmmTMB forecasts too")
	flag.Parse()
	runtime.GOMAXPROCS(1)
	fmt.Printf("%-7s %-12s %7s %7s %9s %11s %7s %10s %9s  %s\n", "trend", "scale", "series", "failed", "ours ms", "glmmTMB ms", "ratio", "means off", "90% cover", "live MB by quarter")
	for _, t := range []trend{{name: "linear", formula: common}, {name: "ar1", formula: common + ` + ar1(date, step="week")`}} {
		seconds, means, err := runPeer(t.name, max(1, min(*sample, *count)))
		if err != nil {
			log.Fatal(err)
		}
		for _, t.scale = range []lgm.Scale{lgm.Response, lgm.Observation} {
			race(context.Background(), t, max(1, *count), seconds, means)
		}
	}
}

func race(ctx context.Context, t trend, count int, theirs float64, theirMeans [][]float64) {
	keys := func(yield func(int) bool) {
		for k := 0; k < count && yield(k); k++ {
		}
	}
	var (
		means          [][]float64
		heap           string
		failed, inside int
	)
	start := cputime.Now()
	for outcome := range lgm.Batch(ctx, keys, lgm.Options{Engine: lgm.INLA{}}, t.forecast) {
		k := outcome.Input
		if inside += outcome.Output.inside; outcome.Err != nil {
			log.Printf("series %d: %v", k, outcome.Err)
			failed++
		}
		if k < len(theirMeans) {
			means = append(means, outcome.Output.means)
		}
		if (k+1)%max(count/4, 1) == 0 {
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			heap += fmt.Sprintf(" %.1f", float64(memory.HeapAlloc)/1e6)
		}
	}
	ours := (cputime.Now() - start).Seconds() / float64(count)

	var differences []float64
	for k, series := range means {
		for day, mean := range series {
			differences = append(differences, math.Abs(mean/theirMeans[k][day]-1))
		}
	}
	slices.Sort(differences)
	cover := "-"
	if t.scale == lgm.Observation {
		cover = fmt.Sprintf("%.1f%%", 100*float64(inside)/float64(horizon*(count-failed)))
	}
	fmt.Printf("%-7s %-12v %7d %7d %9.2f %11.1f %7.1f %9.1f%% %9s %s\n", t.name, t.scale, count, failed, 1e3*ours, 1e3*theirs, theirs/ours,
		100*differences[len(differences)/2], cover, heap)
}

type forecast struct {
	means  []float64
	inside int // how many of the simulated future days lie within their 90% interval
}

func (t trend) forecast(ctx context.Context, k int, options lgm.Options) (f forecast, _ error) {
	s := simulate(k)
	data, err := s.table()
	if err != nil {
		return f, err
	}
	design, err := formula.Build(ctx, formula.Spec{Formula: t.formula, Family: "negbinomial"}, data.Slice(0, days))
	if err != nil {
		return f, err
	}
	posterior, err := lgm.Fit(ctx, design.Model, options)
	if err != nil {
		return f, err
	}
	future, err := design.Coding.Apply(ctx, data.Slice(days, days+horizon))
	if err != nil {
		return f, err
	}
	prediction, err := posterior.Predict(ctx, future, lgm.PredictOptions{Scale: t.scale})
	if err != nil {
		return f, err
	}
	estimates, err := prediction.Summary(ctx, []float64{0.05, 0.5, 0.95})
	for day, e := range estimates {
		f.means = append(f.means, e.Mean)
		if actual := s.units[days+day]; e.Quantiles[0] <= actual && actual <= e.Quantiles[2] {
			f.inside++
		}
	}
	return f, err
}
