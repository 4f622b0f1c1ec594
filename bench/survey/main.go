//go:build unix

// Command survey times every field, family and engine, and the command's calls after a fit, on a small and a large simulated
// table. It prints CPU seconds on one thread, through Go (from the table to all quantiles) and through the command (the whole
// process, with reading and JSON).
//
//	go run ./survey [-small 700] [-large 40000] [-seed 1] [-run REGEXP]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/latentgo/latent/bench/internal/cputime"
	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/table"
)

type task struct {
	name, formula, family string
	engine                lgm.Engine
	flags                 string // of the command; a task that has some is not timed through Go
}

const mixed = "count ~ x + iid(g)"

func tasks() (all []task) {
	for _, terms := range []string{
		"count ~ iid(g)", "sloped ~ iid(1 + x | g)", "timed ~ ar1(t)", "timed ~ ar(t, order=3)", "timed ~ ou(when)", "timed ~ rw1(t)", "curved ~ rw2(u)",
		"timed ~ seasonal(t, period=7)", `mapped ~ besag(area, graph="map.csv")`, `mapped ~ bym2(area, graph="map.csv")`,
		`mapped ~ leroux(area, graph="map.csv")`, `mapped ~ besag(area, graph="map.csv", group=ar1(period))`, "placed ~ matern(u, v)",
	} {
		name := strings.NewReplacer(`, graph="map.csv"`, "", "|", `\|`).Replace(terms[strings.Index(terms, "~")+2:])
		all = append(all, task{name: name, formula: terms + " + x", family: "poisson"})
	}
	for _, pair := range [][2]string{
		{"real", "gaussian"}, {"heavy", "student_t"}, {"over", "negbinomial"}, {"zeros", "zero_inflated_negbinomial"}, {"zeros", "hurdle_poisson"},
		{"bit", "bernoulli"}, {"of", "binomial(trials=n, link=probit)"}, {"ofs", "betabinomial(trials=n)"}, {"share", "beta"}, {"size", "gamma"},
		{"size", "lognormal"}, {"amount", "tweedie"}, {"size", "weibull(event=event)"}, {"real", "stochvol"},
	} {
		all = append(all, task{name: pair[1], formula: pair[0] + " ~ x + iid(g)", family: pair[1]})
	}
	for _, engine := range []lgm.Engine{lgm.Mode{}, lgm.INLA{}, lgm.NUTS{}, lgm.Exact{}} {
		all = append(all, task{name: "engine " + engine.String(), formula: mixed, family: "poisson", engine: engine})
	}
	for _, flags := range []string{"--fitted", "--criteria", "--report fit.html", "--save fit.lgm"} {
		all = append(all, task{name: "fit " + strings.Fields(flags)[0], formula: mixed, family: "poisson", flags: flags})
	}
	for _, flags := range []string{"--scale response", "--scale observation", "--sum-by period"} {
		all = append(all, task{name: "predict " + flags, flags: flags})
	}
	return all
}

func main() {
	small, large := flag.Int("small", 700, "rows of the small table"), flag.Int("large", 40000, "rows of the large table")
	seed, only := flag.Uint64("seed", 1, "of the data"), flag.String("run", "", "only the rows whose names match")
	flag.Parse()
	if err := survey([]int{*small, *large}, *seed, *only); err != nil {
		log.Fatal(err)
	}
}

func survey(sizes []int, seed uint64, only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	root, err := os.MkdirTemp("", "survey")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	build := exec.Command("go", "build", "-o", root, "./cmd/lgm")
	build.Dir, build.Stderr, build.Env = "..", os.Stderr, append(os.Environ(), "CGO_ENABLED=0")
	if err := build.Run(); err != nil {
		return err
	}
	runtime.GOMAXPROCS(1)
	var folders []string
	for _, rows := range sizes {
		folder, err := os.MkdirTemp(root, "")
		if err == nil {
			err = writeData(folder, rows, seed)
		}
		if folders = append(folders, folder); err != nil {
			return err
		}
	}
	fmt.Printf("| | %d rows, Go | command | %d rows, Go | command |\n| --- | --- | --- | --- | --- |\n", sizes[0], sizes[1])
	for _, t := range tasks() {
		if !wanted.MatchString(t.name) {
			continue
		}
		fmt.Printf("| `%s` |", t.name)
		for _, folder := range folders {
			fmt.Printf(" %s | %s |", cell(t.throughGo(folder)), cell(t.throughCommand(filepath.Join(root, "lgm"), folder)))
		}
		fmt.Println()
	}
	return nil
}

func cell(elapsed time.Duration, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case elapsed == 0:
		return ""
	}
	return fmt.Sprintf("%.2g", elapsed.Seconds())
}

func (t task) throughGo(folder string) (time.Duration, error) {
	if t.flags != "" {
		return 0, nil
	}
	file, err := os.Open(filepath.Join(folder, "data.csv"))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	data, err := table.ReadCSV(file, table.Options{})
	if err != nil {
		return 0, err
	}
	runtime.GC()
	ctx, start := context.Background(), cputime.Now()
	design, err := formula.Build(ctx, formula.Spec{Formula: t.formula, Family: t.family, Files: os.DirFS(folder)}, data)
	if err != nil {
		return 0, err
	}
	posterior, err := lgm.Fit(ctx, design.Model, lgm.Options{Engine: t.engine})
	if err != nil {
		return 0, err
	}
	if warnings := posterior.Warnings(); len(warnings) > 0 && warnings[0].Serious() {
		log.Printf("%s: %v", t.name, warnings[0])
	}
	_, err = posterior.Summary(ctx, []float64{0.025, 0.5, 0.975})
	return cputime.Now() - start, err
}

func (t task) throughCommand(lgm, folder string) (time.Duration, error) {
	arguments := []string{"predict", "fit.lgm", "data.csv"}
	if t.formula != "" {
		arguments = []string{"fit", "data.csv", "--formula", t.formula, "--family", t.family}
	}
	if t.engine != nil {
		arguments = append(arguments, "--engine", t.engine.String())
	}
	command := exec.Command(lgm, append(append(arguments, strings.Fields(t.flags)...), "--threads", "1", "--format", "json")...)
	var complaint strings.Builder
	command.Dir, command.Stderr = folder, &complaint
	if err := command.Run(); err != nil {
		return 0, fmt.Errorf("%w: %s", err, strings.TrimSpace(complaint.String()))
	}
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime(), nil
}
