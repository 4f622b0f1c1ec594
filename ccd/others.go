package ccd

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/fault"
)

// Start is a place from which to look for another mode.
type Start struct {
	X []float64
	// Hold, if not nil, marks coordinates that stay until the others have settled. Otherwise the first steps tend to undo
	// whatever sets the start apart from the known mode.
	Hold []bool
}

// FindOtherModes climbs from each start, and returns the first mode followed by the others that hold a noticeable
// share of the mass. It gives up a climb that comes near a known mode, and all of them once spent reports true;
// spent may be nil.
func FindOtherModes(ctx context.Context, density Density, first *Mode, starts []Start, spent func() bool) ([]*Mode, error) {
	own := *first
	modes := []*Mode{&own}
	var trail []*Point
	eval := density.Eval
	density = Density{Eval: func(worker int, p *Point) error {
		err := eval(worker, p)
		if !p.failed() {
			trail = append(trail, p)
		}
		return err
	}}
	near := 2 + float64(len(first.X))
	known := func(p *Point) bool {
		for _, m := range modes {
			// On a logarithmic scale, a climb that is this near a peak and rises towards it will get there.
			if way := floats.SubTo(make([]float64, len(p.X)), m.X, p.X); floats.Norm(way, 2) < 0.8 && floats.Dot(way, p.Grad) > 0 && p.LogProb < m.LogProb {
				return true
			}
			// Within its own peak the density falls as the curvature says.
			if distance := m.distance(p.X); distance < near || distance < 4*near && math.Abs(2*(m.LogProb-p.LogProb)/distance-1) < 0.3 {
				return true
			}
		}
		return spent != nil && spent()
	}
	best := first.LogMass()
	for _, start := range starts {
		if spent != nil && spent() {
			break
		}
		c, err := start.release(ctx, density, spent)
		arrived := false
		if err == nil {
			arrived, err = c.climb(ctx, 0.02, known)
		}
		var mode *Mode
		if arrived {
			mode, err = c.summit(ctx, false)
		}
		if err != nil && !errors.Is(err, fault.ErrConvergence) {
			return nil, err
		}
		if mode != nil && !known(mode.Point) {
			modes, best = append(modes, mode), max(best, mode.LogMass())
		}
	}
	var kept []*Mode
	for _, m := range modes {
		if m.LogMass() > best-8 {
			kept, m.trail = append(kept, m), trail
		}
	}
	return kept, nil
}

// release returns a climber at the top of the coordinates that are not held.
func (s Start) release(ctx context.Context, density Density, spent func() bool) (*climber, error) {
	if s.Hold == nil {
		return newClimber(ctx, density, s.X, nil)
	}
	c, err := newClimber(ctx, holding(density, s.Hold), s.X, nil)
	if err == nil {
		_, err = c.climb(ctx, 0.2, func(*Point) bool { return spent != nil && spent() })
	}
	if err != nil {
		return nil, err
	}
	return newClimber(ctx, density, c.at.X, nil)
}
