package lgm

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/latentgo/latent/internal/printable"
)

// String returns the model, the way it was fitted, a table of the coefficients and hyperparameters with their priors,
// and the warnings.
func (p *Posterior) String() string {
	text, err := p.Table(context.Background(), []float64{0.025, 0.5, 0.975})
	if err != nil {
		return err.Error()
	}
	return text
}

// Table is like String, with the quantiles at the given probabilities.
func (p *Posterior) Table(ctx context.Context, probabilities []float64) (string, error) {
	// Two more quantiles tell how many decimals are worth showing.
	rows, err := p.summary(ctx, append([]float64{0.025, 0.975}, probabilities...), p.system.Coefficients())
	if err != nil {
		return "", err
	}
	var b strings.Builder
	p.writeModel(&b)
	p.writeAccount(&b)
	head := []string{"", "mean", "sd"}
	for _, probability := range probabilities {
		head = append(head, fmt.Sprintf("%.6g%%", 100*probability))
	}
	cells := [][]string{append(head, "ESS", "R-hat", "prior")}
	add := func(row Row, prior string) {
		digits := decimals(row.Quantiles[0], row.Quantiles[1])
		line := []string{printable.Line(row.Name)}
		for _, x := range append([]float64{row.Mean, row.StdDev}, row.Quantiles[2:]...) {
			line = append(line, formatNumber(x, digits))
		}
		cells = append(cells, append(line, formatNumber(row.BulkESS, 0), formatNumber(row.RHat, 3), prior))
	}
	for k, row := range rows[len(p.hypers):] {
		add(row, p.model.coefficientPriors[k].String())
	}
	for k, h := range p.hypers {
		switch {
		case h.transform != nil:
			add(rows[k], h.transform.Hyper().Prior.String())
		case !h.precision:
			add(rows[k], "derived")
		}
	}
	if p.result.Chains == nil {
		for k, line := range cells {
			cells[k] = append(line[:len(head)], line[len(head)+2])
		}
	}
	b.WriteByte('\n')
	writeColumns(&b, cells)
	for k, warning := range p.warnings {
		if k == 0 {
			b.WriteByte('\n')
		}
		b.WriteString(printable.Line(warning.String()) + "\n")
	}
	return b.String(), nil
}

func (p *Posterior) writeModel(b *strings.Builder) {
	missing := 0
	for _, observed := range p.model.likelihood.Observed {
		if !observed {
			missing++
		}
	}
	fmt.Fprintf(b, "Likelihood  %s, %d rows", printable.Line(p.model.likelihood.Name), p.system.Rows())
	if missing > 0 {
		fmt.Fprintf(b, ", %d without a response", missing)
	}
	b.WriteByte('\n')
	for k, block := range p.system.Blocks {
		if !block.Coefficients {
			fmt.Fprintf(b, "Term        %s\n", printable.Line(block.Name+": "+p.model.describeBlock(k)))
		}
	}
}

func (p *Posterior) writeAccount(b *strings.Builder) {
	a := p.Account()
	if fmt.Fprintf(b, "Engine      %s", p.Engine()); a.Method != p.Engine() {
		fmt.Fprintf(b, " (%s)", a.Method)
	}
	if math.IsNaN(a.Error) {
		b.WriteString(", not checked\n")
	} else {
		fmt.Fprintf(b, ", probabilities within about %.3f\n", max(a.Error, 0.001))
	}
	if evidence := p.LogEvidence(); !math.IsNaN(evidence) {
		fmt.Fprintf(b, "Evidence    log %.2f", evidence)
		if a.EvidenceError >= 0.05 {
			fmt.Fprintf(b, " ± %.2g", a.EvidenceError)
		}
		b.WriteByte('\n')
	}
}

// decimals returns how many show an interval's width to three figures, or -1 where its ends differ too much in size for that.
func decimals(low, high float64) int {
	width := high - low
	if !(width > 1e-6 && width < 1e9) || low > 0 && high > 300*low {
		return -1
	}
	return max(0, 2-int(math.Floor(math.Log10(width))))
}

func formatNumber(x float64, decimals int) string {
	switch {
	case math.IsNaN(x):
		return "-"
	case decimals < 0:
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// writeColumns sets the first and last columns flush left, and the others flush right.
func writeColumns(b *strings.Builder, cells [][]string) {
	widths := make([]int, len(cells[0]))
	for _, line := range cells {
		for k, cell := range line {
			widths[k] = max(widths[k], utf8.RuneCountInString(cell))
		}
	}
	for _, line := range cells {
		last := len(line) - 1
		fmt.Fprintf(b, "%-*s", widths[0], line[0])
		for k := 1; k < last; k++ {
			fmt.Fprintf(b, "  %*s", widths[k], line[k])
		}
		fmt.Fprintf(b, "  %s\n", line[last])
	}
}
