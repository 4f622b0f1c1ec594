package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/table"
)

func fitCommand() command {
	return command{
		name:    "fit",
		summary: "fit a model to a CSV file",
		help: `Usage: lgm fit [FILE] --formula FORMULA [flags]

Fits a model to a CSV file, or to standard input, and prints the posterior of every parameter.

Terms:    x, factor(g), a*b, log(x), scale(x), I(x^2), offset(log(e)), weekday(d), fourier(d, period=365.25, k=2),
          (1 + x | g), iid, ar1, ar, ou, rw1, rw2, seasonal, besag, bym2, leroux, matern
Families: gaussian, student_t, poisson, negbinomial, zero_inflated_poisson, zero_inflated_negbinomial,
          hurdle_poisson, hurdle_negbinomial, bernoulli, binomial, betabinomial, beta, gamma, lognormal,
          tweedie, weibull, stochvol`,
		examples: `  lgm fit sleep.csv --formula 'reaction ~ days + (1 + days | subject)'
  lgm fit trials.csv --formula 'effect ~ 1 + iid(study, sd=half_normal(0.5))' --family 'gaussian(known_sd=se)'
  lgm fit sales.csv --formula 'units ~ weekday(date) + rw2(date)' --family negbinomial --format json
  lgm fit cases.csv --family poisson --formula 'y ~ offset(log(E)) + bym2(fips, graph="map.geojson", id="GEOID")'
  lgm fit soil.csv --formula 'log(zinc) ~ dist + matern(east, north)'`,
		declare: func(flags *pflag.FlagSet) action { return newFitRun(flags).run },
	}
}

// extra is a feature of lgm fit with flags of its own.
type extra interface {
	declare(flags *pflag.FlagSet)
	// check refuses bad flags before any work is done.
	check(r *fitRun) error
	// after does the feature's work, if its flags ask for it, and returns what to print.
	// Under --by it runs for several groups at once.
	after(ctx context.Context, r *fitRun, f *fitted) (section, error)
}

func extras() []extra {
	return []extra{&saveFlag{}, &criteriaFlag{}, &fittedFlag{}, &reportFlag{}, &geojsonFlag{}}
}

// fitRun is the flags of one run of lgm fit.
type fitRun struct {
	spec      formula.Spec
	source    string // the data's file, if one is named
	by        string // the column whose groups are fitted one by one, or empty
	batchFile string // where the groups' fits are saved, or empty
	input     inputFlags
	engine    engineFlags
	output    outputFlags
	extras    []extra
}

func newFitRun(flags *pflag.FlagSet) *fitRun {
	r := &fitRun{spec: formula.Spec{Files: userFiles{}, Priors: map[string]string{}}, extras: extras()}
	flags.StringVarP(&r.spec.Formula, "formula", "f", "", "the `model`, as response ~ terms")
	flags.StringVar(&r.spec.Family, "family", "gaussian", "the observation `model`")
	flags.StringVar(&r.spec.FixedPrior, "fixed-prior", "", "the `prior` of every coefficient: normal(m, s) or flat (default: scaled to the data)")
	flags.Func("prior", "the prior of one coefficient, as `name=prior`; may be repeated", func(text string) error {
		at := strings.LastIndex(text, "=")
		if at < 1 || at == len(text)-1 {
			return errors.New("write it as in --prior 'dose=normal(0, 1)'")
		}
		r.spec.Priors[strings.TrimSpace(text[:at])] = text[at+1:]
		return nil
	})
	flags.StringVar(&r.by, "by", "", "fit the rows of each label in this `column` on their own")
	r.engine.declare(flags)
	r.output.declare(flags)
	for _, e := range r.extras {
		e.declare(flags)
	}
	r.input.declare(flags)
	return r
}

func (r *fitRun) run(ctx context.Context, c console, args []string) error {
	if len(args) > 0 {
		r.source = args[0]
	}
	options, err := r.check()
	if err != nil {
		return err
	}
	limitThreads(options.Threads)
	data, err := r.input.readArgument(ctx, c, args)
	if err != nil {
		return err
	}
	if r.by != "" {
		return r.fitGroups(ctx, c, data, options)
	}
	return r.fitWhole(ctx, c, data, options)
}

func (r *fitRun) check() (lgm.Options, error) {
	if r.spec.Formula == "" {
		return lgm.Options{}, usagef("give the model, as in --formula 'y ~ x + (1 | site)': see lgm fit --help")
	}
	for _, e := range r.extras {
		if err := e.check(r); err != nil {
			return lgm.Options{}, err
		}
	}
	r.spec.MemoryLimit = r.engine.memoryLimit
	return r.engine.options()
}

func (r *fitRun) fitWhole(ctx context.Context, c console, data *table.Table, options lgm.Options) error {
	bar := newProgressBar(c)
	options.Progress = bar.update
	result, err := r.fit(ctx, table.Group{Rows: data}, options)
	if bar.clear(); err == nil {
		err = r.output.print(c.out, result.sections...)
	}
	if err != nil || r.output.format != "table" || !isTerminal(c.out) { // or else they are on the screen already
		for _, warning := range result.warnings {
			c.warn(warning)
		}
	}
	return err
}

// fit fits one group of rows, and computes all that is to be printed of it.
func (r *fitRun) fit(ctx context.Context, g table.Group, options lgm.Options) (result groupResult, err error) {
	f, err := fitTable(ctx, r.spec, g.Rows, options)
	if err != nil {
		return groupResult{warnings: f.dataWarnings()}, err
	}
	sections := make([]section, 1+len(r.extras))
	sections[0], err = summarize(ctx, f, r.output)
	for k := 0; k < len(r.extras) && err == nil; k++ {
		sections[1+k], err = r.extras[k].after(ctx, r, f)
	}
	if err != nil {
		sections = nil
	}
	return groupResult{sections, f.warnings(), f.saved}, err
}
