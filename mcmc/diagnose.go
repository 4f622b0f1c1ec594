package mcmc

import (
	"fmt"
	"math"

	"github.com/latentgo/latent/diagnostic"
)

// Symptom is a kind of sign that draws are not to be trusted.
type Symptom int

// The symptoms, gravest first.
const (
	Divergences    Symptom = iota + 1 // some transitions after warm-up diverged
	HighRHat                          // an R-hat is above 1.01
	LowESS                            // an effective sample size is below 100 for each chain, or unknown
	LowEBFMI                          // a chain's E-BFMI is below 0.3
	SaturatedDepth                    // some trajectories were cut short
)

// Problem is a symptom found in a result.
type Problem struct {
	Symptom Symptom
	Finding string // what was seen, and what it means
	Mend    string // what to do about it
}

// String returns the finding and its mend.
func (p Problem) String() string { return p.Finding + " " + p.Mend }

// Diagnose lists what speaks against the draws. An empty list proves nothing: chains that all missed the
// same mode look healthy.
func (r *Result) Diagnose() []Problem { return r.diagnose(r.Mixing()) }

func (r *Result) diagnose(mixing []diagnostic.Mixing) []Problem {
	var problems []Problem
	report := func(symptom Symptom, mend, format string, args ...any) {
		problems = append(problems, Problem{symptom, fmt.Sprintf(format, args...), mend})
	}
	draws := r.count(func(Transition) bool { return true })

	if n := r.Divergences(); n > 0 {
		report(Divergences, "Reparametrise where they happened (non-centre a hierarchical scale), or raise TargetAccept to 0.95 or 0.99.",
			"%d of %d transitions diverged: the density curves too sharply for the step size somewhere, or could not be computed, and the draws may miss that region.", n, draws)
	}
	if n, j, worst := exceeding(mixing, 1.01, func(m diagnostic.Mixing) float64 { return m.RHat }); n > 0 {
		report(HighRHat, "Run longer, warm-up included. If the chains stay apart, there are several modes: use Tempering.",
			"R-hat is above 1.01 for %d of %d parameters, and %.3f for %s: the chains, or their halves, disagree.", n, len(mixing), worst, r.Names[j])
	}
	enough := 100 * float64(len(r.Chains))
	if n, j, worst := exceeding(mixing, -enough, func(m diagnostic.Mixing) float64 { return -leastESS(m) }); n > 0 {
		report(LowESS, "Take more draws.",
			"The effective sample size is below %.0f for %d of %d parameters, and %.0f for %s: means and quantiles are imprecise.", enough, n, len(mixing), -worst, r.Names[j])
	} else if n, _, _ := exceeding(mixing, 0, func(m diagnostic.Mixing) float64 { return m.BulkESS }); n == 0 {
		report(LowESS, "Take more draws, and check the start and the step size.",
			"No effective sample size can be found: the chains are too short, or never moved.")
	}
	if n, c, worst := exceeding(r.Chains, -0.3, func(c Chain) float64 { return -c.EBFMI() }); n > 0 {
		report(LowEBFMI, "Reparametrise: the usual causes are a funnel and heavy tails.",
			"E-BFMI is below 0.3 in %d of %d chains, and %.2f in chain %d: the energy changes too slowly for the tails to be explored.", n, len(r.Chains), -worst, c+1)
	}
	if n := r.count(func(t Transition) bool { return t.Saturated }); n > 0 {
		report(SaturatedDepth, "Check the gradient with CheckGradient. If it is right, try DenseMetric, or raise MaxDepth (MaxSteps for HMC).",
			"%d of %d trajectories were cut off at the limit on their length, which costs efficiency but adds no bias.", n, draws)
	}
	return problems
}

// leastESS is the smaller effective sample size. That of the tails does not exist for a parameter that
// is often at its largest value.
func leastESS(m diagnostic.Mixing) float64 {
	if m.TailESS < m.BulkESS {
		return m.TailESS
	}
	return m.BulkESS
}

// exceeding counts the items whose figure is above the limit, and finds the highest.
func exceeding[T any](items []T, limit float64, figure func(T) float64) (count, at int, worst float64) {
	worst = math.Inf(-1)
	for i, item := range items {
		if value := figure(item); value > limit {
			count++
			if value > worst {
				at, worst = i, value
			}
		}
	}
	return count, at, worst
}

// EBFMI returns [diagnostic.EBFMI] of the trace's energies. It is NaN for a kernel that has none.
func (t *Trace) EBFMI() float64 {
	energy := make([]float64, len(t.Transitions))
	for i, transition := range t.Transitions {
		energy[i] = transition.Energy
	}
	return diagnostic.EBFMI(energy)
}
