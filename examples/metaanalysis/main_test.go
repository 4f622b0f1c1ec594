package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, filepath.Join(t.TempDir(), "picture.svg")); err != nil || !strings.Contains(out.String(), "pooled: risk ratio 0.49") {
		t.Errorf("got %v after\n%s", err, &out)
	}
}
