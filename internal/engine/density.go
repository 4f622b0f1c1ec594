package engine

import (
	"context"
	"errors"
	"math"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/laplace"
	"github.com/latentgo/latent/internal/system"
)

// An Approximation evaluates a point with an evaluator that is ready to start. For the points of a design it also
// sets the moments. An error that is not fatal marks the point as failed.
type Approximation func(ctx context.Context, e *laplace.Evaluator, p *ccd.Point, out *Component) error

// Laplace is the approximation of that name, with corrected marginals.
func Laplace(ctx context.Context, e *laplace.Evaluator, p *ccd.Point, out *Component) (err error) {
	if p.LogProb, err = e.Laplace(ctx, p.X, p.Grad); err != nil {
		return err
	}
	if out.Keep(e, p); p.Index > 0 {
		out.Moments = e.Marginals()
	}
	return nil
}

// Keep saves the evaluator's state, if anything can start from the point.
func (c *Component) Keep(e *laplace.Evaluator, p *ccd.Point) {
	if p.Index > 0 || p.From == nil {
		c.State, c.strain = e.State(), e.Strain()
	}
}

// Fatal reports whether an error ends the fit, and not just the attempt at one point.
func Fatal(ctx context.Context, err error) bool {
	if err == nil { // before the variable below is allocated, since samplers ask at every step
		return false
	}
	var panicked *fault.PanicError
	return ctx.Err() != nil || errors.As(err, &panicked) || errors.Is(err, fault.ErrLimit)
}

// Density returns the posterior of the hyperparameters under an approximation.
func (j *Job) Density(ctx context.Context, stage string, approximate Approximation) ccd.Density {
	return ccd.Density{Threads: j.Workers(), Eval: func(worker int, p *ccd.Point) error {
		e := j.Evaluator(worker)
		if err := j.prepare(e, p); err != nil {
			return err
		}
		out := &Component{Free: p.X}
		err := approximate(ctx, e, p, out)
		if Fatal(ctx, err) {
			return err
		}
		j.file(stage, p, out, e.Spent(), err)
		return nil
	}}
}

// prepare gives the evaluator a start that does not depend on which worker it is.
func (j *Job) prepare(e *laplace.Evaluator, p *ccd.Point) error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	from := p.From
	if from == nil && len(j.recent) > 0 {
		from = j.recent[len(j.recent)-1]
	}
	if p.From != nil || !j.searching {
		e.Restart(j.State(from))
	}
	j.searching = p.From == nil
	if p.Index > 0 && int64(p.Index)*j.ComponentBytes() > j.Room() {
		return system.CheckMemory(max(j.MemoryLimit+1, j.System.Bytes(1)+2*int64(p.Index)*j.ComponentBytes()), j.MemoryLimit)
	}
	return nil
}

// State returns where the evaluation of a mode or of a design's point ended, or nil if that was not kept.
func (j *Job) State(p *ccd.Point) *laplace.State {
	if record := j.records[p]; record != nil {
		return record.State
	}
	return nil
}

func (j *Job) file(stage string, p *ccd.Point, out *Component, work int64, failure error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.work += work
	if p.From == nil {
		j.last = work
	}
	j.evaluations++
	switch {
	case failure != nil:
		if p.LogProb = math.Inf(-1); p.From == nil {
			j.failure, j.searching = failure, false
		}
	case p.Index > 0:
		j.records[p] = out
	case p.From == nil:
		// Of a search, only the last few points can be its mode.
		if j.records[p], j.recent = out, append(j.recent, p); len(j.recent) > 4 {
			delete(j.records, j.recent[0])
			j.recent = j.recent[1:]
		}
	}
	j.Progress(stage, j.evaluations, 0)
}

// keep saves the state of a mode from being dropped, and makes the next search start there.
func (j *Job) keep(p *ccd.Point) {
	record := j.records[p]
	for _, old := range j.recent {
		delete(j.records, old)
	}
	twin := ccd.NewPoint(p.X)
	j.records[p], j.records[twin], j.recent, j.searching = record, record, []*ccd.Point{twin}, false
}

// At evaluates one point, from another or else from the last mode. Evaluator 0 is left at it.
func (j *Job) At(ctx context.Context, stage string, approximate Approximation, x []float64, from *ccd.Point) (*ccd.Point, error) {
	if from != nil {
		j.keep(from)
	}
	p := ccd.NewPoint(x)
	if err := j.Density(ctx, stage, approximate).Eval(0, p); err != nil {
		return nil, err
	}
	if math.IsInf(p.LogProb, -1) {
		return nil, j.failure
	}
	j.keep(p)
	return p, nil
}
