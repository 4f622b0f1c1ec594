package formula

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/suggest"
	"github.com/latentgo/latent/table"
)

// function computes a value from that of its first argument.
type function struct {
	name  string
	apply func(c *call, x value) (value, error)
}

func functions() []function {
	return []function{
		{"I", func(_ *call, x value) (value, error) { return x, nil }},
		{"log", elementwise(math.Log)},
		{"log2", elementwise(math.Log2)},
		{"log10", elementwise(math.Log10)},
		{"log1p", elementwise(math.Log1p)},
		{"exp", elementwise(math.Exp)},
		{"sqrt", elementwise(math.Sqrt)},
		{"abs", elementwise(math.Abs)},
		{"floor", elementwise(math.Floor)},
		{"sin", elementwise(math.Sin)},
		{"cos", elementwise(math.Cos)},
		{"scale", scale},
		{"factor", factor},
		{"as.factor", factor},
		{"weekday", datePart("Mon Tue Wed Thu Fri Sat Sun", 7, func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 })},
		{"month", datePart("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec", 12, func(t time.Time) int { return int(t.Month()) })},
		{"year", datePart("", 0, time.Time.Year)},
		{"yday", datePart("", 366, time.Time.YearDay)},
		{"hour", datePart("", 24, time.Time.Hour)},
	}
}

func (b *builder) callFunction(n *node) (value, error) {
	all := functions()
	k := slices.IndexFunc(all, func(f function) bool { return f.name == n.Text })
	if k < 0 {
		return value{}, unknownFunction(n)
	}
	c := b.newCall(n)
	x := c.value(c.column("x"))
	if c.err != nil {
		return value{}, c.err
	}
	result, err := all[k].apply(c, x)
	c.fail(n, err)
	return result, c.finish()
}

func unknownFunction(n *node) error {
	if isSpecial(n) || n.Text == "fourier" {
		return n.Head().Errorf("%s is a term of its own, and cannot stand within another", n.Text)
	}
	var mend string
	switch n.Text {
	case "f":
		mend = `write the model as the function, so that f(t, model="rw2") is rw2(t)`
	case "s", "bs", "ns", "te", "poly":
		mend = "for a smooth curve write rw2(x), and for a square I(x^2)"
	case "C", "relevel":
		mend = `write factor(x, ref="baseline")`
	case "Surv":
		mend = "give the time as the response, and the family as weibull(event=status)"
	default:
		names := []string{"offset", "fourier"}
		for _, t := range terms() {
			names = append(names, t.name)
		}
		for _, f := range functions() {
			names = append(names, f.name)
		}
		mend = suggest.Mend(n.Text, "functions", names)
	}
	return n.Head().Errorf("there is no function %q: %s", n.Text, mend)
}

func elementwise(f func(float64) float64) func(*call, value) (value, error) {
	return func(c *call, x value) (value, error) {
		numbers, err := c.numbersOf(x)
		if err != nil {
			return value{}, err
		}
		return c.mapRows(c.node, numbers, func(i int) float64 { return f(numbers[i]) })
	}
}

// scale subtracts the mean and divides by the standard deviation. Either can be turned off, or given as a number.
func scale(c *call, x value) (value, error) {
	numbers, err := c.numbersOf(x)
	if err != nil {
		return value{}, err
	}
	center, unit := c.named("center"), c.named("scale")
	s, err := recall(c.builder, &c.coding.Scales, c.node.String(), func() (Scale, error) {
		present := c.observedOf(numbers)
		s := Scale{Center: c.numberOr(center, kernel.Mean(present), 0)}
		var squares float64
		for _, x := range present {
			squares += (x - s.Center) * (x - s.Center)
		}
		s.Unit = c.numberOr(unit, math.Sqrt(squares/float64(len(present)-1)), 1)
		if !(s.Unit > 1e-14*math.Abs(s.Center)) || math.IsInf(s.Unit, 0) {
			return s, c.node.Errorf("%s does not vary, so it cannot be scaled", x.node)
		}
		return s, nil
	})
	return computed(c.node, s.apply(numbers)), err
}

// factor takes a value as labels, with the baseline ref= first.
func factor(c *call, x value) (value, error) {
	levels, err := c.labels(x)
	if err != nil {
		return value{}, err
	}
	if ref := c.named("ref"); ref != nil && c.learning {
		baseline := slices.Index(levels.Labels, c.label(ref))
		if baseline < 0 {
			return value{}, ref.Errorf("%s has no level %s: %s", x.node, ref, suggest.Mend(c.label(ref), "levels", levels.Labels))
		}
		levels, _ = reorder(levels, slices.Concat(levels.Labels[baseline:baseline+1], levels.Labels[:baseline], levels.Labels[baseline+1:]))
	}
	x.levels, x.factor = levels, true
	return x, nil
}

// reorder indexes the rows among other labels. It returns the first row whose label is not among them, or -1.
func reorder(levels table.Levels, labels []string) (reordered table.Levels, strayRow int) {
	places := make(map[string]int, len(labels))
	for k, label := range labels {
		places[label] = k + 1
	}
	moved := make([]int, len(levels.Labels))
	for k, label := range levels.Labels {
		moved[k] = places[label] - 1
	}
	index := slices.Clone(levels.Index)
	for i, k := range index {
		if k >= 0 {
			index[i] = moved[k]
		}
	}
	return table.Levels{Labels: labels, Index: index}, slices.Index(index, -1)
}

// datePart makes a function of a date. If its values have names, it is a factor.
func datePart(names string, cycle int, part func(time.Time) int) func(*call, value) (value, error) {
	return func(c *call, x value) (value, error) {
		days, err := c.days(x)
		if err != nil {
			return value{}, err
		}
		v, err := c.mapRows(c.node, days, func(i int) float64 { return float64(part(table.Time(days[i]))) })
		if v.cycle = cycle; names == "" || err != nil {
			return v, err
		}
		if v.levels, err = v.Levels(); err != nil {
			return v, err
		}
		all := strings.Fields(names)
		for i, k := range v.levels.Index {
			if k >= 0 {
				v.levels.Labels[k] = all[part(table.Time(days[i]))-1]
			}
		}
		v.factor = true
		return v, nil
	}
}
