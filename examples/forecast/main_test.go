package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, filepath.Join(t.TempDir(), "picture.svg")); err != nil || !strings.Contains(out.String(), "24 of the next 24 months") {
		t.Errorf("got %v after\n%s", err, &out)
	}
}
