package gmrf

import (
	"math"
	"slices"

	"github.com/latentgo/latent/internal/fault"
)

// layout is what a user may say about an axis.
type layout struct {
	n        int
	step     float64
	calendar Calendar
}

// survey returns an axis with its calendar, and the distinct places of the data in ascending order.
// For an Index, or no locations, the axis is complete and there are no places.
func (l layout) survey(at Locations) (*Axis, []float64, error) {
	if l.step < 0 || unusable(l.step) {
		return nil, nil, fault.Input("its Step is %v, and must be above zero", l.step)
	}
	if l.calendar < AutoCalendar || l.calendar > Month {
		return nil, nil, fault.Input("%v is no calendar", l.calendar)
	}
	if l.calendar != AutoCalendar && len(at.Dates) == 0 {
		return nil, nil, fault.Input("a step of a %v needs dates", l.calendar)
	}
	if at.Len() == len(at.Index) {
		if l.step != 0 && l.step != 1 {
			return nil, nil, fault.Input("an Index has a step of 1, not %v: pass the times as Values", l.step)
		}
		n, err := at.sizeOfIndex(l.n)
		return &Axis{N: n, Step: 1}, nil, err
	}
	if l.n != 0 {
		return nil, nil, fault.Input("N goes with an Index: %s settle the size themselves", at.kind())
	}
	a := &Axis{Calendar: l.calendar}
	if len(at.Dates) > 0 {
		if l.calendar == AutoCalendar {
			a.Calendar = detectCalendar(at.Dates)
		}
		a.Phase = a.Calendar.phase(at.Dates)
	}
	places, err := a.places(at)
	if err != nil {
		return nil, nil, err
	}
	return a, distinct(places), nil
}

// stepOf returns the step that the user gave, or else that of the places, or else 0.
func (l layout) stepOf(places []float64) float64 {
	switch {
	case l.step > 0:
		return l.step
	case l.calendar != AutoCalendar:
		return 1
	}
	return commonStep(places)
}

// grid returns an axis with a node at every step from the first time to the last.
func (l layout) grid(data Data) (*Axis, error) {
	if data.axis != nil {
		return data.axis, nil
	}
	a, places, err := l.survey(data.Locations)
	if err != nil {
		return nil, err
	}
	if a.Exact = true; places == nil {
		return a, nil
	}
	step := l.stepOf(places)
	if step == 0 {
		return nil, fault.Input("its times have no common step: use ou, which takes any spacing, or state the step")
	}
	return a, a.fill(places, step)
}

// fill gives the axis a node at every step across the places.
func (a *Axis) fill(places []float64, step float64) error {
	a.Start, a.Step = places[0], step
	n := math.Ceil((places[len(places)-1]-a.Start)/step-gridSlack) + 1
	if err := checkNodes(n, "there is a node for every step from the first time to the last, so check the times, or use ou"); err != nil {
		return err
	}
	a.N = int(n)
	if fractional(step) || fractional(a.Start) {
		a.keepSpelling(places)
	}
	return nil
}

// keepSpelling labels nodes by the data's own values, unless some of those lie between the nodes.
func (a *Axis) keepSpelling(places []float64) {
	knots := slices.Repeat([]float64{math.NaN()}, a.N)
	for _, place := range places {
		position := (place - a.Start) / a.Step
		if math.Abs(position-math.Round(position)) > gridSlack {
			return
		}
		knots[int(math.Round(position))] = place
	}
	for i, knot := range knots {
		if math.IsNaN(knot) {
			knots[i] = tidy(a.knot(i), a.Step)
		}
	}
	a.Knots = knots
}

// commonStep returns the step of a grid that holds the places, or 0. For whole numbers that is the greatest common
// divisor of their gaps. Any decimals have one too, so for them it must be the smallest gap or half of it.
func commonStep(places []float64) float64 {
	span := places[len(places)-1] - places[0]
	if span == 0 {
		return 1
	}
	if span < 1<<53 && !slices.ContainsFunc(places, fractional) {
		divisor := int64(0)
		for i := 1; i < len(places) && divisor != 1; i++ {
			for rest := int64(places[i] - places[i-1]); rest != 0; {
				divisor, rest = rest, divisor%rest
			}
		}
		return float64(divisor)
	}
	places = thin(places, 1e-12*span) // 0.1+0.2 is 0.3
	for _, guess := range []float64{smallestGap(places), smallestGap(places) / 2} {
		steps := 0.0
		for i := 1; i < len(places); i++ {
			if steps > 0 {
				guess = (places[i-1] - places[0]) / steps
			}
			steps += math.Round((places[i] - places[i-1]) / guess)
		}
		step := span / steps
		if !slices.ContainsFunc(places, func(place float64) bool {
			position := (place - places[0]) / step
			return math.Abs(position-math.Round(position)) > gridSlack
		}) {
			return step
		}
	}
	return 0
}

func smallestGap(places []float64) float64 {
	smallest := math.Inf(1)
	for i := 1; i < len(places); i++ {
		smallest = min(smallest, places[i]-places[i-1])
	}
	return smallest
}

// thin returns the first and the last place, and those between that keep at least the given gap.
func thin(places []float64, gap float64) []float64 {
	last := places[len(places)-1]
	kept := []float64{places[0]}
	for _, place := range places[1:] {
		if place == last || place-kept[len(kept)-1] >= gap && last-place >= gap {
			kept = append(kept, place)
		}
	}
	return kept
}

// refinable gives the axis a node at each place, bar those that all but coincide.
func (a *Axis) refinable(places []float64) error {
	a.Knots = thin(places, closestKnots*(places[len(places)-1]-places[0]))
	a.N, a.Start, a.Step, a.Refinable = len(a.Knots), 0, 0, true
	return checkNodes(float64(a.N), "")
}
