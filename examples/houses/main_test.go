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
	_, rest, _ := strings.Cut(out.String(), "costs from ")
	var got float64
	if _, err := fmt.Sscanf(rest, "%f", &got); err != nil || got < 10 || got > 25 {
		t.Errorf("the lowest price is %v, and should be from 10 to 25, in\n%s", got, &out)
	}
}
