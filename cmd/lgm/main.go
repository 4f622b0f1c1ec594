// Command lgm fits latent Gaussian models to a CSV file.
//
//	lgm fit data.csv --formula 'y ~ x + (1 | site)' --family poisson
//
// Run lgm --help for the commands, and lgm fit --help for the flags.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/latentgo/latent/internal/printable"
	"github.com/latentgo/latent/internal/suggest"
)

// The exit codes.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// command is a subcommand of lgm.
type command struct {
	name, summary string
	// help stands above the flags, and examples below them.
	help, examples string
	// declare adds the flags, and returns what to run once they are parsed.
	declare func(flags *pflag.FlagSet) action
}

// action runs a command on the arguments that are not flags.
type action func(ctx context.Context, c console, args []string) error

func commands() []command {
	return []command{
		fitCommand(),
		predictCommand(),
		compareCommand(),
	}
}

// console is the standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer
}

func (c console) warn(warning string) { fmt.Fprintln(c.err, "lgm:", printable.Text(warning)) }

// usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	tuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, console{os.Stdin, os.Stdout, os.Stderr}, os.Args[1:]))
}

// run runs a command line and returns the exit code.
func run(ctx context.Context, c console, args []string) int {
	err := dispatch(ctx, c, args)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(c.err, "lgm: interrupted")
		return exitInterrupted
	}
	fmt.Fprintln(c.err, "lgm:", describe(err))
	if errors.As(err, new(usageError)) {
		return exitUsage
	}
	return exitFailure
}

func dispatch(ctx context.Context, c console, args []string) error {
	if len(args) == 0 {
		printOverview(c.err)
		return usagef("name a command")
	}
	switch args[0] {
	case "help", "--help", "-h":
		if len(args) > 1 {
			return dispatch(ctx, c, []string{args[1], "--help"})
		}
		printOverview(c.out)
		return nil
	case "version", "--version":
		if info, ok := debug.ReadBuildInfo(); ok {
			fmt.Fprintln(c.out, "lgm", info.Main.Version, info.GoVersion)
		}
		return nil
	}
	var names []string
	for _, command := range commands() {
		if names = append(names, command.name); command.name == args[0] {
			return command.run(ctx, c, args[1:])
		}
	}
	return usagef("there is no command %q: %s", args[0], suggest.Mend(args[0], "commands", names))
}

func (command command) run(ctx context.Context, c console, args []string) error {
	flags := pflag.NewFlagSet(command.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	act := command.declare(flags)
	err := flags.Parse(args)
	var unknown *pflag.NotExistError
	switch {
	case err == nil:
		return act(ctx, c, flags.Args())
	case errors.Is(err, pflag.ErrHelp):
		_, err = fmt.Fprintf(c.out, "%s\n\nFlags:\n%s\nExamples:\n%s\n", command.help, flags.FlagUsagesWrapped(110), command.examples)
		return err
	case errors.As(err, &unknown):
		var names []string
		flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if near, found := suggest.Nearest(unknown.GetSpecifiedName(), names); found {
			return usagef("%v: did you mean --%s?", err, near)
		}
	}
	return usagef("%v: see lgm %s --help", err, command.name)
}

func printOverview(w io.Writer) {
	fmt.Fprint(w, "lgm does Bayesian inference in latent Gaussian models.\n\nCommands:\n")
	for _, command := range commands() {
		fmt.Fprintf(w, "  %-9s %s\n", command.name, command.summary)
	}
	fmt.Fprint(w, "\nExample:\n  lgm fit data.csv --formula 'y ~ x + (1 | site)' --family poisson\n\nRun lgm COMMAND --help for a command's flags.\n")
}
