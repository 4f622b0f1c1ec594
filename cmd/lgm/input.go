package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/pflag"

	"github.com/latentgo/latent/table"
)

// inputFlags settle what a CSV file leaves in doubt.
type inputFlags struct {
	options table.Options
}

func (f *inputFlags) declare(flags *pflag.FlagSet) {
	choiceFlag(flags, &f.options.Separator, "separator", "the `sign` between cells: , ; | or tab (default: found from the file)",
		[]choice[rune]{{",", ','}, {";", ';'}, {"|", '|'}, {"tab", '\t'}})
	choiceFlag(flags, &f.options.Decimal, "decimal", "the decimal `mark`: . or , (default: found from the file)",
		[]choice[rune]{{".", '.'}, {",", ','}})
	choiceFlag(flags, &f.options.Dates, "dates", "the `order` in dates such as 01/02/2024: dmy or mdy",
		[]choice[table.DateOrder]{{"dmy", table.DayFirst}, {"mdy", table.MonthFirst}})
	flags.IntVar(&f.options.Skip, "skip", 0, "`lines` above the header (default: found from the file)")
	flags.StringArrayVar(&f.options.Missing, "missing", nil, "a `cell` that stands for a missing value, such as -999; may be repeated")
}

// readArgument reads the table that a command's arguments name.
func (f *inputFlags) readArgument(ctx context.Context, c console, args []string) (*table.Table, error) {
	path, err := dataPath(c, args)
	if err != nil {
		return nil, err
	}
	return f.read(ctx, c, path)
}

// read reads the table at path, or standard input if path is "-".
func (f *inputFlags) read(ctx context.Context, c console, path string) (*table.Table, error) {
	source, name := c.in, "standard input"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source, name = file, path
	}
	data, err := f.readUntilDone(ctx, source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return data, nil
}

// readUntilDone gives up on a source that may block for ever, such as a pipe, once ctx is done.
func (f *inputFlags) readUntilDone(ctx context.Context, source io.Reader) (*table.Table, error) {
	var data *table.Table
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = table.ReadCSV(source, f.options)
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// dataPath returns the one file among args, or "-" if there is none and standard input is not a terminal.
func dataPath(c console, args []string) (string, error) {
	switch {
	case len(args) > 1:
		return "", usagef("%q follows the file %q: give one file, and put a formula in quotes after --formula", args[1], args[0])
	case len(args) == 1:
		return args[0], nil
	}
	if isTerminal(c.in) {
		return "", usagef("name a CSV file, or pipe one to standard input")
	}
	return "-", nil
}

// userFiles opens any path that the user could open, where os.DirFS would refuse those that leave a directory.
type userFiles struct{}

func (userFiles) Open(name string) (fs.File, error) { return os.Open(name) }
