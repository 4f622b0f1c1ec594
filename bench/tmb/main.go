// Command tmb times lgm's INLA engine beside TMB on simulated counts, in CPU seconds on one core.
// It needs Rscript on PATH with the package TMB, and a C++ compiler.
//
// Ours is the whole posterior, with the quantiles of every latent value. TMB's is its tape, the mode and its standard errors,
// or for the two space-time models the mode alone. The last column is the largest distance from TMB's mode to our
// median of a hyperparameter, in posterior standard deviations, which shows that both fitted the same model.
//
// Arguments are pairs of a kind and a size, such as "series 10000", and replace the default list.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/latentgo/latent/bench/internal/cputime"
	"github.com/latentgo/latent/lgm"
)

const defaultJobs = "glmm 100000 series 100000 areal 100 field 100 spacetime 32 interaction 500"

func main() {
	runtime.GOMAXPROCS(1)
	jobs := os.Args[1:]
	if len(jobs) == 0 {
		jobs = strings.Fields(defaultJobs)
	}
	library := must(compileTemplate())
	fmt.Printf("%-12s %7s %9s %9s %7s %9s\n", "kind", "size", "seconds", "TMB", "ratio", "distance")
	for ; len(jobs) > 0; jobs = jobs[2:] {
		kind := jobs[0]
		if kinds[kind] == nil || len(jobs) < 2 {
			log.Fatalf("arguments are pairs of a kind and a size, as in %q", defaultJobs)
		}
		size := must(strconv.Atoi(jobs[1]))
		p := kinds[kind](rand.New(rand.NewPCG(1, 2)), size)
		post, seconds := fit(p.model)
		peer := must(fitPeer(library, kind, p.peer, kind != "spacetime" && kind != "interaction"))
		fmt.Printf("%-12s %7d %9.3f %9.3f %7.1f %9.2f\n", kind, size, seconds, peer.seconds, peer.seconds/seconds, distance(post, p.hypers, peer.mode))
	}
}

func fit(model lgm.Model) (post *lgm.Posterior, seconds float64) {
	runtime.GC()
	start := cputime.Now()
	post = must(lgm.Fit(context.Background(), model, lgm.Options{Engine: lgm.INLA{}, Threads: 1}))
	must(post.Summary(context.Background(), []float64{0.025, 0.5, 0.975}))
	return post, (cputime.Now() - start).Seconds()
}

func distance(post *lgm.Posterior, hypers []hyper, mode []float64) (largest float64) {
	for k, h := range hypers {
		m := must(post.Marginal(h.name))
		quantile := func(p float64) float64 { return h.domain.Working(m.Quantile(p)) }
		largest = max(largest, math.Abs(mode[k]-quantile(0.5))/((quantile(0.841)-quantile(0.159))/2))
	}
	return largest
}
