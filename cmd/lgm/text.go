package main

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/latentgo/latent/internal/printable"
)

// decimalsFor returns how many show a deviation to three figures, or -1 where an exponent is needed.
func decimalsFor(sd float64) int {
	if !(sd > 1e-6 && sd < 1e9) {
		return -1
	}
	return max(0, 2-int(math.Floor(math.Log10(sd))))
}

// textTable sets cells flush right in columns.
type textTable struct{ *tabwriter.Writer }

func newTextTable(w io.Writer) textTable {
	return textTable{tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)}
}

func (t textTable) text(cells ...string) {
	for _, cell := range cells {
		fmt.Fprint(t, strings.Join(strings.Fields(printable.Text(cell)), " "), "\t")
	}
}

func (t textTable) numbers(decimals int) func(...float64) {
	return func(values ...float64) {
		for _, x := range values {
			switch {
			case math.IsNaN(x):
				t.text("-")
			case decimals < 0:
				fmt.Fprintf(t, "%.4g\t", x)
			default:
				fmt.Fprintf(t, "%.*f\t", decimals, x)
			}
		}
	}
}

func (t textTable) endRow() { fmt.Fprintln(t) }

func afterBlankLine(s section) section {
	if text := s.text; text != nil {
		s.text = func(w io.Writer) {
			fmt.Fprintln(w)
			text(w)
		}
	}
	return s
}
