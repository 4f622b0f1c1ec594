package gmrf

import (
	"context"
	"fmt"
	"math"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/internal/csr"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/prior"
)

// RW1 is a random walk: its first differences are independent normals, with variances in proportion to the gaps.
// It sums to zero, and is scaled so that sd is the geometric mean of its nodes' standard deviations
// (Sørbye and Rue, 2014). It takes an Index, Values or Dates, and is linear between its nodes.
//
// Data that fill a tenth or more of an even grid get the whole grid. Others get a node at each distinct value.
type RW1 struct {
	// N, Step and Calendar are as in AR1.
	N        int
	Step     float64
	Calendar Calendar
	// Knots, if it is not zero, is a number of evenly spaced nodes to use instead.
	Knots int
	// Cyclic joins the last node to the first.
	Cyclic bool
	// Period is the length of the cycle, and implies Cyclic. For Dates it is needed, and counts the data's steps:
	// a year is 365.25 for daily data and 12 for monthly. For numbers zero means their span and one more step.
	Period float64
	// Scale is the prior of sd, with the default of IID.
	Scale prior.Prior
}

// RW2 is a smooth curve: RW1 with second differences in place of first ones, which on uneven nodes are those of
// Lindgren and Rue (2008). Unless it is cyclic, its linear trend has a flat prior.
// Where values crowd together, as those of a continuous covariate do, it keeps at most 251 of them as nodes.
// More than 1,000 uneven values that do not crowd get as many even nodes.
type RW2 RW1

// Compile implements Field.
func (f RW1) Compile(_ context.Context, data Data) (*Structure, error) { return f.compile(data, 1) }

// Compile implements Field.
func (f RW2) Compile(_ context.Context, data Data) (*Structure, error) {
	return RW1(f).compile(data, 2)
}

func (f RW1) compile(data Data, order int) (*Structure, error) {
	sd, err := data.scale(f.Scale)
	if err != nil {
		return nil, err
	}
	axis := data.axis
	if axis == nil {
		if axis, err = f.layOut(data.Locations, order); err != nil {
			return nil, err
		}
	}
	kind, least := fmt.Sprintf("rw%d", order), order+1
	name := kind
	if axis.Period > 0 {
		name, least = "cyclic "+kind, 3
	}
	if axis.N < least {
		return nil, fault.Input("%s needs at least %d distinct values, and has %d", name, least, axis.N)
	}
	// A larger axis keeps the unit of length and the scale, and so the law of the increments.
	unit := axis.meanSpacing()
	variance, logDet := walkScale(axis, order, unit)
	rank := axis.N - order
	if axis.Period > 0 {
		rank = axis.N - 1
	}
	s, err := axis.lay(name, func(a *Axis) (*Structure, error) {
		pattern, matrix := walkMatrix(a, order, unit, variance)
		return (&scaled{matrix, rank, logDet + float64(rank)*math.Log(variance)}).structure(pattern), nil
	})
	if err != nil {
		return nil, err
	}
	s.Hypers = []prior.Hyper{sd}
	s.Constraints, s.Pins = denseRow(ones(axis.N)), []int{axis.N / 2}
	if rank == axis.N-2 {
		s.Flat, s.Pins = denseRow(centered(relativeGaps(axis, unit))), []int{axis.N / 4, axis.N - 1 - axis.N/4}
	}
	if order == 2 && axis.Step > 0 && axis.N > longestPlainWalk {
		s.withCoarseLevel = func(ctx context.Context, s *Structure) (*Structure, error) {
			return coarsenWalk(ctx, s, axis.Period > 0, variance)
		}
	}
	s.describe = func() Description { return Description{Kind: kind, Axis: axis} }
	return s, nil
}

func denseRow(row []float64) *sparse.CSR {
	b := csr.NewBuilder(1, len(row), len(row))
	for j, value := range row {
		b.Add(j, value)
	}
	b.EndRow()
	return b.Matrix()
}

// MaxKnots is the largest Knots of a walk, or of a Matern field in one dimension.
const MaxKnots = 10_000

// smoothKnots is the number of intervals of a smooth of crowded values. More would add little but rounding error.
const smoothKnots = 250

func checkKnots(knots int) error {
	if knots < 0 || knots == 1 {
		return fault.Input("it has %d knots, and needs at least 2", knots)
	}
	if knots > MaxKnots {
		return &fault.LimitError{What: "knots", Need: float64(knots), Limit: MaxKnots, Mend: "a few dozen are enough for most curves"}
	}
	return nil
}

func (f RW1) layOut(at Locations, order int) (*Axis, error) {
	if err := checkKnots(f.Knots); err != nil {
		return nil, err
	}
	l := layout{f.N, f.Step, f.Calendar}
	a, places, err := l.survey(at)
	if err != nil {
		return nil, err
	}
	step, count := 1.0, a.N
	if places == nil {
		places = []float64{0, float64(a.N - 1)}
	} else {
		step, count = l.stepOf(places), len(places)
	}
	if f.Cyclic || f.Period != 0 {
		return a, f.layOutCycle(a, places, step, count)
	}
	span := places[len(places)-1] - places[0]
	switch {
	case f.Knots > 0 && span > 0:
		a.N, a.Start, a.Step = f.Knots, places[0], span/float64(f.Knots-1)
	case f.Step > 0 || step > 0 && span/step < 10*float64(count):
		return a, a.fill(places, step)
	case order == 1:
		return a, a.refinable(places)
	case smallestGap(places) >= span/float64(10*count):
		if a.N, a.Knots = count, places; count > longestPlainWalk/2 { // only an even walk stays precise at any length
			a.Knots, a.Start, a.Step = nil, places[0], span/float64(count-1)
		}
	default:
		a.Knots = thin(places, span/smoothKnots)
		if len(a.Knots) < 3 { // an outlier has crowded all other values together
			a.Knots = []float64{places[0], places[0] + span/2, places[len(places)-1]}
		}
		a.N = len(a.Knots)
	}
	return a, checkNodes(float64(a.N), "give it a number of knots")
}

func (f RW1) layOutCycle(a *Axis, places []float64, step float64, count int) error {
	dates := a.Calendar != AutoCalendar
	switch a.Start, a.Period = places[0], f.Period; {
	case f.Period < 0 || unusable(f.Period):
		return fault.Input("its period is %v, and must be above zero", f.Period)
	case f.Period == 0 && (dates || step == 0):
		return fault.Input("state the period of the cycle, such as 365.25 for daily dates or 12 for monthly ones")
	case f.Period == 0:
		a.Period = places[len(places)-1] - places[0] + step
	case dates && 365 <= f.Period && f.Period <= 366 && (a.Calendar != Day || step != 1):
		return fault.Input("a period counts the data's steps, each of %v %v: a year is 12 months, or 52.18 weeks", step, a.Calendar)
	case dates && step > 0:
		a.Period *= step
	}
	n := float64(f.Knots)
	if n == 0 {
		if n = math.Round(a.Period / step); step == 0 || f.Step == 0 && n > max(1000, 10*float64(count)) {
			n = smoothKnots
		}
	}
	if err := checkNodes(n, "give it a number of knots"); err != nil {
		return err
	}
	a.N, a.Step = int(n), a.Period/max(n, 1)
	return nil
}
