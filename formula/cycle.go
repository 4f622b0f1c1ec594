package formula

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/latentgo/latent/formula/internal/syntax"
	"github.com/latentgo/latent/table"
)

const daysPerYear = 365.25

// Cycle is a period as it was understood, in steps of the data. Numbers have a step of 1.
type Cycle struct {
	Period float64
	// A step of dates is so many months or, if Months is zero, so many days.
	Months int
	Days   float64
	// Whole is set if the data lay at whole steps.
	Whole bool
}

// periodLength reads period= as steps or as days. With dates a number counts the data's steps, except that 365 or
// 365.25 is always a year of days.
func (c *call) periodLength(period *node, t value) (steps, days float64) {
	isDate := c.kind(t) == table.Date
	if period.Kind == syntax.String && isDate {
		return 0, []float64{0, 1, 7, daysPerYear}[1+c.choice(period, "day", "week", "year")]
	}
	if steps = c.positive(period); isDate && steps >= 365 && steps <= 366 {
		return 0, steps
	}
	return steps, 0
}

// cycle reads period= for a time.
func (c *call) cycle(period *node, t value) Cycle {
	if period == nil || c.err != nil {
		return Cycle{}
	}
	steps, days := c.periodLength(period, t)
	cycle, err := recall(c.builder, &c.coding.Cycles, c.node.String(), func() (Cycle, error) {
		if c.kind(t) != table.Date {
			numbers, err := c.timeNumbers(t)
			return Cycle{Period: steps, Whole: !slices.ContainsFunc(numbers, isFraction)}, err
		}
		dates, err := c.days(t)
		cycle := commonStep(dates)
		switch {
		case days == 0:
			cycle.Period = steps
		case cycle.Months > 0:
			cycle.Period = math.Round(12*days/daysPerYear) / float64(cycle.Months)
		default:
			cycle.Period = days / cycle.Days
		}
		return cycle, err
	})
	c.fail(period, err)
	if c.err == nil && !(cycle.Period > 0) {
		c.failf(period, "the period is shorter than the data's step")
	}
	return cycle
}

// timeNumbers is numbersOf for a time. It refuses dates such as 20240131, between which the gaps would be wrong.
func (b *builder) timeNumbers(t value) ([]float64, error) {
	numbers, err := b.numbersOf(t)
	if err != nil || !t.stored || !b.learning {
		return numbers, err
	}
	for _, layout := range []string{"20060102", "200601"} {
		isOther := func(x float64) bool {
			date, err := time.Parse(layout, strconv.FormatFloat(x, 'f', -1, 64))
			return err != nil || date.Year() < 1800 || date.Year() >= 2100
		}
		if !slices.ContainsFunc(numbers, isOther) && slices.Max(numbers)-slices.Min(numbers) > 31 {
			return nil, b.rowError(t, 0, "%s looks like a date: write dates as 2024-01-31 or 2024-01, or I(%s + 0) if they are numbers", t.Label(0), t.node)
		}
	}
	return numbers, nil
}

func isFraction(x float64) bool { return x != math.Trunc(x) }

// commonStep finds the step of the grid on which dates lie. It is a day if they fill less than a tenth of any grid.
func commonStep(days []float64) Cycle {
	days = slices.Compact(slices.Sorted(slices.Values(days)))
	if len(days) < 2 {
		return Cycle{Days: 1, Whole: true}
	}
	dates := times(days)
	latest := slices.MaxFunc(dates, func(a, b time.Time) int { return a.Day() - b.Day() }).Day()
	var months, milliseconds int64
	monthly := true
	for i, t := range dates {
		monthly = monthly && !isFraction(days[i]-days[0]) && (t.Day() == latest || t.AddDate(0, 0, 1).Day() == 1)
		months = gcd(months, int64(monthsOf(t)-monthsOf(dates[0])))
		milliseconds = gcd(milliseconds, t.UnixMilli()-dates[0].UnixMilli())
	}
	if monthly {
		return Cycle{Months: int(months), Whole: true}
	}
	if step := float64(milliseconds) / 86400e3; days[len(days)-1]-days[0] <= 10*step*float64(len(days)) {
		return Cycle{Days: step, Whole: true}
	}
	return Cycle{Days: 1}
}

func monthsOf(t time.Time) int { return 12*(t.Year()-1970) + int(t.Month()) - 1 }

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// steps returns each row's time in steps from zero, or from 1970.
func (c *call) steps(cycle Cycle, t value) ([]float64, error) {
	if c.kind(t) != table.Date {
		return c.numbersOf(t)
	}
	steps, err := c.days(t)
	for i, day := range steps {
		if cycle.Months > 0 {
			steps[i] = float64(monthsOf(table.Time(day))) / float64(cycle.Months)
		} else {
			steps[i] /= cycle.Days
		}
	}
	if cycle.Months > 0 {
		c.noteReading(t, fmt.Sprintf("a cycle of %.6g months", cycle.Period*float64(cycle.Months)))
	} else {
		c.noteReading(t, fmt.Sprintf("a cycle of %.6g days", cycle.Period*cycle.Days))
	}
	return steps, err
}

// fourier returns the sines and cosines of the first k harmonics of a period.
func (b *builder) fourier(n *node) (*block, error) {
	c := b.newCall(n)
	t := c.value(c.column("t"))
	period, harmonics := c.required("period", "365.25"), max(1, c.count(c.named("k")))
	cycle := c.cycle(period, t)
	if cycle.Whole && 2*float64(harmonics) > cycle.Period {
		c.failf(n, "a cycle of %.6g steps has at most %d harmonics: lower k=, or check period=", cycle.Period, int(cycle.Period/2))
	}
	if 2*harmonics > MaxColumns {
		c.fail(n, tooManyColumns(n, 2*float64(harmonics)))
	}
	if err := c.finish(); err != nil {
		return nil, err
	}
	steps, err := c.steps(cycle, t)
	waves := &block{prefix: "fourier(" + t.node.String() + ", " + period.String() + ")"}
	for j := 1; j <= harmonics; j++ {
		for _, wave := range []string{"cos", "sin"} {
			if wave == "cos" || !cycle.Whole || 2*float64(j) != cycle.Period { // that sine is zero at every step
				waves.names = append(waves.names, wave+strconv.Itoa(j))
			}
		}
	}
	waves.multiply = func(k int, column []float64) {
		wave, harmonic := [2]func(float64) float64{math.Cos, math.Sin}[k%2], float64(k/2+1)
		for i, step := range steps {
			column[i] *= wave(2 * math.Pi * harmonic * math.Mod(step, cycle.Period) / cycle.Period)
		}
	}
	return waves, err
}
