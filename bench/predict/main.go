//go:build unix

// Command predict times every call that follows a fit, beside that fit, on simulated models.
//
//	go run ./predict [-rows 100000] [-engine auto] [-only name] [-all]
//
// Times are processor time on one thread. The first prediction includes making the Predictor. With -all it also times the
// calls that take draws, and the checks.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/latentgo/latent/bench/internal/cputime"
	"github.com/latentgo/latent/check"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/store"
)

var probabilities = []float64{0.025, 0.5, 0.975}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// measure returns the average time of that many calls.
func measure(calls int, f func()) time.Duration {
	runtime.GC()
	start := cputime.Now()
	for range calls {
		f()
	}
	return (cputime.Now() - start) / time.Duration(calls)
}

func main() {
	rows, only := flag.Int("rows", 100_000, "rows of each fit and prediction"), flag.String("only", "", "time only the models with this in their name")
	name, all := flag.String("engine", "auto", "auto or inla"), flag.Bool("all", false, "time draws and checks too")
	profile := flag.String("cpuprofile", "", "write a profile to this file")
	flag.Parse()
	runtime.GOMAXPROCS(1)
	if *profile != "" {
		must(0, pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	engine := map[string]lgm.Engine{"auto": lgm.Auto{}, "inla": lgm.INLA{}}[*name]
	if engine == nil {
		log.Fatalf("there is no engine %q here", *name)
	}
	for _, w := range workloads() {
		if strings.Contains(w.name, *only) {
			run(w, *rows, engine, *all)
		}
	}
}

func run(w workload, n int, engine lgm.Engine, all bool) {
	var (
		ctx, out       = context.Background(), tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		model, newRows = w.model(n, n, 1), w.model(n, n, 2)
		post           *lgm.Posterior
		loaded         *store.Fit
		file           bytes.Buffer
	)
	defer out.Flush()
	fit := measure(1, func() { post = must(lgm.Fit(ctx, model, lgm.Options{Engine: engine})) })
	fmt.Fprintf(out, "\n%s, %d rows (%s)\n\tms\tof the fit\nfit\t%.1f\t1\n", w.name, n, post.Account().Method, 1000*fit.Seconds())
	line := func(what string, calls int, f func()) {
		took := measure(calls, f)
		fmt.Fprintf(out, "%s\t%.3f\t%.2g\n", what, 1000*took.Seconds(), took.Seconds()/fit.Seconds())
	}
	predict := func(rows lgm.Model, scale lgm.Scale) *lgm.Prediction {
		return must(post.Predict(ctx, rows, lgm.PredictOptions{Scale: scale}))
	}
	line("predict as many rows, first", 1, func() { must(predict(newRows, lgm.Response).Summary(ctx, probabilities)) })
	line("predict as many rows, again", 1, func() { must(predict(newRows, lgm.Response).Summary(ctx, probabilities)) })
	line("save", 1, func() { must(0, must(store.New(ctx, post, nil)).Encode(&file)) })
	line(fmt.Sprintf("load %d kB", file.Len()>>10), 1, func() { loaded = must(store.Decode(ctx, &file, store.Options{})) })
	one := w.model(n, 1, 3)
	predictOne := func() { must(must(loaded.Predict(ctx, one, lgm.PredictOptions{})).Summary(ctx, probabilities)) }
	line("one row once loaded, first", 1, predictOne)
	line("one row once loaded, again", 200, predictOne)
	if one.Terms[0].Labels != nil {
		one.Terms[0].Labels = []string{"unseen"}
		line("one row of a new group", 20, predictOne)
	}
	if !all {
		return
	}
	some := w.model(n, 1000, 4)
	line("1,000 new observations", 1, func() { must(predict(some, lgm.Observation).Summary(ctx, probabilities)) })
	line("1,000 exceedances", 1, func() { must(predict(some, lgm.Response).Exceeds(ctx, 0.5)) })
	line("total of 1,000 rows", 1, func() { must(predict(some, lgm.Response).Totals(ctx, nil, nil)) })
	line("total of as many rows", 1, func() { must(predict(newRows, lgm.Response).Totals(ctx, nil, nil)) })
	line("LOO", 1, func() { must(check.LOO(ctx, post)) })
	if groups := model.Terms[0].Labels; groups != nil {
		line("leave-group-out", 1, func() { must(check.LeaveGroupOut(ctx, post, groups)) })
	}
	line("PIT", 1, func() { must(check.PIT(ctx, post, 1)) })
	line("WAIC, DIC and PSIS", 1, func() { must(check.CriteriaOf(ctx, post, check.DrawOptions{})) })
}
