package gmrf

import (
	"context"
	"math"
	"slices"

	"github.com/latentgo/latent/prior"
)

// OU is the Ornstein-Uhlenbeck process: AR1 in continuous time, with a node at each distinct time.
// Values have the standard deviation sd, and at a distance d the correlation exp(-2d/range),
// which is 0.14 at the range, as for Matern. It takes an Index, Values or Dates.
type OU struct {
	// N is as in AR1.
	N int
	// Calendar is the unit of Dates, and so of the range.
	Calendar Calendar
	// Scale is the prior of sd, with the default of IID.
	Scale prior.Prior
	// Range is the prior of the range. Nil means a penalised-complexity prior whose median is a tenth of the times' span.
	Range prior.Prior
}

// Compile implements Field.
func (f OU) Compile(_ context.Context, data Data) (*Structure, error) {
	sd, err := data.scale(f.Scale)
	if err != nil {
		return nil, err
	}
	axis, observedSpan := data.axis, 0.0
	if axis == nil {
		var places []float64
		if axis, places, err = (layout{n: f.N, calendar: f.Calendar}).survey(data.Locations); err != nil {
			return nil, err
		}
		if places != nil {
			if err := axis.refinable(places); err != nil {
				return nil, err
			}
		}
		observedSpan = axis.observedSpan(data)
	}
	if !(observedSpan > 0) {
		observedSpan = max(axis.span(), axis.meanSpacing())
	}
	s, err := axis.lay("ou", func(a *Axis) (*Structure, error) {
		gaps := a.gaps()
		return &Structure{Pattern: bandPattern(a.N, 1), NewPrecision: func() Precision {
			return &ouPrecision{gaps: gaps, cor: make([]float64, len(gaps)), inverse: make([]float64, len(gaps))}
		}}, nil
	})
	if err != nil {
		return nil, err
	}
	s.Hypers = []prior.Hyper{sd, hyper("range", prior.Positive, f.Range, prior.PCRange1D(observedSpan/10, 0.5))}
	s.describe = func() Description { return Description{Kind: "ou", Axis: axis} }
	return s, nil
}

// observedSpan returns the distance between the first and the last location that has a response, or 0 if all have one.
func (a *Axis) observedSpan(data Data) float64 {
	places, err := a.places(data.Locations)
	if err != nil || len(places) != len(data.Observed) || !slices.Contains(data.Observed, false) {
		return 0
	}
	first, last := math.Inf(1), math.Inf(-1)
	for k, place := range places {
		if data.Observed[k] {
			first, last = min(first, place), max(last, place)
		}
	}
	return last - first
}

// gaps returns the distances between successive nodes.
func (a *Axis) gaps() []float64 {
	gaps := make([]float64, a.N-1)
	for k := range gaps {
		if gaps[k] = a.Step; a.Step == 0 {
			gaps[k] = a.Knots[k+1] - a.Knots[k]
		}
	}
	return gaps
}

// ouPrecision is I/sd² plus, for each gap with the correlation ρ, the block [ρ² -ρ; -ρ ρ²]/(sd²(1-ρ²)).
type ouPrecision struct {
	gaps         []float64
	cor, inverse []float64 // ρ and 1/(1-ρ²)
}

func (p *ouPrecision) Fill(working, values []float64) (float64, error) {
	precision, rate := math.Exp(-2*working[0]), 2*math.Exp(-working[1])
	logDet := -2 * float64(len(p.gaps)+1) * working[0]
	values[0] = precision
	for k, gap := range p.gaps {
		short := math.Expm1(-rate * gap) // ρ - 1
		p.cor[k], p.inverse[k] = 1+short, -1/(short*(2+short))
		link := precision * p.cor[k] * p.inverse[k]
		values[2*k] += link * p.cor[k]
		values[2*k+1] = -link
		values[2*k+2] = precision + link*p.cor[k]
		logDet += math.Log(p.inverse[k])
	}
	return logDet, nil
}

func (p *ouPrecision) Pullback(working, adjoint, gradient []float64) {
	precision, rate := math.Exp(-2*working[0]), 2*math.Exp(-working[1])
	total, byRange := adjoint[0], 0.0
	for k, gap := range p.gaps {
		cor, inverse := p.cor[k], p.inverse[k]
		diagonal, off := adjoint[2*k]+adjoint[2*k+2], adjoint[2*k+1]
		total += adjoint[2*k+2] + cor*inverse*(cor*diagonal-off)
		byCor := cor*inverse + precision*inverse*inverse*(2*cor*diagonal-(1+cor*cor)*off)
		byRange += byCor * cor * rate * gap
	}
	gradient[0], gradient[1] = -float64(len(p.gaps)+1)-2*precision*total, byRange
}
