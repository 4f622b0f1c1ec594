package main

import (
	"fmt"
	"strings"
	"testing"
)

// The true lift in the rate is about 7.6%. Pooling keeps every market near it, and leaves a new one less sure than the whole.
func TestPoolingFindsTheLift(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	widths := map[string]float64{}
	for _, line := range strings.Split(strings.TrimSpace(out.String()), "\n")[1:] {
		var market, visitors, raw string
		var pooled, lower, upper float64
		if _, err := fmt.Sscanf(strings.ReplaceAll(line, "%", ""), "%s %s %s %f %f to %f", &market, &visitors, &raw, &pooled, &lower, &upper); err != nil || pooled < 0 || pooled > 15 {
			t.Errorf("%v in %q", err, line)
		}
		widths[market] = upper - lower
	}
	if !(widths["new"] > widths["all"] && widths["all"] > 0) {
		t.Errorf("the intervals have the widths %v", widths)
	}
}
