package main

import (
	"errors"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/latentgo/latent/lgm"
)

// engineFlags choose the engine and its settings.
type engineFlags struct {
	flags       *pflag.FlagSet
	name        string
	auto        lgm.Auto
	sampler     lgm.NUTS
	seed        uint64
	threads     int
	memoryLimit int64
}

func (f *engineFlags) declare(flags *pflag.FlagSet) {
	f.flags = flags
	wordFlag(flags, &f.name, "engine", "the `name` of the engine", "auto", "mode", "inla", "nuts", "exact")
	probabilityFlag(flags, &f.auto.Tolerance, "tolerance", "auto: the largest `error` in any probability (default 0.02)")
	flags.Func("budget", "auto: the `operations` that it may spend on escalating (default 6e10, about a minute)", func(text string) (err error) {
		if f.auto.Budget, err = strconv.ParseFloat(text, 64); err != nil || !(f.auto.Budget > 0) {
			return errors.New("give a number above zero")
		}
		return nil
	})
	countFlag(flags, &f.sampler.Chains, "chains", "nuts, exact: the `number` of chains (default 4)")
	countFlag(flags, &f.sampler.Warmup, "warmup", "nuts, exact: warm-up `iterations` of each chain (default 1000)")
	countFlag(flags, &f.sampler.Draws, "draws", "nuts, exact: kept `draws` of each chain (default 2000)")
	probabilityFlag(flags, &f.sampler.TargetAccept, "target-accept", "nuts, exact: the acceptance `rate` to which the step size adapts")
	flags.Uint64Var(&f.seed, "seed", 0, "the `seed` of the random numbers")
	countFlag(flags, &f.threads, "threads", "the `number` of threads, which does not change the result (default: all cores)")
	flags.Func("memory-limit", "refuse a fit that needs more than this `size`, such as 500MB (default 8GB)", func(text string) (err error) {
		f.memoryLimit, err = parseBytes(text)
		return err
	})
}

// options refuses settings that the engine would ignore.
func (f *engineFlags) options() (lgm.Options, error) {
	for _, rule := range []struct{ engines, flags []string }{
		{[]string{"auto"}, []string{"tolerance", "budget"}},
		{[]string{"nuts", "exact"}, []string{"chains", "warmup", "draws", "target-accept"}},
	} {
		if k := slices.IndexFunc(rule.flags, f.flags.Changed); k >= 0 && !slices.Contains(rule.engines, f.name) {
			return lgm.Options{}, usagef("--%s is no setting of the engine %s: leave it out, or give --engine %s",
				rule.flags[k], f.name, strings.Join(rule.engines, " or "))
		}
	}
	engine := map[string]lgm.Engine{"auto": f.auto, "mode": lgm.Mode{}, "inla": lgm.INLA{}, "nuts": f.sampler, "exact": lgm.Exact(f.sampler)}[f.name]
	return lgm.Options{Engine: engine, Seed: f.seed, Threads: f.threads, MemoryLimit: f.memoryLimit}, nil
}

// limitThreads holds the whole process, the collector included, to so many threads. Zero is no limit.
func limitThreads(threads int) {
	if threads > 0 && threads < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(threads)
	}
}
