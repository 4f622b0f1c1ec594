package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"runtime"
	"text/tabwriter"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/diagnostic"
	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/nuts"
	"github.com/latentgo/latent/report"
)

// plan is the size of the experiments.
type plan struct {
	warmup int
	effort float64   // multiplies the numbers of draws
	shares []float64 // HMC's lengths, as shares of NUTS's mean length
	seed   uint64
}

// score is how one chain did after warm-up.
type score struct {
	length    float64 // of a trajectory, on average
	ess       float64 // the smallest, of any coordinate or its squared deviation
	gradients float64
}

func (s score) efficiency() float64 { return s.ess / s.gradients }

// contest is NUTS against HMC on one target.
type contest struct {
	problem
	nuts score
	hmc  []score
}

// compete gives each length of HMC about as many gradients as NUTS took. With as many draws instead, a
// short trajectory that goes nowhere would be credited with the one effective draw of any chain, at a low price.
func (p plan) compete(ctx context.Context, problems []problem) ([]contest, error) {
	contests := make([]contest, len(problems))
	draws := func(c *contest) int { return int(p.effort * float64(c.draws)) }
	err := each(len(contests), func(i int) (err error) {
		c := &contests[i]
		c.problem, c.hmc = problems[i], make([]score, len(p.shares))
		method := nuts.Method{Tuning: identity(0.6), Slice: true, MaxDepth: 12}
		c.nuts, err = p.measure(ctx, c.problem, method, draws(c), 1)
		return err
	})
	if err != nil {
		return nil, err
	}
	return contests, each(len(contests)*len(p.shares), func(i int) (err error) {
		c, k := &contests[i/len(p.shares)], i%len(p.shares)
		share := p.shares[k]
		method := mcmc.HMC{Tuning: identity(0.65), Length: share * c.nuts.length, MaxSteps: 1 << 13}
		thin := max(1, int(0.25/share)) // saves memory, where successive draws are alike anyway
		c.hmc[k], err = p.measure(ctx, c.problem, method, int(float64(draws(c))/share)/thin, thin)
		return err
	})
}

func identity(accept float64) mcmc.Tuning {
	return mcmc.Tuning{Metric: mcmc.FixedMetric, TargetAccept: accept}
}

// each runs n tasks on all processors, the last first, since those are the longest.
func each(n int, task func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := n - 1; i >= 0; i-- {
		group.Go(func() error { return task(i) })
	}
	return group.Wait()
}

func (p plan) measure(ctx context.Context, problem problem, method mcmc.Method, draws, thin int) (score, error) {
	result, err := mcmc.Sample(ctx, mcmc.Shared(problem.target()), method, mcmc.Options{
		Chains: 1, Warmup: p.warmup, Draws: draws, Thin: thin, Start: [][]float64{problem.start}, Seed: p.seed,
	})
	if err != nil {
		return score{}, err
	}
	s := score{ess: math.Inf(1)}
	for _, t := range result.Chains[0].Transitions {
		s.gradients += float64(t.Evaluations)
		s.length += float64(t.Evaluations) * t.StepSize / float64(draws*thin)
	}
	for j := range result.Names {
		chain := result.Parameter(j)
		s.ess = min(s.ess, diagnostic.MeanESS(chain))
		floats.AddConst(-stat.Mean(chain[0], nil), chain[0])
		floats.Mul(chain[0], chain[0])
		s.ess = min(s.ess, diagnostic.MeanESS(chain))
	}
	return s, nil
}

func (c contest) best() (best score) {
	for _, s := range c.hmc {
		if best == (score{}) || s.efficiency() > best.efficiency() {
			best = s
		}
	}
	return best
}

func printContests(w io.Writer, contests []contest) {
	fmt.Fprintln(w, "Smallest ESS for 1,000 gradients, with the identity metric")
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "target\tdim\tNUTS\tits ESS\tbest HMC\tat length\tNUTS / best HMC\t  HMC at each length")
	shortest, longest := math.Inf(1), 0.0
	for _, c := range contests {
		best := c.best()
		shortest, longest = min(shortest, best.length), max(longest, best.length)
		fmt.Fprintf(table, "%s\t%d\t%.3g\t%.0f\t%.3g\t%.3g\t%.2f\t", c.name, len(c.start),
			1000*c.nuts.efficiency(), c.nuts.ess, 1000*best.efficiency(), best.length, c.nuts.efficiency()/best.efficiency())
		for _, s := range c.hmc {
			fmt.Fprintf(table, "  %.3g: %.3g", s.length, 1000*s.efficiency())
		}
		if best == c.hmc[0] || best == c.hmc[len(c.hmc)-1] {
			fmt.Fprint(table, "  (the best may lie beyond the grid)")
		}
		fmt.Fprintln(table)
	}
	table.Flush()
	fmt.Fprintf(w, "HMC's best length varies %.0f-fold. Where an ESS is below 100, its row is rough.\n", longest/shortest)
}

func (c contest) plot() report.Plot {
	var lengths, efficiencies []float64
	for _, s := range c.hmc {
		lengths, efficiencies = append(lengths, s.length), append(efficiencies, 1000*s.efficiency())
	}
	return report.Plot{
		Title: c.name,
		X:     report.Axis{Label: "length of trajectory", Log: true},
		Y:     report.Axis{Label: "ESS for 1,000 gradients", Max: 1400 * max(c.nuts.efficiency(), c.best().efficiency())},
		Layers: []report.Layer{
			report.Line{Name: "HMC", X: lengths, Y: efficiencies, Style: report.Style{Color: report.Blue}},
			report.Points{X: lengths, Y: efficiencies, Style: report.Style{Color: report.Blue}},
			report.HRule{Name: "NUTS", Y: 1000 * c.nuts.efficiency(), Style: report.Style{Color: report.Red}},
		},
	}
}
