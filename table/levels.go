package table

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Levels is a column read as labels.
type Levels struct {
	// Labels are the distinct labels as they are spelled, with accents composed. Numbers and dates are in the
	// order of their values, and words in alphabetical order, so the order of the rows does not matter.
	Labels []string
	// Index gives the place of each row's label in Labels, or -1 where the label is missing.
	Index []int
}

// Levels reads the column as labels.
func (c *Column) Levels() (Levels, error) {
	if levels, ok := c.countingLevels(); ok {
		return levels, nil
	}
	levels, firstRow := c.distinct()
	missing := append(c.source.missingLabels(levels.Labels), "")
	var kept []level
	for k, label := range levels.Labels {
		if !utf8.ValidString(label) {
			return Levels{}, c.Errorf(firstRow[k], "%.40q is not UTF-8: save the file as UTF-8", label)
		}
		if !slices.Contains(missing, label) {
			kept = append(kept, level{label: c.tidy(label), was: k, row: firstRow[k]})
		}
	}
	c.sortLevels(kept)
	place := slices.Repeat([]int{-1}, len(levels.Labels))
	levels.Labels = levels.Labels[:0]
	for k, l := range kept {
		if k == 0 || l.label != kept[k-1].label {
			levels.Labels = append(levels.Labels, l.label)
		}
		place[l.was] = len(levels.Labels) - 1
	}
	for i, k := range levels.Index {
		levels.Index[i] = place[k]
	}
	return levels, nil
}

// tidy gives one spelling to labels that no reader could tell apart, and to each truth value.
func (c *Column) tidy(label string) string {
	if truth, ok := parseTruth(label); ok && c.Kind() == Logical {
		return truthLabels[int(truth)]
	}
	return norm.NFC.String(strings.ReplaceAll(label, "\u00a0", " "))
}

// distinct lists the labels in the order in which they appear, with the first row of each.
func (c *Column) distinct() (levels Levels, firstRow []int) {
	levels.Index = make([]int, c.Len())
	seen := map[string]int{}
	for i := range levels.Index {
		label := c.Label(i)
		k, known := seen[label]
		if !known {
			k = len(firstRow)
			seen[label] = k
			levels.Labels, firstRow = append(levels.Labels, label), append(firstRow, i)
		}
		levels.Index[i] = k
	}
	return levels, firstRow
}

type level struct {
	label, folded string
	value         float64
	was, row      int
}

func (c *Column) sortLevels(levels []level) {
	read, err := c.source.numberReader()
	if c.Kind() == Date {
		read, err = c.source.dayReader()
	}
	for k := 0; k < len(levels) && err == nil; k++ {
		levels[k].value, err = read(c.at(levels[k].row))
	}
	for k := 0; k < len(levels) && err != nil; k++ {
		levels[k].value, levels[k].folded = 0, strings.ToLower(levels[k].label)
	}
	slices.SortFunc(levels, func(a, b level) int {
		return cmp.Or(cmp.Compare(a.value, b.value), strings.Compare(a.folded, b.folded), strings.Compare(a.label, b.label))
	})
}

// countingLevels needs neither a map nor a sort. It serves the usual case of labels that are small whole numbers.
func (c *Column) countingLevels() (Levels, bool) {
	index := make([]int, c.Len())
	err := c.inRuns(func(first, last int) error {
		for i := first; i < last; i++ {
			label := c.Label(i)
			n, err := strconv.Atoi(label)
			if err != nil || !isDigit(label[0]) || label[0] == '0' && len(label) > 1 || n > 4*len(index)+1000 {
				return strconv.ErrSyntax
			}
			index[i] = n
		}
		return nil
	})
	if err != nil || len(index) == 0 {
		return Levels{}, false
	}
	largest := slices.Max(index)
	place, count := make([]int32, largest+1), 0 // first 1 + a row that has the number, then its level
	for i, n := range index {
		if place[n] == 0 {
			place[n] = int32(i + 1)
			count++
		}
	}
	labels := make([]string, 0, count)
	for n, row := range place {
		if row > 0 {
			place[n] = int32(len(labels))
			labels = append(labels, c.Label(int(row-1)))
		}
	}
	for i, n := range index {
		index[i] = int(place[n])
	}
	return Levels{labels, index}, len(c.source.missingLabels(labels)) == 0
}

// LookAlikes returns two labels that differ only in letter case, punctuation or the way a number is written,
// and so may be one label typed in two ways.
func (l Levels) LookAlikes() (a, b string, found bool) {
	if !slices.ContainsFunc(l.Labels, func(label string) bool { return leadingDigits(label) < len(label) || len(label) > 1 && label[0] == '0' }) {
		return "", "", false
	}
	seen := make(map[string]string, len(l.Labels))
	for _, label := range l.Labels {
		key := skeleton(label)
		if earlier, taken := seen[key]; taken {
			return earlier, label, true
		}
		seen[key] = label
	}
	return "", "", false
}

func skeleton(label string) string {
	if x, ok := parsePlain(label, '.'); ok {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	if strings.ContainsFunc(label, unicode.IsDigit) { // 1-12 and 11-2 are different codes
		return strings.ToLower(label)
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsPunct(r) || unicode.IsSpace(r) || unicode.IsControl(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(label))
}
