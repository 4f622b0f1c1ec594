package gmrf

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
)

// Axis gives the places of a field's nodes in time or along a covariate, in a Description.
type Axis struct {
	N int
	// Start and Step place evenly spaced nodes. Step is zero for uneven ones.
	Start, Step float64
	// Knots place uneven nodes. With a Step they only label the nodes, as the data spelled them.
	Knots []float64 `json:",omitempty"`
	// Period is the length of the cycle, or zero if there is none.
	Period float64 `json:",omitempty"`
	// Calendar is the unit in which dates are counted from 1970, and is AutoCalendar for numbers.
	// Phase is the day of the week or month that labels a node.
	Calendar Calendar `json:",omitempty"`
	Phase    int      `json:",omitempty"`
	// Exact refuses a location between two nodes, where the field would otherwise be interpolated.
	Exact bool `json:",omitempty"`
	// Refinable gives a new location a node of its own.
	Refinable bool `json:",omitempty"`
}

const (
	// gridSlack is the part of a step by which a time may miss its node, as 2020.083 misses February.
	gridSlack = 0.02
	// closestKnots is the part of an axis's span within which two knots would make the precision singular.
	closestKnots = 1e-8
)

func (a *Axis) check() error {
	valid := a != nil && a.N >= 1 && a.N <= MaxNodes && a.Step >= 0 && a.Period >= 0 &&
		!unusable(a.Start) && !unusable(a.Step) && !unusable(a.Period) && a.Calendar >= AutoCalendar && a.Calendar <= Month &&
		(len(a.Knots) == a.N || len(a.Knots) == 0 && a.Step > 0) && (a.Period == 0 || a.Step > 0)
	for i := 0; valid && i < len(a.Knots); i++ {
		valid = !unusable(a.Knots[i]) && (i == 0 || a.Knots[i] > a.Knots[i-1])
	}
	if !valid {
		return fault.Input("the field's axis is malformed")
	}
	return nil
}

// knot returns the place of node i.
func (a *Axis) knot(i int) float64 {
	if a.Step == 0 {
		return a.Knots[i]
	}
	return a.Start + float64(i)*a.Step
}

func (a *Axis) span() float64 { return a.knot(a.N-1) - a.knot(0) }

func (a *Axis) label(i int) string {
	place := a.knot(i)
	if len(a.Knots) > 0 {
		place = a.Knots[i]
	} else if fractional(place) {
		place = tidy(place, a.Step)
	}
	if a.Calendar != AutoCalendar {
		return a.Calendar.spell(place, a.Phase)
	}
	return spellNumber(place)
}

// tidy rounds a computed place to a millionth of the step or so, which makes 0.30000000000000004 into 0.3.
func tidy(place, step float64) float64 {
	decimals := max(0, 6-int(math.Floor(math.Log10(step))))
	place, _ = strconv.ParseFloat(strconv.FormatFloat(place, 'f', decimals, 64), 64)
	return place
}

// String describes the nodes for a summary.
func (a *Axis) String() string {
	text := fmt.Sprintf("%d nodes from %s to %s", a.N, a.label(0), a.label(a.N-1))
	if a.Step > 0 {
		text += fmt.Sprintf(", step %.6g", a.Step)
		if a.Calendar != AutoCalendar {
			text += " " + a.Calendar.String()
		}
	} else if a.Calendar != AutoCalendar {
		text += ", in " + a.Calendar.String() + "s"
	}
	return text
}

// places returns the locations as numbers on the axis. The result may be the caller's own slice.
func (a *Axis) places(at Locations) ([]float64, error) {
	switch {
	case at.Len() == 0:
		return nil, nil
	case len(at.Labels) > 0:
		return nil, fault.Input("%q in row 1 is text, which has no order: this field takes numbers or dates", at.Labels[0])
	case len(at.Points) > 0:
		return nil, fault.Input("this field takes numbers or dates, not points")
	case a.Calendar == AutoCalendar && len(at.Dates) > 0:
		return nil, fault.Input("this field is on numbers, and was given dates")
	case a.Calendar != AutoCalendar && len(at.Dates) == 0:
		return nil, fault.Input("this field is on dates, and was given %s", at.kind())
	case len(at.Values) > 0:
		return at.Values, nil
	}
	places := make([]float64, at.Len())
	for row, i := range at.Index {
		places[row] = float64(i)
	}
	for row, t := range at.Dates {
		places[row] = a.Calendar.count(t)
	}
	return places, nil
}

// position returns a place in units of nodes: 2.5 is midway between nodes 2 and 3.
// Past the ends of uneven knots the unit is their mean spacing.
func (a *Axis) position(place float64) float64 {
	if a.Step == 0 {
		return a.unevenPosition(place)
	}
	offset := place - a.Start
	if a.Period > 0 {
		offset -= a.Period * math.Floor(offset/a.Period)
	}
	position, slack := offset/a.Step, 1e-6
	if a.Exact || len(a.Knots) > 0 {
		slack = gridSlack
	}
	if nearest := math.RoundToEven(position); math.Abs(position-nearest) <= slack {
		position = nearest
	}
	if a.Period > 0 && !(position >= 0 && position < float64(a.N)) {
		return 0
	}
	return position
}

func (a *Axis) unevenPosition(place float64) float64 {
	i, found := slices.BinarySearch(a.Knots, place)
	if found {
		return float64(i)
	}
	if 0 < i && i < a.N {
		return float64(i-1) + (place-a.Knots[i-1])/(a.Knots[i]-a.Knots[i-1])
	}
	end := min(i, a.N-1)
	if math.Abs(place-a.Knots[end]) <= 2*closestKnots*a.span() {
		return float64(end)
	}
	return float64(end) + (place-a.Knots[end])/a.meanSpacing()
}

func (a *Axis) meanSpacing() float64 {
	if a.N == 1 {
		return 1
	}
	return a.span() / float64(a.N-1)
}

func (a *Axis) locate(_ context.Context, at Locations) (*sparse.CSR, error) {
	places, err := a.places(at)
	if err != nil {
		return nil, err
	}
	design := csr.NewBuilder(len(places), a.N, len(places))
	for row, place := range places {
		position := a.position(place)
		if a.Period == 0 && (position < 0 || position > float64(a.N-1)) {
			return nil, fault.Input("%s in row %d is outside the field's %v", at.spell(row), row+1, a)
		}
		node := int(position)
		part := position - float64(node)
		design.Add(node, 1-part)
		if part > 0 {
			if a.Exact {
				return nil, fault.Input("%s in row %d falls between the field's %v: ou takes times of any spacing", at.spell(row), row+1, a)
			}
			design.Add((node+1)%a.N, part)
		}
		design.EndRow()
	}
	return design.Matrix(), nil
}

// lay puts a field on the axis. Build gives its precision on this axis, and on any larger one.
func (a *Axis) lay(kind string, build func(*Axis) (*Structure, error)) (*Structure, error) {
	s, err := build(a)
	if err != nil {
		return nil, err
	}
	s.Name, s.Label, s.Locate = kind+" on "+a.String(), a.label, a.locate
	s.extend = func(at Locations) (*extension, error) {
		larger, fitted, err := a.cover(at)
		if larger == nil {
			return nil, err
		}
		field, err := build(larger)
		if err != nil {
			return nil, err
		}
		field.Locate = larger.locate
		return newExtension(field, fitted), nil
	}
	return s, nil
}
