package table

import (
	"fmt"
	"math"
)

// slice is a source of numbers, days or truth values that came from Go.
type slice struct {
	held   Kind
	values []float64
	spell  func(i int) string
}

func (s *slice) len() int                        { return len(s.values) }
func (s *slice) kind() Kind                      { return s.held }
func (s *slice) missingLabels([]string) []string { return nil }

func (s *slice) label(i int) string {
	if math.IsNaN(s.values[i]) {
		return ""
	}
	return s.spell(i)
}

func (s *slice) numberReader() (func(int) (float64, error), error) {
	if s.held == Date {
		return nil, fmt.Errorf("it holds dates, and numbers are needed")
	}
	return s.read, nil
}

func (s *slice) dayReader() (func(int) (float64, error), error) {
	if s.held != Date {
		return nil, fmt.Errorf("it holds %v, and dates are needed", s.held)
	}
	return s.read, nil
}

func (s *slice) read(i int) (float64, error) {
	if math.IsInf(s.values[i], 0) {
		return 0, fmt.Errorf("%v is not a finite number", s.values[i])
	}
	return s.values[i], nil
}

// literalText is a source of labels that came from Go, and so are never taken for numbers or for missing.
type literalText struct{ *textCells }

func (t literalText) kind() Kind {
	if t.textCells.kind() == Date {
		return Date
	}
	return Text
}

func (literalText) missingLabels([]string) []string { return nil }
