package mcmc

import (
	"fmt"
	"slices"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/internal/fault"
)

// Result holds the draws of a run.
type Result struct {
	Names  []string // of the elements of a draw
	Chains []Chain
}

// Chain is the record of one chain.
type Chain struct {
	Trace              // what came after warm-up
	Warmup      *Trace // nil unless Options.KeepWarmup was set
	Evaluations int    // of the target in all transitions, warm-up included
}

// Trace is a sequence of draws, each with the transition that led to it.
type Trace struct {
	Draws       [][]float64
	Transitions []Transition
}

func newResult(chains []Chain, options Options) (*Result, error) {
	width := len(chains[0].Draws[0])
	for i, chain := range chains {
		if len(chain.Draws[0]) != width {
			return nil, fault.Input("mcmc: the draws of chain %d have %d values, and those of chain 1 have %d", i+1, len(chain.Draws[0]), width)
		}
	}
	names := slices.Clone(options.Names)
	for len(names) < width {
		names = append(names, fmt.Sprintf("x[%d]", len(names)+1))
	}
	return &Result{Names: names, Chains: chains}, nil
}

// Parameter returns element j of every draw, chain by chain, as package diagnostic takes it.
func (r *Result) Parameter(j int) [][]float64 {
	chains := make([][]float64, len(r.Chains))
	for c, chain := range r.Chains {
		chains[c] = make([]float64, len(chain.Draws))
		for i, draw := range chain.Draws {
			chains[c][i] = draw[j]
		}
	}
	return chains
}

// Pooled returns element j of every draw, one chain after another.
func (r *Result) Pooled(j int) []float64 { return slices.Concat(r.Parameter(j)...) }

// Mixing returns the R-hat and the effective sample sizes of each element.
func (r *Result) Mixing() []diagnostic.Mixing {
	var analyzer diagnostic.Analyzer
	mixing := make([]diagnostic.Mixing, len(r.Names))
	for j := range mixing {
		mixing[j] = analyzer.Mix(r.Parameter(j))
	}
	return mixing
}

// Divergences returns the number of divergent transitions after warm-up.
func (r *Result) Divergences() int {
	return r.count(func(t Transition) bool { return t.Divergent })
}

// Evaluations returns how often the transitions evaluated the target, warm-up included.
func (r *Result) Evaluations() int {
	total := 0
	for _, chain := range r.Chains {
		total += chain.Evaluations
	}
	return total
}

func (r *Result) count(holds func(Transition) bool) int {
	total := 0
	for _, chain := range r.Chains {
		for _, t := range chain.Transitions {
			if holds(t) {
				total++
			}
		}
	}
	return total
}
