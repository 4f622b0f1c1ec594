package table

import (
	"math"
	"slices"
	"strings"
)

// hasTotals tells whether the last row is headed "Total" and has, in some column, the sum of the rows above.
func hasTotals(t *Table) bool {
	last := t.Len() - 1
	headed := slices.ContainsFunc(t.columns, func(c *Column) bool {
		switch strings.ToLower(strings.TrimSuffix(c.Label(last), ":")) {
		case "total", "totals", "grand total", "sum":
			return true
		}
		return false
	})
	return last > 0 && headed && slices.ContainsFunc(t.columns, func(c *Column) bool {
		values, err := c.Numbers()
		if err != nil {
			return false
		}
		var sum, size float64
		for _, x := range values[:last] {
			if !math.IsNaN(x) {
				sum, size = sum+x, size+math.Abs(x)
			}
		}
		return size > 0 && math.Abs(sum-values[last]) <= 1e-4*size
	})
}
