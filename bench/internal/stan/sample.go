package stan

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// Data maps the names of a program's data block to numbers and slices.
type Data map[string]any

// Settings say how Stan's default sampler is run. Chains run one after another.
type Settings struct {
	Chains, Warmup, Draws int
	Seed                  uint64
	// CountWarmup adds the gradients of warm-up to Run.Gradients. Stan tells them only by writing its
	// warm-up out, which would add to its time, so they come from a second, untimed run on the same seed.
	CountWarmup bool
}

// Run is the outcome of sampling.
type Run struct {
	Names       []string               // of the parameters, in order, as Stan writes them: beta.1
	Draws       map[string][][]float64 // by name, chain and draw
	Gradients   int                    // leapfrog steps
	Divergences int                    // after warm-up
	Seconds     float64                // of CPU, with warm-up and the writing of the draws
}

// Sample runs the program on the data.
func (p *Program) Sample(ctx context.Context, data Data, settings Settings) (*Run, error) {
	dir, err := os.MkdirTemp("", "stan")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	text, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "data.json"), text, 0o644); err != nil {
		return nil, err
	}
	run := &Run{Draws: map[string][][]float64{}}
	for chain := 1; chain <= settings.Chains; chain++ {
		names, columns, seconds, err := p.chain(ctx, dir, chain, settings, fmt.Sprint("num_samples=", settings.Draws))
		if err != nil {
			return nil, err
		}
		run.Names = slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "__") })
		for _, name := range run.Names {
			run.Draws[name] = append(run.Draws[name], columns[name])
		}
		run.Gradients += int(floats.Sum(columns["n_leapfrog__"]))
		run.Divergences += int(floats.Sum(columns["divergent__"]))
		run.Seconds += seconds
		if settings.CountWarmup {
			if _, columns, _, err = p.chain(ctx, dir, chain, settings, "num_samples=0", "save_warmup=1"); err != nil {
				return nil, err
			}
			run.Gradients += int(floats.Sum(columns["n_leapfrog__"]))
		}
	}
	return run, nil
}

// chain runs one chain in dir, and returns its output and its CPU time.
func (p *Program) chain(ctx context.Context, dir string, id int, settings Settings, options ...string) ([]string, map[string][]float64, float64, error) {
	command := exec.CommandContext(ctx, p.path, slices.Concat(
		[]string{"sample", fmt.Sprint("num_warmup=", settings.Warmup)}, options,
		[]string{fmt.Sprint("id=", id), "data", "file=data.json", "random", fmt.Sprint("seed=", settings.Seed), "output", "file=draws.csv", "refresh=0"},
	)...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		return nil, nil, 0, fmt.Errorf("stan: %w\n%s", err, output)
	}
	names, columns, err := readCSV(filepath.Join(dir, "draws.csv"))
	return names, columns, (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), err
}

func readCSV(path string) ([]string, map[string][]float64, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comment = '#'
	names, err := reader.Read()
	if err != nil {
		return nil, nil, fmt.Errorf("stan: reading the header of the draws: %w", err)
	}
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, nil, err
	}
	columns := make(map[string][]float64, len(names))
	for j, name := range names {
		column := make([]float64, len(rows))
		for i, row := range rows {
			if column[i], err = strconv.ParseFloat(row[j], 64); err != nil {
				return nil, nil, err
			}
		}
		columns[name] = column
	}
	return names, columns, nil
}
