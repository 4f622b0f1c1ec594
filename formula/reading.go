package formula

import (
	"fmt"
	"slices"
	"strings"

	"github.com/latentgo/latent/table"
)

// Reading tells how a column was read. A column that is used in several ways has a Reading for each.
type Reading struct {
	Column string
	As     string // such as "numbers" or "3 labels (A, B, C)"
}

func (b *builder) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); b.learning && !slices.Contains(b.warnings, warning) {
		b.warnings = append(b.warnings, warning)
	}
}

func (b *builder) noteReading(v value, as string) {
	if !v.stored || !b.learning {
		return
	}
	if reading := (Reading{v.Name(), as}); !slices.Contains(b.readings, reading) {
		b.readings = append(b.readings, reading)
	}
}

func (b *builder) noteLabels(v value, levels table.Levels) {
	if !v.stored || !b.learning {
		return
	}
	shown := levels.Labels
	if len(shown) > 5 {
		shown = []string{shown[0], shown[1], "…", shown[len(shown)-1]}
	}
	b.noteReading(v, fmt.Sprintf("%d labels (%.200s)", len(levels.Labels), strings.Join(shown, ", ")))
	if one, other, found := levels.LookAlikes(); found {
		b.warn("column %q has both %q and %q, which count as two levels", v.Name(), one, other)
	}
	if slices.Contains(levels.Labels, "NA") {
		b.warn("column %q has the label NA, which counts as a level and not as missing", v.Name())
	}
}
