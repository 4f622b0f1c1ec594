package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/latentgo/latent/check"
	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/table"
)

func compareCommand() command {
	return command{
		name:    "compare",
		summary: "compare models of one response by cross-validation",
		help: `Usage: lgm compare [FILE] --formula FORMULA --formula FORMULA [flags]

Fits several models to a CSV file, and scores how well each predicts rows that it has not seen. Give --formula or --family
once for each model. One that is given once holds for all.`,
		examples: `  lgm compare sleep.csv -f 'reaction ~ days + (1 | subject)' -f 'reaction ~ days + (1 + days | subject)'
  lgm compare counts.csv -f 'y ~ x + (1 | site)' --family poisson --family negbinomial --leave-out site`,
		declare: func(flags *pflag.FlagSet) action { return newCompareRun(flags).run },
	}
}

// compareRun is the flags of one run of lgm compare.
type compareRun struct {
	formulas, families []string
	fixedPrior         string
	leaveOut           leaveOutFlag
	input              inputFlags
	engine             engineFlags
	output             outputFlags
}

func newCompareRun(flags *pflag.FlagSet) *compareRun {
	r := &compareRun{}
	flags.StringArrayVarP(&r.formulas, "formula", "f", nil, "a `model`, as response ~ terms")
	flags.StringArrayVar(&r.families, "family", []string{"gaussian"}, "an observation `model`")
	flags.StringVar(&r.fixedPrior, "fixed-prior", "", "the `prior` of every coefficient (default: scaled to the data)")
	r.leaveOut.declare(flags)
	r.engine.declare(flags)
	wordFlag(flags, &r.output.format, "format", "the `form` of the output", "table", "json", "csv")
	r.input.declare(flags)
	return r
}

func (r *compareRun) specs() (specs []formula.Spec, _ error) {
	count := max(len(r.formulas), len(r.families))
	if count < 2 || len(r.formulas) == 0 || min(len(r.formulas), len(r.families)) > 1 && len(r.formulas) != len(r.families) {
		return nil, usagef("there are %d formulas and %d families: give two or more models, with each flag once or once for each", len(r.formulas), len(r.families))
	}
	response := func(text string) string {
		left, _, _ := strings.Cut(text, "~")
		return strings.Join(strings.Fields(left), "")
	}
	for k := range count {
		spec := formula.Spec{Formula: r.formulas[k%len(r.formulas)], Family: r.families[k%len(r.families)], FixedPrior: r.fixedPrior,
			Files: userFiles{}, MemoryLimit: r.engine.memoryLimit}
		if a, b := response(r.formulas[0]), response(spec.Formula); a != b {
			return nil, usagef("densities of %s and of %s cannot be compared: give every model the same response (the family lognormal fits a logarithm)", a, b)
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

func (r *compareRun) run(ctx context.Context, c console, args []string) error {
	specs, err := r.specs()
	if err != nil {
		return err
	}
	options, err := r.engine.options()
	if err != nil {
		return err
	}
	limitThreads(options.Threads)
	data, err := r.input.readArgument(ctx, c, args)
	if err != nil {
		return err
	}
	result := &comparison{specs: specs}
	for k, spec := range specs {
		warnings, err := r.score(ctx, spec, data, options, result)
		for _, warning := range warnings {
			c.warn(fmt.Sprintf("model %d: %s", k+1, warning))
		}
		if err != nil {
			return fmt.Errorf("model %d: %s", k+1, describe(err))
		}
	}
	if result.differences, err = check.Compare(result.scores...); err != nil {
		return err
	}
	if result.stacking, err = check.StackingWeights(result.scores...); err != nil {
		return err
	}
	if result.probabilities, err = check.EvidenceWeights(result.posteriors...); err != nil {
		result.probabilities = slices.Repeat([]float64{math.NaN()}, len(specs))
		c.warn("note: " + strings.TrimPrefix(err.Error(), "check: "))
	}
	return r.output.print(c.out, section{result.writeText, result.writeJSON, result.writeCSV})
}

// score fits a model and adds it to the comparison.
func (r *compareRun) score(ctx context.Context, spec formula.Spec, data *table.Table, options lgm.Options, to *comparison) (warnings []string, err error) {
	f, err := fitTable(ctx, spec, data, options)
	if err != nil {
		return f.dataWarnings(), err
	}
	score, err := r.leaveOut.score(ctx, f)
	to.scores, to.posteriors = append(to.scores, score), append(to.posteriors, f.posterior)
	return f.warnings(), err
}
