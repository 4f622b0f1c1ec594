package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/store"
	"github.com/latentgo/latent/table"
)

// groupResult is what is printed of one group of rows.
type groupResult struct {
	sections []section
	warnings []string
	saved    *store.Fit // under --by with --save
}

// fitGroups fits each group of rows on its own.
func (r *fitRun) fitGroups(ctx context.Context, c console, data *table.Table, options lgm.Options) error {
	if err := r.sharedMistake(ctx, data); err != nil {
		return err
	}
	groups := groupRun{console: c, output: r.output, column: r.by, job: r.fit}
	if r.batchFile == "" {
		return groups.run(ctx, data, options)
	}
	return saveGroups(r.batchFile, r.by, func(keep func(string, groupResult, error) error) error {
		groups.keep = keep
		return groups.run(ctx, data, options)
	})
}

// sharedMistake returns a mistake that every group would report, such as a misspelt name. That is one which the first
// row, the last row and the whole table give in the same words.
func (r *fitRun) sharedMistake(ctx context.Context, data *table.Table) (shared error) {
	for _, rows := range []*table.Table{data.Slice(0, 1), data.Slice(data.Len()-1, data.Len()), data} {
		_, err := formula.Build(ctx, r.spec, rows)
		if err == nil || shared != nil && err.Error() != shared.Error() {
			return nil
		}
		shared = err
	}
	return shared
}

// groupRun runs a job for the rows of each label of a column, on a pool of workers.
type groupRun struct {
	console
	output outputFlags
	column string
	job    func(context.Context, table.Group, lgm.Options) (groupResult, error)
	// keep, if it is not nil, gets each outcome in order.
	keep func(key string, result groupResult, failure error) error
}

// run prints the results in order as they come. A group that fails is reported and leaves the others running,
// and the error is then a groupsFailed.
func (g groupRun) run(ctx context.Context, data *table.Table, options lgm.Options) error {
	groups, err := data.Split(g.column)
	if err != nil {
		return fmt.Errorf("the keys of the groups: %w", err)
	}
	for _, note := range data.Notes() {
		g.warn("warning: " + note)
	}
	p, bar, shared := g.output.newPrinter(g.out), newProgressBar(g.console), isTerminal(g.out)
	defer bar.clear()
	if p.format == "json" {
		p.json.open("", '{')
		p.json.text("by", g.column)
		p.json.open("groups", '[')
	}
	done, failed := 0, 0
	for outcome := range lgm.Batch(ctx, slices.Values(groups), options, g.job) {
		if err := ctx.Err(); err != nil {
			return err
		}
		key, result := outcome.Input.Key, outcome.Output
		if shared || outcome.Err != nil || len(result.warnings) > 0 {
			bar.clear()
		}
		p.csv.lead(g.column, key)
		p.result(append([]section{groupHeading(g.column, key, outcome.Err)}, result.sections...)...)
		if err := p.flush(); err != nil {
			return err
		}
		if g.report(key, result.warnings, outcome.Err); outcome.Err != nil {
			failed++
		}
		if g.keep != nil {
			if err := g.keep(key, result, outcome.Err); err != nil {
				return err
			}
		}
		done++
		bar.update(lgm.Progress{Stage: "groups", Done: done, Total: len(groups)})
	}
	if p.format == "json" {
		p.json.close(']')
		p.json.integer("failed", failed)
		p.out.WriteString("}\n")
	}
	if err := p.flush(); err != nil || failed == 0 {
		return err
	}
	return groupsFailed{failed, len(groups)}
}

func (g groupRun) report(key string, warnings []string, failure error) {
	if failure != nil {
		g.warn(fmt.Sprintf("%s %q: %s", g.column, key, describe(failure)))
	}
	for _, warning := range warnings {
		g.warn(fmt.Sprintf("%s %q: %s", g.column, key, warning))
	}
}

type groupsFailed struct{ failed, all int }

func (e groupsFailed) Error() string { return fmt.Sprintf("%d of %d groups failed", e.failed, e.all) }

func groupHeading(column, key string, failure error) section {
	return section{
		text: func(w io.Writer) {
			if fmt.Fprintf(w, "\n== %s %s ==\n", column, key); failure != nil {
				fmt.Fprintln(w, "failed:", describe(failure))
			}
		},
		json: func(w *jsonWriter) {
			if w.text("key", key); failure != nil {
				w.text("error", describe(failure))
			}
		},
	}
}
