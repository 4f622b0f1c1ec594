// Package column measures a covariate, so that default priors can follow its units.
package column

import "math"

// Summary describes the values of a column.
type Summary struct {
	Count, Nonzero int
	Mean, StdDev   float64
	Min, Max       float64
	TwoValued      bool // there is nothing between Min and Max
}

// Summarize describes the values that are observed, or all if observed is nil or marks none.
func Summarize(values []float64, observed []bool) Summary {
	s := Summary{Min: math.Inf(1), Max: math.Inf(-1), TwoValued: true}
	for i, x := range values {
		if observed == nil || observed[i] {
			s.Count++
			s.Mean += x
			if x != 0 {
				s.Nonzero++
			}
			if x < s.Min {
				s.Min = x
			}
			if x > s.Max {
				s.Max = x
			}
		}
	}
	if s.Count == 0 {
		if observed == nil {
			return Summary{}
		}
		return Summarize(values, nil)
	}
	if s.Mean /= float64(s.Count); s.Min == s.Max {
		s.Mean = s.Min
	}
	for i, x := range values {
		if observed == nil || observed[i] {
			s.StdDev += (x - s.Mean) * (x - s.Mean)
			s.TwoValued = s.TwoValued && (x == s.Min || x == s.Max)
		}
	}
	s.StdDev = math.Sqrt(s.StdDev / float64(s.Count))
	return s
}

// Spread is the size of a typical change: the standard deviation, or for two values their difference, since the
// deviation of a rare category is far below its one step. A constant column gives its Size.
func (s Summary) Spread() float64 {
	switch {
	case s.StdDev == 0:
		return s.Size()
	case s.TwoValued:
		return s.Max - s.Min
	}
	return s.StdDev
}

// Size is the root mean square of the values that are not zero, or 1 if there are none.
func (s Summary) Size() float64 {
	if s.Nonzero == 0 {
		return 1
	}
	return math.Hypot(s.Mean, s.StdDev) * math.Sqrt(float64(s.Count)/float64(s.Nonzero))
}
