package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	if testing.Short() {
		t.Skip("a whole fit")
	}
	var out strings.Builder
	if err := run(t.Context(), &out, t.TempDir()); err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(out.String(), "correlation of ")
	var got float64
	if _, err := fmt.Sscanf(rest, "%f", &got); err != nil || got < 0.85 || got > 1 {
		t.Errorf("the correlation is %v, and should be from 0.85 to 1, in\n%s", got, &out)
	}
}
