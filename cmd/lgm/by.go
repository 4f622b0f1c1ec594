package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/table"
)

// groupResult is what is printed of one group of rows.
type groupResult struct {
	sections []section
	warnings []string
}

// fitGroups fits each group of rows on its own.
func (r *fitRun) fitGroups(ctx context.Context, c console, data *table.Table, options lgm.Options) error {
	groups, err := data.Split(r.by)
	if err != nil {
		return fmt.Errorf("--by: %w", err)
	}
	for _, note := range data.Notes() {
		c.warn("warning: " + note)
	}
	return r.output.printGroups(ctx, c, r.by, groups, options, r.fit)
}

// printGroups runs job for each group on a pool of workers, and prints the results in order as they come.
// A group that fails is reported and leaves the others running, and the command then ends with an error.
func (f *outputFlags) printGroups(ctx context.Context, c console, column string, groups []table.Group, options lgm.Options,
	job func(context.Context, table.Group, lgm.Options) (groupResult, error)) error {
	p, bar, shared := f.newPrinter(c.out), newProgressBar(c), isTerminal(c.out)
	defer bar.clear()
	if p.format == "json" {
		p.json.open("", '{')
		p.json.text("by", column)
		p.json.open("groups", '[')
	}
	done, failed := 0, 0
	for outcome := range lgm.Batch(ctx, slices.Values(groups), options, job) {
		if err := ctx.Err(); err != nil {
			return err
		}
		key, result := outcome.Input.Key, outcome.Output
		if shared || outcome.Err != nil || len(result.warnings) > 0 {
			bar.clear()
		}
		p.csv.lead(column, key)
		p.result(append([]section{groupHeading(column, key, outcome.Err)}, result.sections...)...)
		if err := p.flush(); err != nil {
			return err
		}
		if outcome.Err != nil {
			failed++
			fmt.Fprintf(c.err, "lgm: %s %q: %s\n", printable(column), key, describe(outcome.Err))
		}
		for _, warning := range result.warnings {
			c.warn(fmt.Sprintf("%s %q: %s", column, key, warning))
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
