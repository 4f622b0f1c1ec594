package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

//go:embed glmmtmb.R
var script []byte

// runPeer returns glmmTMB's CPU seconds for each of the first series, and its forecast means.
func runPeer(trend string, count int) (seconds float64, means [][]float64, _ error) {
	folder, err := os.MkdirTemp("", "batch")
	if err != nil {
		return 0, nil, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "glmmtmb.R")
	if err := os.WriteFile(path, script, 0o600); err != nil {
		return 0, nil, err
	}
	data := []byte("series,t,units,promotion\n")
	for k := range count {
		s := simulate(k)
		for t := range s.units {
			data = fmt.Appendf(data, "%d,%d,%v,%v\n", k, t, s.units[t], s.promotion[t])
		}
	}
	command := exec.Command("Rscript", path, trend, strconv.Itoa(days))
	command.Stdin, command.Stderr = bytes.NewReader(data), os.Stderr
	command.Env = append(os.Environ(), "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1")
	text, err := command.Output()
	output := bytes.NewReader(text)
	if err == nil {
		_, err = fmt.Fscan(output, &seconds)
	}
	for k := 0; k < count && err == nil; k++ {
		means = append(means, make([]float64, horizon))
		for day := 0; day < horizon && err == nil; day++ {
			_, err = fmt.Fscan(output, &means[k][day])
		}
	}
	if err != nil {
		return 0, nil, fmt.Errorf("glmmTMB: %w", err)
	}
	return seconds, means, nil
}
