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
	_, rest, _ := strings.Cut(out.String(), "integrates to ")
	var got float64
	if _, err := fmt.Sscanf(rest, "%f", &got); err != nil || got < 690 || got > 800 {
		t.Errorf("the number of stations is %v, and should be from 690 to 800, in\n%s", got, &out)
	}
}
