package table

import (
	"slices"
	"strings"
)

// The separator and the header are judged from the start of the file.
const (
	sampleRecords = 200
	sampleBytes   = 1 << 20
)

// sampled is a record near the start of the file that is not blank.
type sampled struct {
	start      int
	cells      []string
	afterBlank bool
}

func (r sampled) isComment() bool  { return strings.HasPrefix(r.cells[0], "#") }
func (r sampled) hasNumbers() bool { return slices.ContainsFunc(r.cells, isNumber) }

// sample reads the first records, up to the first that is malformed.
func sample(s scanner, most int) []sampled {
	var records []sampled
	var bounds []uint32
	for afterBlank, end := false, s.at+sampleBytes; len(records) < most && !s.done() && (s.at < end || len(records) < 2); {
		start := s.at
		var err error
		if bounds, err = s.record(bounds[:0]); err != nil {
			break
		}
		if s.filled(bounds) == 0 {
			afterBlank = true
			continue
		}
		cells := make([]string, len(bounds)-1)
		for k := range cells {
			cells[k] = clean(s.raw(bounds, k))
		}
		records, afterBlank = append(records, sampled{start, cells, afterBlank}), false
	}
	return records
}

// usualWidth returns the commonest number of cells in a record, and how many records have it.
// Of equally common numbers it takes the later, since titles come first.
func usualWidth(records []sampled) (width, count int) {
	counts := map[int]int{}
	for _, r := range records {
		if r.isComment() {
			continue
		}
		n := len(r.cells)
		if counts[n]++; counts[n] >= count {
			width, count = n, counts[n]
		}
	}
	return width, count
}

// findSeparator returns the separator that cuts the most records into equally many cells.
// The comma comes last, because numbers and names hold commas more often than they hold the others.
func findSeparator(s scanner) byte {
	start := s.text[s.at:min(len(s.text), s.at+sampleBytes)]
	var candidates []byte
	for _, candidate := range []byte("\t;|,") {
		if strings.IndexByte(start, candidate) >= 0 {
			candidates = append(candidates, candidate)
		}
	}
	best, most := byte(','), 0
	for _, s.separator = range candidates {
		if len(candidates) == 1 && s.separator == best {
			break
		}
		if width, count := usualWidth(sample(s, sampleRecords)); width > 1 && count > most {
			best, most = s.separator, count
		}
	}
	return best
}

// findHeader returns the offset of the record that names the columns, below any titles and comments.
func findHeader(s scanner) int {
	if first := sample(s, 2); len(first) == 2 && isPlainHeader(first[0], first[1]) {
		return first[0].start
	}
	records := sample(s, sampleRecords)
	width, _ := usualWidth(records)
	filled := make([]int, width)
	for _, r := range records {
		for k, cell := range r.cells[:min(width, len(r.cells))] {
			if cell != "" {
				filled[k]++
			}
		}
	}
	for i, r := range records {
		if r.isComment() || !namesAll(r, filled) || isTitle(records[i:]) {
			continue
		}
		if i > 0 && r.hasNumbers() && !records[i-1].hasNumbers() && !r.afterBlank {
			return records[i-1].start // these are data already, below a header with gaps or a # before it
		}
		return r.start
	}
	return s.at
}

func isPlainHeader(first, second sampled) bool {
	return len(first.cells) == len(second.cells) && !slices.Contains(first.cells, "") && !first.isComment() &&
		!second.afterBlank && second.hasNumbers()
}

// namesAll tells whether a record has a cell for each column that other records fill.
// R and pandas leave the first column, of row names, without a name.
func namesAll(r sampled, filled []int) bool {
	for k := 1; k < len(filled); k++ {
		if filled[k] > 0 && (k >= len(r.cells) || r.cells[k] == "") {
			return false
		}
	}
	return true
}

// isTitle tells whether the first record is followed by a blank line, a record of words and a record with numbers.
func isTitle(records []sampled) bool {
	return len(records) > 2 && records[1].afterBlank && !records[1].hasNumbers() && records[2].hasNumbers()
}
