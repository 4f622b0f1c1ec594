package lgm

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/fault"
)

// checkGrowth refuses new rows that would enlarge a block's field past the memory limit, before it is enlarged. A series gains a
// node for each step to the furthest row, and a product gains that for each of its groups.
func (p *Predictor) checkGrowth(ctx context.Context, block, n int, terms []Term) error {
	const bytesPerEntry = 300
	fitted := p.coding.term(block)
	k := slices.IndexFunc(terms, func(t Term) bool { return fitted != nil && t.Name == fitted.Name })
	if k < 0 || len(terms[k].Labels)+len(terms[k].Points) > 0 && !fitted.Group && !fitted.Replicate {
		return nil
	}
	at, err := terms[k].locations(n)
	if err != nil {
		return inTerm(fitted.Name, err)
	}
	described, err := p.described.Get(ctx, func() (codingDescription, error) { return p.coding.describe(), nil })
	if err != nil {
		return err
	}
	field := described.Terms[block-min(len(p.coding.coefficients), 1)].Field
	_, before := describedSize(field, gmrf.Locations{})
	_, after := describedSize(field, at)
	if err := fault.CheckMemory(bytesPerEntry*(after-before), p.memoryLimit, "the new rows lie far beyond the fit's: check their times"); err != nil {
		return inTerm(fitted.Name, err)
	}
	return nil
}

// describedSize returns roughly how many nodes a field has once it covers the locations, and how many entries its precision.
func describedSize(d gmrf.Description, at gmrf.Locations) (nodes, entries float64) {
	nodes = float64(max(d.N, len(d.Labels), len(d.Neighbors), len(d.Nodes), 1))
	switch {
	case d.Axis != nil:
		nodes = max(nodes, float64(d.Axis.N)) + stepsBeyond(d.Axis, at)
	case d.Matrix != nil:
		nodes = max(nodes, float64(len(d.Matrix.Start)))
	case d.Kind == "iid" || d.Kind == "slopes":
		nodes = max(nodes, float64(countDistinct(at.Labels)+countDistinct(at.Index)+countDistinct(at.Values)+countDistinct(at.Dates)))
	}
	width := float64(max(len(d.Covariates), 1))
	nodes, entries = nodes*width, nodes*width*max(width, float64(d.Order), 2)
	for k, part := range d.Parts {
		if k > 0 && at.Outer != nil {
			at = *at.Outer
		}
		own, ownEntries := describedSize(part, at)
		nodes, entries = nodes*own, entries*ownEntries/2
	}
	return nodes, entries
}

func countDistinct[T comparable](values []T) int {
	seen := map[T]bool{}
	for _, value := range values {
		seen[value] = true
	}
	return len(seen)
}

// stepsBeyond returns roughly how many nodes the locations add to an axis.
func stepsBeyond(a *gmrf.Axis, at gmrf.Locations) float64 {
	if a.Refinable {
		return float64(countDistinct(at.Index) + countDistinct(at.Values) + countDistinct(at.Dates))
	}
	first, last := a.Start, a.Start+a.Step*float64(a.N-1)
	if a.Step == 0 && len(a.Knots) > 0 {
		first, last = a.Knots[0], a.Knots[len(a.Knots)-1]
	}
	if a.Period > 0 || !(last > first) && a.Step == 0 {
		return 0
	}
	lo, hi := first, last
	reach := func(place float64) {
		if !math.IsNaN(place) && !math.IsInf(place, 0) { // the field refuses those by their row
			lo, hi = min(lo, place), max(hi, place)
		}
	}
	for _, i := range at.Index {
		reach(float64(i))
	}
	for _, x := range at.Values {
		reach(x)
	}
	const day = 24 * time.Hour
	unit := map[gmrf.Calendar]time.Duration{gmrf.Second: time.Second, gmrf.Day: day, gmrf.Week: 7 * day, gmrf.Month: 146097 * (day / 4800)}[a.Calendar]
	for _, date := range at.Dates {
		reach(float64(date.Unix()) / unit.Seconds())
	}
	if a.Calendar != gmrf.AutoCalendar && len(at.Dates) == 0 {
		return 0
	}
	return (first - lo + hi - last) / max(a.Step, (last-first)/float64(max(a.N-1, 1)))
}
