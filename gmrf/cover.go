package gmrf

import (
	"math"
	"slices"

	"github.com/latentgo/latent/internal/csr"
)

// cover returns a larger axis that holds the locations, and where each old node is in it. It returns nil if none is needed.
func (a *Axis) cover(at Locations) (larger *Axis, fitted []int, err error) {
	places, err := a.places(at)
	if err != nil || a.Period > 0 || len(places) == 0 {
		return nil, nil, err
	}
	grown := *a
	if a.Refinable {
		grown.Knots = a.refined(distinct(places))
		grown.N = len(grown.Knots)
	} else {
		before := max(0, math.Ceil(-a.position(slices.Min(places))))
		after := max(0, math.Ceil(a.position(slices.Max(places)))-float64(a.N-1))
		if err := checkNodes(float64(a.N)+before+after, "the new locations are too far from the data's"); err != nil {
			return nil, nil, err
		}
		grown.pad(int(before), int(after))
	}
	if grown.N == a.N {
		return nil, nil, nil
	}
	fitted = csr.Count(a.N)
	for i := range fitted {
		fitted[i] = int(math.Round(grown.position(a.knot(i))))
	}
	return &grown, fitted, nil
}

// pad adds evenly spaced nodes at the ends.
func (a *Axis) pad(before, after int) {
	if before+after == 0 {
		return
	}
	spacing, first, last := a.Step, a.knot(0), a.knot(a.N-1)
	if a.Step == 0 {
		spacing = a.meanSpacing()
	}
	if len(a.Knots) > 0 {
		knots := make([]float64, 0, before+a.N+after)
		for k := before; k > 0; k-- {
			knots = append(knots, first-float64(k)*spacing)
		}
		knots = append(knots, a.Knots...)
		for k := range after {
			knots = append(knots, last+float64(k+1)*spacing)
		}
		a.Knots = knots
	}
	a.Start, a.N = a.Start-float64(before)*a.Step, before+a.N+after
}

// refined merges the knots with those of the ascending places that are not too near another knot.
func (a *Axis) refined(places []float64) []float64 {
	gap := closestKnots * a.span()
	knots, old := make([]float64, 0, a.N+len(places)), a.Knots
	for _, place := range places {
		for ; len(old) > 0 && old[0] <= place+gap; old = old[1:] {
			knots = append(knots, old[0])
		}
		if len(knots) == 0 || place-knots[len(knots)-1] > gap {
			knots = append(knots, place)
		}
	}
	return append(knots, old...)
}
