package main

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/latentgo/latent/lgm"
)

// compareThreads takes turns between one thread and several, and prints the median seconds by the clock.
func compareThreads(jobs []job, threads int) {
	const turns = 9
	fmt.Printf("%-12s %7s %6s %9s %9s %7s\n", "kind", "size", "engine", "one", "several", "ratio")
	for _, j := range jobs {
		model := j.problem().model
		for _, engine := range []lgm.Engine{lgm.INLA{}, lgm.Auto{}} {
			var seconds [2][]float64
			for range turns {
				for k, count := range []int{1, threads} {
					runtime.GOMAXPROCS(count)
					runtime.GC()
					start := time.Now()
					fit(model, lgm.Options{Engine: engine, Threads: count})
					seconds[k] = append(seconds[k], time.Since(start).Seconds())
				}
			}
			slices.Sort(seconds[0])
			slices.Sort(seconds[1])
			one, several := seconds[0][turns/2], seconds[1][turns/2]
			fmt.Printf("%-12s %7d %6s %9.3f %9.3f %7.2f\n", j.kind, j.size, engine, one, several, one/several)
		}
	}
}
