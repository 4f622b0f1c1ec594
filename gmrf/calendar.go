package gmrf

import (
	"fmt"
	"math"
	"time"
)

// Calendar is the unit in which a field counts dates. A date stands for the day, week or month that holds it,
// in its own time zone. Weeks start on Monday.
type Calendar int

// AutoCalendar counts months if all dates fall on one day of the month, or on its last. Otherwise it counts days
// if all have the same time of day, and seconds if not.
const (
	AutoCalendar Calendar = iota
	Second
	Day
	Week
	Month
)

// String returns the unit's name.
func (c Calendar) String() string {
	if c < AutoCalendar || c > Month {
		return fmt.Sprintf("Calendar(%d)", int(c))
	}
	return [...]string{"auto", "second", "day", "week", "month"}[c]
}

const secondsPerDay = 24 * 60 * 60

func clockOf(t time.Time) time.Duration {
	hour, minute, second := t.Clock()
	return time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(t.Nanosecond())
}

func daysIn(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// detectCalendar resolves AutoCalendar.
func detectCalendar(dates []time.Time) Calendar {
	clock, several := clockOf(dates[0]), false
	for _, t := range dates {
		if clockOf(t) != clock {
			return Second
		}
		several = several || !t.Equal(dates[0])
	}
	latest := Month.phase(dates)
	for _, t := range dates {
		if year, month, day := t.Date(); !several || day != latest && day != daysIn(year, month) {
			return Day
		}
	}
	return Month
}

// phase returns the day of the week, from Monday as 0, or of the month, by which the nodes are labelled.
func (c Calendar) phase(dates []time.Time) int {
	phase := 0
	for _, t := range dates {
		switch c {
		case Week:
			phase = max(phase, (int(t.Weekday())+6)%7)
		case Month:
			phase = max(phase, t.Day())
		}
	}
	return phase
}

// count returns the units from the start of 1970 to t.
func (c Calendar) count(t time.Time) float64 {
	switch c {
	case Second:
		return float64(t.Unix()) + float64(t.Nanosecond())/1e9
	case Month:
		year, month, _ := t.Date()
		return float64(year-1970)*12 + float64(month-1)
	}
	_, offset := t.Zone()
	days := math.Floor(float64(t.Unix()+int64(offset)) / secondsPerDay)
	if c == Week {
		return math.Floor((days + 3) / 7) // 1970 began on a Thursday
	}
	return days
}

// spell is the inverse of count, as a label. A knot between two dates is labelled as "2020-03-01+0.25".
func (c Calendar) spell(count float64, phase int) string {
	whole, fraction := math.Floor(count), ""
	if count != whole {
		fraction = fmt.Sprintf("+%.4g", count-whole)
	}
	switch c {
	case Second:
		return time.Unix(int64(whole), int64(math.Round((count-whole)*1e6))*1e3).UTC().Format(time.RFC3339Nano)
	case Month:
		first := time.Date(1970, time.Month(whole+1), 1, 0, 0, 0, 0, time.UTC)
		return spellDate(first.AddDate(0, 0, min(phase, daysIn(first.Year(), first.Month()))-1)) + fraction
	case Week:
		whole = 7*whole - 3 + float64(phase)
	}
	return spellDate(time.Unix(int64(whole)*secondsPerDay, 0).UTC()) + fraction
}
