package report

import (
	"math"
	"strconv"
	"strings"
	"time"
)

type tick struct {
	value float64
	text  string
}

// ticks returns about count round values within the span shown.
func (s scale) ticks(count float64) []tick {
	count = max(count, 2)
	switch {
	case s.Names != nil:
		return namedTicks(s.Names, s.shown, count)
	case s.Log:
		return logTicks(s.shown, count)
	case s.Dates && max(-s.shown.low, s.shown.high) < 2e11:
		return dateTicks(s.shown, count)
	}
	return linearTicks(s.shown, count)
}

// roundStep returns the multiple of a power of ten by 1, 2 or 5 that is nearest in ratio to step.
func roundStep(step float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(step)))
	switch digits := step / power; {
	case digits < math.Sqrt2:
		return power
	case digits < math.Sqrt(10):
		return 2 * power
	case digits < math.Sqrt(50):
		return 5 * power
	}
	return 10 * power
}

func multiples(s span, step float64) []float64 {
	var values []float64
	for k := math.Ceil(s.low/step - 1e-9); k <= s.high/step+1e-9 && len(values) < 1000; k++ {
		values = append(values, k*step+0) // adding zero turns -0 into 0
	}
	return values
}

func linearTicks(s span, count float64) (ticks []tick) {
	step, size := roundStep(s.width()/count), max(-s.low, s.high)
	for _, v := range multiples(s, step) {
		text := strconv.FormatFloat(v, 'f', max(0, -int(math.Floor(math.Log10(step)+1e-9))), 64)
		if size >= 1e7 || size < 1e-4 {
			text = shortNumber(v, 13)
		}
		ticks = append(ticks, tick{v, strings.Replace(text, "-", "−", 1)})
	}
	return ticks
}

// shortNumber formats v to the given significant digits, with an exponent only if it is very large or small.
func shortNumber(v float64, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	if size := math.Abs(rounded); size == 0 || 1e-4 <= size && size < 1e6 {
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(rounded, 'e', -1, 64))
}

func logTicks(s span, count float64) (ticks []tick) {
	if s.width() < 0.8 {
		return linearTicks(span{math.Pow(10, s.low), math.Pow(10, s.high)}.opened(), count)
	}
	digits := []float64{1}
	if 3*s.width() <= 1.5*count || s.width() < 1.5 {
		digits = []float64{1, 2, 5}
	} else if 2*s.width() <= 1.5*count || s.width() < 2 {
		digits = []float64{1, 3}
	}
	for _, exponent := range multiples(span{s.low - 1, s.high}, max(1, math.Round(s.width()/count))) {
		for _, digit := range digits {
			if v := digit * math.Pow(10, exponent); s.low <= math.Log10(v) && math.Log10(v) <= s.high {
				ticks = append(ticks, tick{v, shortNumber(v, 3)})
			}
		}
	}
	return ticks
}

func namedTicks(names []string, s span, count float64) (ticks []tick) {
	for _, v := range multiples(s, max(1, math.Ceil(s.width()/count))) {
		if v >= 0 && v < float64(len(names)) {
			ticks = append(ticks, tick{v, names[int(v)]})
		}
	}
	return ticks
}

func dateTicks(s span, count float64) (ticks []tick) {
	const day = 24 * 60 * 60
	step := s.width() / count
	if step < 20*day {
		layout, unit := time.DateOnly, day*roundStep(max(1.5*step/day, 1))
		if s.width() < 2*day {
			layout, unit = "Jan 2 15:04", 3600*math.Ceil(1.5*step/3600)
		}
		for _, v := range multiples(s, unit) {
			ticks = append(ticks, tick{v, time.Unix(int64(v), 0).UTC().Format(layout)})
		}
		return ticks
	}
	layout, months := "2006", 12*int(roundStep(max(step/(365*day), 1)))
	for _, shorter := range []int{6, 3, 2, 1} {
		if step <= float64(shorter)*31*day {
			layout, months = "2006-01", shorter
		}
	}
	year := time.Unix(int64(s.low), 0).UTC().Year()
	year -= year % max(months/12, 1)
	for at := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC); float64(at.Unix()) <= s.high; at = at.AddDate(0, months, 0) {
		if v := float64(at.Unix()); v >= s.low {
			ticks = append(ticks, tick{v, at.Format(layout)})
		}
	}
	return ticks
}
