package gmrf

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/james-bowman/sparse"

	"github.com/latentgo/latent/cholesky"
	"github.com/latentgo/latent/internal/fault"
)

// stencil is the number of exact values through which a log-determinant is interpolated.
const stencil = 12

// shiftedLogDet gives f(t) = log|G + eᵗC| for a semidefinite G and a positive diagonal C.
//
// That is Σ log(λᵢ + eᵗ) and a constant, which is analytic within π of the real axis, so a polynomial through the nearest
// points of a coarse lattice matches it. Each point costs a factorisation, once and when first needed. The lattice is
// fixed, so no result depends on the calls before it.
type shiftedLogDet struct {
	stiffness *sparse.CSR
	mass      []float64
	origin    float64 // of the lattice, which moves with the unit of C
	spacing   float64
	room      allowance

	mutex        sync.Mutex
	known        map[int]float64
	pattern      cholesky.Pattern
	base, values []float64
	factor       *cholesky.Factor
}

func newShiftedLogDet(stiffness *sparse.CSR, mass []float64, room allowance) *shiftedLogDet {
	s := &shiftedLogDet{stiffness: stiffness, mass: mass, spacing: 0.2, room: room, known: map[int]float64{}}
	if len(mass) > 300 {
		s.spacing = 1.0 / 3
	}
	s.origin = -sumOfLogs(mass) / float64(len(mass))
	return s
}

// exact factorises at t. It is not safe for concurrent use.
func (s *shiftedLogDet) exact(ctx context.Context, t float64) (float64, error) {
	if s.factor == nil {
		s.pattern = unionPattern(s.stiffness)
		symbolic, err := s.room.analyze(ctx, s.pattern, 0)
		if err != nil {
			return 0, err
		}
		s.factor, s.base = symbolic.NewFactor(), valuesOn(s.pattern, s.stiffness)
		s.values = slices.Clone(s.base)
	}
	shift := math.Exp(t)
	for j, mass := range s.mass {
		e := s.pattern.ColumnStart[j]
		s.values[e] = s.base[e] + shift*mass
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if err := s.factor.FactorizeValues(ctx, s.values); err != nil {
		return 0, err
	}
	return s.factor.LogDet(), nil
}

// window fills values with f at the lattice's points from first on.
func (s *shiftedLogDet) window(ctx context.Context, first int, values []float64) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for k := range values {
		value, ok := s.known[first+k]
		if !ok {
			var err error
			if value, err = s.exact(ctx, s.origin+float64(first+k)*s.spacing); err != nil {
				return err
			}
			s.known[first+k] = value
		}
		values[k] = value
	}
	return nil
}

// logDetReader keeps the polynomial that one goroutine used last.
type logDetReader struct {
	*shiftedLogDet
	ctx         context.Context
	first       int
	differences [stencil]float64 // Newton's divided differences
}

func (s *shiftedLogDet) reader() logDetReader {
	return logDetReader{shiftedLogDet: s, ctx: context.Background(), first: math.MinInt}
}

// at returns f(t) and its derivative.
func (r *logDetReader) at(t float64) (value, slope float64, err error) {
	if !(math.Abs(t) < 700) {
		return 0, 0, outOfReach(cholesky.ErrNotFinite)
	}
	position := (t - r.origin) / r.spacing
	if first := int(math.Floor(position)) - stencil/2 + 1; first != r.first {
		r.first = math.MinInt
		if err := r.window(r.ctx, first, r.differences[:]); err != nil {
			return 0, 0, outOfReach(err)
		}
		r.first = first
		for order := 1; order < stencil; order++ {
			for k := stencil - 1; k >= order; k-- {
				r.differences[k] = (r.differences[k] - r.differences[k-1]) / float64(order)
			}
		}
	}
	for k := stencil - 1; k >= 0; k-- {
		offset := position - float64(r.first+k)
		value, slope = value*offset+r.differences[k], slope*offset+value
	}
	return value, slope / r.spacing, nil
}

// outOfReach turns a failed factorisation into the kind of error from which an engine steps back.
func outOfReach(err error) error {
	if errors.Is(err, cholesky.ErrNotPositiveDefinite) || errors.Is(err, cholesky.ErrNotFinite) {
		return fault.Convergence("the field's hyperparameters are too extreme: %w", err)
	}
	return err
}

// SetContext makes ctx cancel the Fill and Pullback of p, if p is one that factorises matrices of its own.
// Such a Precision has a method of this name.
func SetContext(ctx context.Context, p Precision) {
	if slow, ok := p.(interface{ SetContext(context.Context) }); ok {
		slow.SetContext(ctx)
	}
}
