package table

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/parallel"
)

// Limits on a file. A table takes the file's size in memory, and four bytes for each cell.
const (
	MaxBytes   = 1 << 30
	MaxColumns = 100_000
)

// Options settle what a file leaves in doubt. With the zero value everything is taken from the file.
type Options struct {
	// Separator stands between cells. By default it is a comma, a semicolon, a tab or a bar.
	Separator rune
	// Decimal is the decimal mark, '.' or ','.
	Decimal rune
	// Dates is the order of day and month in a date such as 01/02/2024.
	Dates DateOrder
	// Skip is the number of lines above the header. By default titles and comments are recognised.
	Skip int
	// Missing lists cells that stand for a missing value in every column, such as "-999". An empty cell always
	// does, and so do NA, N/A, NaN, NULL and a lone point among numbers and dates.
	Missing []string
	// Threads limits the goroutines that parse a long column; the default is GOMAXPROCS.
	Threads int
}

func (o Options) check() error {
	switch {
	case o.Separator != 0 && o.Separator != '\t' && (o.Separator <= ' ' || o.Separator > '~' || o.Separator == '"'):
		return fault.Input("table: %q cannot be the separator: use a comma, a semicolon, a tab or a bar", o.Separator)
	case o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',':
		return fault.Input("table: the decimal mark is a point or a comma, not %q", o.Decimal)
	case o.Dates < 0 || o.Dates > MonthFirst:
		return fault.Input("table: the order of dates is DayFirst or MonthFirst")
	case o.Skip < 0:
		return fault.Input("table: cannot skip %d lines", o.Skip)
	}
	return nil
}

// ReadCSV reads delimited text with a header: UTF-8, or UTF-16 with a byte order mark. It passes over titles and
// comments above the header, blank rows, padding and a last row of totals.
func ReadCSV(r io.Reader, options Options) (*Table, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	s := &scanner{text: text, separator: byte(options.Separator)}
	if err := s.seekHeader(options.Skip); err != nil {
		return nil, err
	}
	names, err := s.header()
	if err != nil {
		return nil, err
	}
	bounds, err := s.body(len(names))
	if err != nil {
		return nil, err
	}
	options.Separator, options.Missing = rune(s.separator), slices.Clone(options.Missing)
	t := s.table(names, bounds, options)
	if hasTotals(t) {
		t = s.table(names, bounds[:len(bounds)-len(names)-1], options)
		t.notes = []string{"the last row holds the totals of the others, and was left out"}
	}
	return t, nil
}

func readText(r io.Reader) (string, error) {
	tooLarge := &fault.LimitError{What: "or more bytes of file", Need: MaxBytes + 1, Limit: MaxBytes}
	var text strings.Builder
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			if info.Size() > MaxBytes {
				return "", tooLarge
			}
			text.Grow(int(info.Size()))
		}
	}
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	if _, err := io.CopyBuffer(&text, io.LimitReader(decoded, MaxBytes+1), make([]byte, 4096)); err != nil {
		return "", fmt.Errorf("table: %w", err)
	}
	if text.Len() > MaxBytes {
		return "", tooLarge
	}
	return text.String(), nil
}

// seekHeader moves to the header, and sets the separator unless it is set.
func (s *scanner) seekHeader(skip int) error {
	for line := 0; line < skip && !s.done(); line++ {
		if s.skipLine(); !s.done() && s.text[s.at-1:s.at+1] == "\r\n" {
			s.at++
		}
	}
	if s.done() || strings.TrimSpace(s.text[s.at:]) == "" {
		return fault.Input("table: the file is empty: it needs a header and rows of data")
	}
	if strings.HasPrefix(s.text, "PK\x03\x04") {
		return fault.Input("table: the file is a workbook or an archive: save the sheet as CSV")
	}
	if hint := s.text[s.at:]; len(hint) > 5 && hint[:4] == "sep=" && strings.Contains(",;\t|", hint[4:5]) {
		if s.skipLine(); s.separator == 0 { // Excel's way to name the separator
			s.separator = hint[4]
		}
		s.at = min(s.at, len(s.text))
	}
	if s.separator == 0 {
		s.separator = findSeparator(*s)
	}
	if skip == 0 {
		s.at = findHeader(*s)
	}
	return nil
}

func (s *scanner) header() ([]string, error) {
	var bounds []uint32
	for !s.done() {
		var err error
		if bounds, err = s.record(bounds[:0]); err != nil {
			return nil, err
		}
		if s.filled(bounds) == 0 {
			continue
		}
		names := make([]string, s.filled(bounds))
		for k := range names {
			names[k] = clean(s.raw(bounds, k))
		}
		names[0] = strings.TrimPrefix(names[0], "# ") // as NumPy writes a header
		return names, nil
	}
	return nil, fault.Input("table: the file has no header")
}

// body returns width+1 bounds for each row that is not blank.
func (s *scanner) body(width int) ([]uint32, error) {
	rest := s.text[min(s.at, len(s.text)):]
	all := make([]uint32, 0, min((strings.Count(rest, "\n")+2)*(width+1), len(rest)+width+2))
	for !s.done() {
		start, line := len(all), s.at
		var err error
		if all, err = s.record(all); err != nil {
			return nil, err
		}
		switch cells, filled := len(all)-start-1, s.filled(all[start:]); {
		case filled == 0:
			all = all[:start]
		case cells < width || filled > width:
			return nil, fault.Input("table: line %d has %d cells and the header has %d: quote cells that hold %q, "+
				"or give the separator (--separator) or the number of lines above the header (--skip)", s.line(line), cells, width, s.separator)
		default:
			all = all[:start+width+1]
		}
	}
	if len(all) == 0 {
		return nil, fault.Input("table: the file has a header and no rows of data")
	}
	return all, nil
}

func (s *scanner) table(names []string, bounds []uint32, options Options) *Table {
	stride := len(names) + 1
	rows := len(bounds) / stride
	d := &dialect{Options: options, markElsewhere: sync.OnceValue(func() byte {
		mark, _ := provenMark(min(rows, 10_000)*len(names), func(k int) string { return clean(s.raw(bounds, k+k/len(names))) })
		return mark
	})}
	t := &Table{columns: make([]*Column, len(names))}
	for j, name := range names {
		cells := newTextCells(rows, func(i int) string { return clean(s.raw(bounds, i*stride+j)) }, d)
		cells.quoted = func(i int) bool { return isQuoted(s.raw(bounds, i*stride+j)) }
		t.columns[j] = newColumn(name, cells)
		t.columns[j].threads = parallel.Workers(options.Threads, rows)
	}
	return t
}
