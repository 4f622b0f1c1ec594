package main

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/james-bowman/sparse"
)

var (
	//go:embed peer/models.cpp
	template []byte
	//go:embed peer/fit.R
	script []byte
)

// compileTemplate returns the path of the compiled template without its extension.
// Compiling takes a minute or two, so the result is kept in the user's cache directory.
func compileTemplate() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	key := sha256.Sum256(template)
	folder := filepath.Join(cache, "latent-bench", fmt.Sprintf("tmb-%x", key[:8]))
	library, done := filepath.Join(folder, "models"), filepath.Join(folder, "done")
	if _, err := os.Stat(done); err == nil {
		return library, nil
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	if err := os.WriteFile(library+".cpp", template, 0o644); err != nil {
		return "", err
	}
	command := exec.Command("Rscript", "-e", `TMB::compile("models.cpp", flags = "-O2 -g0", framework = "TMBad", safebounds = FALSE)`)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("compiling for TMB: %w\n%s", err, output[max(0, len(output)-4000):])
	}
	return library, os.WriteFile(done, nil, 0o644)
}

// vectors are a model's data for TMB, by name.
type vectors map[string][]float64

func (v vectors) addMatrix(name string, m *sparse.CSR) {
	rows, columns := m.Dims()
	var is, js, xs []float64
	m.DoNonZero(func(i, j int, x float64) { is, js, xs = append(is, float64(i)), append(js, float64(j)), append(xs, x) })
	v[name+".dim"], v[name+".i"], v[name+".j"], v[name+".x"] = []float64{float64(rows), float64(columns)}, is, js, xs
}

type peerFit struct {
	seconds float64
	mode    []float64 // on the working scales
}

func fitPeer(library, kind string, data vectors, standardErrors bool) (fit peerFit, err error) {
	folder, err := os.MkdirTemp("", "tmb")
	if err != nil {
		return fit, err
	}
	defer os.RemoveAll(folder)
	for name, values := range data {
		var text []byte
		for _, value := range values {
			text = append(strconv.AppendFloat(text, value, 'g', -1, 64), '\n')
		}
		if err := os.WriteFile(filepath.Join(folder, name), text, 0o600); err != nil {
			return fit, err
		}
	}
	path := filepath.Join(folder, ".fit.R")
	if err := os.WriteFile(path, script, 0o600); err != nil {
		return fit, err
	}
	command := exec.Command("Rscript", path, library, kind, folder, strconv.FormatBool(standardErrors))
	command.Env, command.Stderr = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"), os.Stderr
	output, err := command.Output()
	if err != nil {
		return fit, fmt.Errorf("TMB: %w", err)
	}
	for k, word := range strings.Fields(string(output)) {
		number, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return fit, fmt.Errorf("TMB printed %q", output)
		}
		if k == 0 {
			fit.seconds = number
		} else {
			fit.mode = append(fit.mode, number)
		}
	}
	return fit, nil
}
