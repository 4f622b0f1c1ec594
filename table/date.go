package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const secondsPerDay = 86400

// DateOrder says how to read a date that does not start with its year, such as 01/02/2024.
type DateOrder int

// The orders of day and month. With the zero value, some date in the column must show the order.
const (
	DayFirst DateOrder = iota + 1
	MonthFirst
)

// Time returns the instant, in UTC and to the millisecond, that lies so many days after 1970-01-01.
func Time(days float64) time.Time {
	return time.UnixMilli(int64(math.Round(days * secondsPerDay * 1000))).UTC()
}

// FormatDay writes days since 1970-01-01 in the form of ISO 8601, with the time unless it is midnight.
func FormatDay(days float64) string {
	if days == math.Trunc(days) {
		return Time(days).Format(time.DateOnly)
	}
	return Time(days).Format(time.RFC3339Nano)
}

func isMidnight(t time.Time) bool {
	hour, minute, second := t.Clock()
	return hour+minute+second+t.Nanosecond() == 0
}

// daysOf counts the days since 1970-01-01, by the clock on the wall if civil is set.
func daysOf(t time.Time, civil bool) float64 {
	seconds := t.Unix()
	if _, offset := t.Zone(); civil {
		seconds += int64(offset)
	}
	return (float64(seconds) + float64(t.Nanosecond())/1e9) / secondsPerDay
}

// stamp is a date as it was written.
type stamp struct {
	year, month, day int
	unordered        bool // month and day are the first and second number, and may be the other way round
	clock            string
}

// splitDate reads 2024-01-31, 2024/01/31, 2024-01, 31.01.2024, 31/01/2024, 1/31/2024, 31 Jan 2024, 31-Jan-2024,
// Jan 31, 2024 and Jan 2024. A time may follow.
func splitDate(cell string) (s stamp, ok bool) {
	first, separator, rest := cutNumber(cell)
	second, again, rest := cutNumber(rest)
	third := rest[:leadingDigits(rest)]
	short := func(digits string) bool { return len(digits) == 1 || len(digits) == 2 }
	number := func(digits string) int { n, _ := strconv.Atoi(digits); return n }
	switch {
	case len(first) == 4 && separator == '-' && len(second) == 2 && again == 0:
		s = stamp{year: number(first), month: number(second), day: 1}
		return s, s.month >= 1 && s.month <= 12
	case separator != again || !strings.ContainsRune("-/.", rune(separator)) || !short(second):
		return splitNamedDate(cell)
	case len(first) == 4 && short(third):
		s = stamp{year: number(first), month: number(second), day: number(third)}
	case short(first) && len(third) == 4 && separator == '.':
		s = stamp{year: number(third), month: number(second), day: number(first)}
	case short(first) && len(third) == 4:
		s = stamp{year: number(third), month: number(first), day: number(second), unordered: true}
	case short(first) && len(third) == 2 && separator == '/':
		return stamp{}, true // a date, but of no known century
	default:
		return s, false
	}
	s.clock = rest[len(third):]
	return s, s.clock == "" || s.clock[0] == 'T' || s.clock[0] == ' '
}

// cutNumber splits text into its leading digits, the byte after them or 0, and the rest.
func cutNumber(text string) (digits string, next byte, rest string) {
	n := leadingDigits(text)
	if n == len(text) {
		return text, 0, ""
	}
	return text[:n], text[n], text[n+1:]
}

func splitNamedDate(cell string) (stamp, bool) {
	if n := len(cell); n < 8 || n > 20 || leadingDigits(cell[n-4:]) < 4 || !strings.ContainsAny(cell[n-5:n-4], " -") {
		return stamp{}, false
	}
	for _, layout := range [...]string{"2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006", "Jan 2006", "January 2006"} {
		if t, err := time.Parse(layout, cell); err == nil {
			return stamp{year: t.Year(), month: int(t.Month()), day: t.Day()}, true
		}
	}
	return stamp{}, false
}

// instant returns the time that the stamp names, or false if there is no such time.
func (s stamp) instant(order DateOrder) (time.Time, bool) {
	if s.unordered && order == DayFirst {
		s.month, s.day = s.day, s.month
	}
	date := time.Date(s.year, time.Month(s.month), s.day, 0, 0, 0, 0, time.UTC)
	if _, month, day := date.Date(); int(month) != s.month || day != s.day {
		return date, false
	}
	if s.clock == "" {
		return date, true
	}
	for _, layout := range [...]string{"15:04:05", "15:04:05Z07:00", "15:04", "15:04Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04:05 UTC", "15:04:05 Z0700", "3:04:05 PM", "3:04 PM"} {
		if clock, err := time.ParseInLocation(layout, s.clock[1:], time.UTC); err == nil {
			return clock.AddDate(s.year, s.month-1, s.day-1), true
		}
	}
	return date, false
}

// calendar is how a column writes its dates.
type calendar struct {
	order DateOrder
	civil bool // every time is a midnight in its own zone
}

func (t *textCells) findCalendar() (calendar, error) {
	c := calendar{order: t.dialect.Dates, civil: true}
	doubtful := ""
	for i := range t.n {
		s, ok := splitDate(t.cell(i))
		if ok && s.unordered && c.order == 0 {
			if s.month > 12 {
				c.order = DayFirst
			} else if s.day > 12 {
				c.order = MonthFirst
			} else if s.day != s.month && doubtful == "" {
				doubtful = t.cell(i)
			}
		}
		if ok && c.civil && s.clock != "" {
			clock, valid := stamp{year: 1970, month: 1, day: 1, clock: s.clock}.instant(0)
			c.civil = !valid || isMidnight(clock)
		}
	}
	if c.order == 0 && doubtful != "" {
		return c, fmt.Errorf("%q may have the day or the month first: give the order (--dates dmy or mdy, or Options.Dates)", doubtful)
	}
	return c, nil
}

func (t *textCells) dayReader() (func(int) (float64, error), error) {
	c, err := t.calendar()
	return func(i int) (float64, error) {
		cell := t.cell(i)
		if t.isMissing(cell) {
			return math.NaN(), nil
		}
		if s, ok := splitDate(cell); ok {
			if instant, ok := s.instant(c.order); ok {
				return daysOf(instant, c.civil), nil
			}
		}
		return 0, fmt.Errorf("%.40q is not a date: write it as 2024-01-31", cell)
	}, err
}
