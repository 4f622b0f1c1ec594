package check

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/lgm"
)

// Calibration is simulation-based calibration (Talts, Betancourt, Simpson, Vehtari and Gelman, 2018). Each replicate draws
// parameters and responses from the prior, fits them, and notes where each true value lies in its posterior. If the engine is right,
// those ranks are uniform.
type Calibration struct {
	// Model returns the model of the given responses. It is called concurrently. Its priors must be proper and all given, since
	// default priors follow the responses.
	Model func(y []float64) lgm.Model
	Rows  int
	// Replicates is the number of fits. The default is 1,000.
	Replicates int
	// Options are those of each fit. The replicates share their Threads, and Seed fixes the whole run.
	Options lgm.Options
	// Names lists the parameters to rank. The default is the hyperparameters, the coefficients and a few latent values.
	Names []string
}

// Calibrated is the result of a Calibration.
type Calibrated struct {
	Parameters []Ranks
	// Failures has the error of each replicate that could not be fitted. Warned counts the fits with a serious warning.
	Failures []error
	Warned   int
}

// Ranks tells where one parameter's true values lay.
type Ranks struct {
	Name string
	// Values has the posterior probability below the true value, for each replicate that was fitted.
	Values []float64
	// Distance is that of Kolmogorov and Smirnov from the uniform distribution. A right engine exceeds it with probability PValue.
	Distance, PValue float64
	// Coverage is the share of central 90% intervals that held the true value.
	Coverage float64
}

// Passed reports whether every replicate was fitted, and no parameter's ranks are uneven at the level of 1% for all together.
func (c *Calibrated) Passed() bool {
	return c.Failures == nil && !slices.ContainsFunc(c.Parameters, func(r Ranks) bool { return !(r.PValue > 0.01/float64(len(c.Parameters))) })
}

// Run runs the calibration.
func (c Calibration) Run(ctx context.Context) (_ *Calibrated, err error) {
	defer fault.Recover(&err)
	if c.Model == nil || c.Rows < 1 {
		return nil, fault.Input("check: a calibration needs a Model, and its number of Rows")
	}
	count, model := cmp.Or(c.Replicates, 1000), c.Model(slices.Repeat([]float64{math.NaN()}, c.Rows))
	truths, responses, err := model.Simulate(ctx, count, c.Options)
	if err != nil {
		return nil, err
	}
	if err := c.checkPriors(ctx, truths, drawOf(responses, 0)); err != nil {
		return nil, err
	}
	places, err := c.choose(truths.Names, model.Terms)
	if err != nil {
		return nil, err
	}
	outcomes := make([]outcome, count)
	err = parallel.For(ctx, c.Options.Threads, count, func(_, i int) error {
		outcomes[i] = c.replicate(ctx, i, truths, drawOf(responses, i), places)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return collect(outcomes, truths.Names, places), nil
}

// checkPriors refuses priors that change with the responses.
func (c Calibration) checkPriors(ctx context.Context, truths *lgm.Quantities, y []float64) error {
	again, _, err := c.Model(y).Simulate(ctx, 1, c.Options)
	if err != nil {
		return err
	}
	for k, name := range truths.Names {
		if k >= len(again.Names) || math.Abs(again.Draws[k][0]-truths.Draws[k][0]) > 1e-6*math.Abs(truths.Draws[k][0]) {
			return fault.Input("check: the prior of %s follows the responses, so no engine can be calibrated under it: give every prior", name)
		}
	}
	return nil
}

// choose returns the places of the parameters to rank.
func (c Calibration) choose(names []string, terms []lgm.Term) (places []int, _ error) {
	for _, name := range c.Names {
		if places = append(places, slices.Index(names, name)); places[len(places)-1] < 0 {
			return nil, fault.Input("check: the model draws no parameter %q; some names are %q", name, names[:min(len(names), 20)])
		}
	}
	if places != nil {
		return places, nil
	}
	const spread = 5
	for k, name := range names {
		// A latent value is "term[label]", and a hyperparameter of slopes "term.sd[column]".
		term, _, indexed := strings.Cut(name, "[")
		if !indexed || !slices.ContainsFunc(terms, func(t lgm.Term) bool { return t.Name == term }) || (len(names)-1-k)%(len(names)/spread+1) == 0 {
			places = append(places, k)
		}
	}
	return places, nil
}

type outcome struct {
	ranks  []float64
	warned bool
	err    error
}

func (c Calibration) replicate(ctx context.Context, i int, truths *lgm.Quantities, y []float64, places []int) (o outcome) {
	options := c.Options
	options.Threads, options.Seed, options.Source, options.Progress = 1, options.Seed+uint64(i)+1, nil, nil
	posterior, err := lgm.Fit(ctx, c.Model(y), options)
	if err != nil {
		return outcome{err: fmt.Errorf("replicate %d: %w", i+1, err)}
	}
	for _, k := range places {
		m, err := posterior.Marginal(truths.Names[k])
		if err != nil {
			return outcome{err: fmt.Errorf("replicate %d: %w", i+1, err)}
		}
		o.ranks = append(o.ranks, m.CDF(truths.Draws[k][i]))
	}
	o.warned = slices.ContainsFunc(posterior.Warnings(), lgm.Warning.Serious)
	return o
}

func collect(outcomes []outcome, names []string, places []int) *Calibrated {
	c := &Calibrated{Parameters: make([]Ranks, len(places))}
	for _, o := range outcomes {
		if o.err != nil {
			c.Failures = append(c.Failures, o.err)
		} else if o.warned {
			c.Warned++
		}
		for k, rank := range o.ranks {
			c.Parameters[k].Values = append(c.Parameters[k].Values, rank)
		}
	}
	for k := range c.Parameters {
		r := &c.Parameters[k]
		r.Name = names[places[k]]
		r.Distance, r.PValue = Uniformity(r.Values)
		for _, rank := range r.Values {
			if rank > 0.05 && rank < 0.95 {
				r.Coverage += 1 / float64(len(r.Values))
			}
		}
	}
	return c
}
