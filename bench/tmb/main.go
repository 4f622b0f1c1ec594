// Command tmb times lgm's INLA engine beside TMB on simulated counts, in CPU seconds on one core.
// It needs Rscript on PATH with the package TMB, and a C++ compiler.
//
// Ours is the whole posterior, with the quantiles of every latent value. TMB's is its tape, the mode and its standard errors,
// or for the two space-time models the mode alone. The last column is the largest distance from TMB's mode to our
// median of a hyperparameter, in posterior standard deviations, which shows that both fitted the same model.
//
// Arguments are pairs of a kind and a size, such as "series 10000", and replace the default list.
// With -threads, the peer is our own fit on one thread, and TMB is not needed.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/latentgo/latent/bench/internal/cputime"
	"github.com/latentgo/latent/lgm"
)

const (
	largeJobs     = "glmm 100000 series 100000 areal 100 field 100"
	spaceTimeJobs = "spacetime 32 interaction 500"
)

type job struct {
	kind string
	size int
}

func (j job) problem() problem { return kinds[j.kind](rand.New(rand.NewPCG(1, 2)), j.size) }

func parseJobs(fallback string) (jobs []job) {
	words := flag.Args()
	if len(words) == 0 {
		words = strings.Fields(fallback)
	}
	for pair := range slices.Chunk(words, 2) {
		if kinds[pair[0]] == nil || len(pair) < 2 {
			log.Fatalf("arguments are pairs of a kind and a size, as in %q", fallback)
		}
		jobs = append(jobs, job{pair[0], must(strconv.Atoi(pair[1]))})
	}
	return jobs
}

func main() {
	threads := flag.Int("threads", 1, "compare so many threads with one, in place of TMB")
	if flag.Parse(); *threads > 1 {
		compareThreads(parseJobs(largeJobs+" field 160"), *threads)
		return
	}
	runtime.GOMAXPROCS(1)
	jobs, library := parseJobs(largeJobs+" "+spaceTimeJobs), must(compileTemplate())
	fmt.Printf("%-12s %7s %9s %9s %7s %9s\n", "kind", "size", "seconds", "TMB", "ratio", "distance")
	for _, j := range jobs {
		p := j.problem()
		runtime.GC()
		start := cputime.Now()
		post := fit(p.model, lgm.Options{Engine: lgm.INLA{}, Threads: 1})
		seconds := (cputime.Now() - start).Seconds()
		peer := must(fitPeer(library, j.kind, p.peer, j.kind != "spacetime" && j.kind != "interaction"))
		fmt.Printf("%-12s %7d %9.3f %9.3f %7.1f %9.2f\n", j.kind, j.size, seconds, peer.seconds, peer.seconds/seconds, distance(post, p.hypers, peer.mode))
	}
}

func fit(model lgm.Model, options lgm.Options) *lgm.Posterior {
	post := must(lgm.Fit(context.Background(), model, options))
	must(post.Summary(context.Background(), []float64{0.025, 0.5, 0.975}))
	return post
}

func distance(post *lgm.Posterior, hypers []hyper, mode []float64) (largest float64) {
	for k, h := range hypers {
		m := must(post.Marginal(h.name))
		quantile := func(p float64) float64 { return h.domain.Working(m.Quantile(p)) }
		largest = max(largest, math.Abs(mode[k]-quantile(0.5))/((quantile(0.841)-quantile(0.159))/2))
	}
	return largest
}
