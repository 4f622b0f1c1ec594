package table

import (
	"strings"

	"github.com/latentgo/latent/internal/fault"
)

// scanner finds the cells of delimited text without copying them. Unlike encoding/csv it allocates nothing for a
// record, keeps what was quoted, and takes padding around quotes and any kind of line end.
type scanner struct {
	text      string
	separator byte
	at        int
}

func (s *scanner) done() bool { return s.at >= len(s.text) }

// record appends the start of each cell of the next record to bounds, and then 1 + the end of the last cell.
// It stops after MaxColumns cells.
func (s *scanner) record(bounds []uint32) ([]uint32, error) {
	text, separator, at := s.text, s.separator, s.at
	for most := len(bounds) + MaxColumns; ; at++ {
		if len(bounds) == most {
			return bounds, &fault.LimitError{What: "or more columns", Need: MaxColumns + 1, Limit: MaxColumns}
		}
		bounds = append(bounds, uint32(at))
		for at < len(text) && text[at] == ' ' {
			at++
		}
		if at < len(text) && text[at] == '"' {
			var err error
			if at, err = s.skipQuoted(at); err != nil {
				return bounds, err
			}
		}
		for at < len(text) && text[at] != separator && !isLineEnd(text[at]) {
			at++
		}
		if at == len(text) || text[at] != separator {
			break
		}
	}
	if s.at = at + 1; strings.HasPrefix(text[at:], "\r\n") {
		s.at++
	}
	return append(bounds, uint32(at+1)), nil
}

func isLineEnd(c byte) bool { return c <= '\r' && (c == '\n' || c == '\r') }

// skipQuoted returns the end of the cell whose opening quote is at open.
func (s *scanner) skipQuoted(open int) (int, error) {
	at := open
	for at < len(s.text) && s.text[at] == '"' {
		length := strings.IndexByte(s.text[at+1:], '"')
		if length < 0 {
			return 0, fault.Input("table: the quote that opens on line %d never closes", s.line(open))
		}
		at += length + 2
	}
	for at < len(s.text) && s.text[at] == ' ' {
		at++
	}
	if at < len(s.text) && s.text[at] != s.separator && !isLineEnd(s.text[at]) {
		return 0, fault.Input("table: text follows the end of the quoted cell that opens on line %d: double each quote within a cell", s.line(open))
	}
	return at, nil
}

func (s *scanner) skipLine() {
	for !s.done() && !isLineEnd(s.text[s.at]) {
		s.at++
	}
	s.at++
}

// line returns the number of the line that holds an offset.
func (s *scanner) line(offset int) int {
	before := s.text[:offset]
	return 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
}

// raw returns the cell that starts at bounds[k], with its quotes and padding.
func (s *scanner) raw(bounds []uint32, k int) string { return s.text[bounds[k] : bounds[k+1]-1] }

// filled returns the number of cells of a record up to its last that is not empty.
func (s *scanner) filled(bounds []uint32) int {
	n := len(bounds) - 1
	for n > 0 && clean(s.raw(bounds, n-1)) == "" {
		n--
	}
	return n
}

func isQuoted(raw string) bool { return strings.HasPrefix(strings.TrimLeft(raw, " "), `"`) }

// clean removes a cell's quotes and padding.
func clean(raw string) string {
	if n := len(raw); n == 0 || raw[0]-'#' < 0x80-'#' && raw[n-1]-'#' < 0x80-'#' { // both ends are plain ASCII
		return raw
	}
	if isQuoted(raw) {
		raw = strings.Trim(raw, " ")
		raw = strings.ReplaceAll(raw[1:len(raw)-1], `""`, `"`)
	}
	return strings.Trim(strings.TrimSpace(raw), "\x00")
}
