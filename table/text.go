package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
)

var truthLabels = [2]string{"FALSE", "TRUE"}

// dialect is how one file writes its values.
type dialect struct {
	Options
	// markElsewhere returns the decimal mark that the file's first rows prove, or 0. It may be nil.
	markElsewhere func() byte
}

// textCells is a source of cells as they were typed. What it learns of their format it learns once,
// from all of them, so that every selection of rows is read alike.
type textCells struct {
	n       int
	cell    func(i int) string
	quoted  func(i int) bool // may be nil
	dialect *dialect

	kindOnce func() Kind
	mark     func() (byte, error)
	calendar func() (calendar, error)
	bareNA   func() bool
}

func newTextCells(n int, cell func(i int) string, d *dialect) *textCells {
	t := &textCells{n: n, cell: cell, dialect: d}
	t.kindOnce, t.bareNA = sync.OnceValue(t.findKind), sync.OnceValue(t.findBareNA)
	t.mark, t.calendar = sync.OnceValues(t.findMark), sync.OnceValues(t.findCalendar)
	return t
}

func (t *textCells) len() int   { return t.n }
func (t *textCells) kind() Kind { return t.kindOnce() }

func (t *textCells) label(i int) string { return t.cell(i) }

// isMissing tells whether a cell in which a number or a date should stand is missing.
func (t *textCells) isMissing(cell string) bool {
	switch cell {
	case "", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", ".":
		return true
	}
	return slices.Contains(t.dialect.Missing, cell)
}

func (t *textCells) findKind() Kind {
	present, truths, quantities := 0, 0, 0
	for i := range t.n {
		cell := t.cell(i)
		if t.isMissing(cell) {
			continue
		}
		present++
		if _, ok := splitDate(cell); ok {
			return Date
		}
		if isNumber(cell) {
			return Number
		}
		if _, ok := parseTruth(cell); ok {
			truths++
		} else if isQuantity(cell) {
			quantities++
		}
	}
	switch {
	case present == 0 && t.anyLabel():
		return Text
	case quantities == present:
		return Number
	case truths == present:
		return Logical
	}
	return Text
}

// anyLabel tells whether some cell is a word that is in quotes, as a label is.
func (t *textCells) anyLabel() bool {
	for i := range t.n {
		if t.quoted != nil && t.quoted(i) && t.cell(i) != "" {
			return true
		}
	}
	return false
}

func parseTruth(cell string) (value float64, ok bool) {
	if strings.EqualFold(cell, "true") {
		return 1, true
	}
	return 0, strings.EqualFold(cell, "false")
}

func (t *textCells) numberReader() (func(int) (float64, error), error) {
	mark, err := t.mark()
	custom := len(t.dialect.Missing) > 0
	return func(i int) (float64, error) {
		cell := t.cell(i)
		if x, ok := parseNumber(cell, mark); ok && !(custom && t.isMissing(cell)) {
			return x, nil
		}
		if t.isMissing(cell) {
			return math.NaN(), nil
		}
		if x, ok := parseTruth(cell); ok && t.kind() == Logical {
			return x, nil
		}
		if isNumber(cell) {
			return 0, fmt.Errorf("%.40q does not have the decimal mark %q of the other cells", cell, mark)
		}
		return 0, fmt.Errorf("%.40q is not a number", cell)
	}, err
}

// missingLabels takes NA and its like as missing among numbers, dates and truth values. Among words they are
// labels, except for an NA that alone stands without quotes, as R writes a missing value.
func (t *textCells) missingLabels(distinct []string) []string {
	var missing []string
	for _, label := range distinct {
		if t.isMissing(label) && (t.kind() != Text || slices.Contains(t.dialect.Missing, label) || label == "NA" && t.bareNA()) {
			missing = append(missing, label)
		}
	}
	return missing
}

func (t *textCells) findBareNA() bool {
	for i := range t.n {
		if cell := t.cell(i); cell != "" && (t.quoted == nil || t.quoted(i) == (cell == "NA")) {
			return false
		}
	}
	return true
}
