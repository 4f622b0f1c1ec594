// Package stan compiles and runs Stan programs with the CmdStan that $CMDSTAN names.
// For conda-forge's CmdStan, $CXX must name that environment's compiler, or programs fail to link.
package stan

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Program is a compiled Stan program.
type Program struct{ path string }

// Compile builds the source with CmdStan's default flags. That takes about half a minute, so the
// binary is kept in the user's cache directory.
func Compile(ctx context.Context, source string) (*Program, error) {
	home := os.Getenv("CMDSTAN")
	if home == "" {
		return nil, errors.New("stan: set CMDSTAN to the directory that holds CmdStan's makefile")
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	cache = filepath.Join(cache, "latent-bench")
	key := sha256.Sum256([]byte(home + "\n" + source))
	program := &Program{filepath.Join(cache, fmt.Sprintf("stan-%x", key[:8]))}
	if _, err := os.Stat(program.path); err == nil {
		return program, nil
	}

	// Build to one side, so that an interrupted or concurrent build leaves no broken binary.
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(cache, "build")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	built := filepath.Join(scratch, "program")
	if err := os.WriteFile(built+".stan", []byte(source), 0o644); err != nil {
		return nil, err
	}
	if output, err := exec.CommandContext(ctx, "make", "-C", home, built).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("stan: make: %w\n%s", err, output)
	}
	return program, os.Rename(built, program.path)
}
