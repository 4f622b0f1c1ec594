package engine

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/laplace"
)

// Config holds what all engines take.
type Config struct {
	Threads     int // at least 1
	MemoryLimit int64
	Seed        uint64
	Source      rand.Source
	Progress    func(stage string, done, total int) // never nil
	// Start, if not nil, is the result of a like model, with at least one mode. Similar says that it had nearly the same
	// number of rows, so that the shapes of its modes can be expected to hold.
	Start   *Result
	Similar bool
}

// Job is one fit in progress: its evaluators, what they found at each point, and the work that they did.
type Job struct {
	Config
	System *system.System

	evaluators []*laplace.Evaluator

	mutex       sync.Mutex
	records     map[*ccd.Point]*Component
	recent      []*ccd.Point // the latest points of a search, whose states are still kept
	searching   bool         // evaluator 0 is where the last of them left it
	work, last  int64
	evaluations int
	failure     error // the latest of a search
}

// NewJob starts a fit.
func NewJob(s *system.System, config Config) *Job {
	const leastParallel = 5000 // operations of a factorisation and a pass over the rows
	factorize, _ := s.Shape.Work()
	workers := parallel.Workers(config.Threads, 32)
	if factorize+10*float64(s.Rows()) < leastParallel {
		workers = 1
	}
	for workers > 1 && system.CheckMemory(2*s.Bytes(workers), config.MemoryLimit) != nil {
		workers--
	}
	return &Job{Config: config, System: s, evaluators: make([]*laplace.Evaluator, workers), records: map[*ccd.Point]*Component{}}
}

// Evaluator returns that of a worker.
func (j *Job) Evaluator(worker int) *laplace.Evaluator {
	if j.evaluators[worker] == nil {
		j.evaluators[worker] = NewEvaluator(j.System)
	}
	return j.evaluators[worker]
}

// NewEvaluator returns an evaluator with the tolerance that a fit needs.
func NewEvaluator(s *system.System) *laplace.Evaluator {
	e := laplace.New(s)
	// The distance from the mode is a sum over all nodes, of which each marginal feels only its own part.
	e.Tolerance = min(1e-6*float64(max(s.Nodes, 10)), 1e-3)
	return e
}

// Workers returns how many evaluators may work at once.
func (j *Job) Workers() int { return len(j.evaluators) }

// Work returns the operations spent so far. Evaluations returns the points evaluated.
func (j *Job) Work() float64    { return float64(j.work) }
func (j *Job) Evaluations() int { return j.evaluations }

// LastWork returns the operations of the latest evaluation by a search or by At.
func (j *Job) LastWork() float64 { return float64(j.last) }

// Spend counts operations that were spent elsewhere.
func (j *Job) Spend(work int64) { j.work += work }

// ComponentBytes returns the memory of one Component.
func (j *Job) ComponentBytes() int64 {
	return 8 * int64(3*j.System.Values()+j.System.Nodes+2*j.System.Rows())
}

// Room returns how many bytes the limit leaves beside the evaluators. It does not depend on the threads.
func (j *Job) Room() int64 {
	if j.MemoryLimit == 0 {
		return math.MaxInt64
	}
	return min(j.MemoryLimit/2, j.MemoryLimit-j.System.Bytes(1))
}

// An Approximation evaluates a point with an evaluator that is ready to start. For the points of a design it also
// sets the moments. An error that is not fatal marks the point as failed.
type Approximation func(ctx context.Context, e *laplace.Evaluator, p *ccd.Point, out *Component) error

// Laplace is the approximation of that name, with corrected marginals.
func Laplace(ctx context.Context, e *laplace.Evaluator, p *ccd.Point, out *Component) (err error) {
	if p.LogDensity, err = e.Laplace(ctx, p.X, p.Gradient); err != nil {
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
	return ccd.Density{Workers: j.Workers(), Eval: func(worker int, p *ccd.Point) error {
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
	from, threads := p.From, 1
	if from == nil {
		if threads = j.Threads; len(j.recent) > 0 {
			from = j.recent[len(j.recent)-1]
		}
	}
	if e.SetThreads(threads); p.From != nil || !j.searching {
		e.Restart(j.stateOf(from))
	}
	j.searching = p.From == nil
	if p.Index > 0 && int64(p.Index)*j.ComponentBytes() > j.Room() {
		return system.CheckMemory(max(j.MemoryLimit+1, j.System.Bytes(1)+2*int64(p.Index)*j.ComponentBytes()), j.MemoryLimit)
	}
	return nil
}

func (j *Job) stateOf(p *ccd.Point) *laplace.State {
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
		if p.LogDensity = math.Inf(-1); p.From == nil {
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

// At evaluates one point on all threads, from another or else from the last mode. Evaluator 0 is left at it.
func (j *Job) At(ctx context.Context, stage string, approximate Approximation, x []float64, from *ccd.Point) (*ccd.Point, error) {
	if from != nil {
		j.keep(from)
	}
	p := ccd.NewPoint(x)
	if err := j.Density(ctx, stage, approximate).Eval(0, p); err != nil {
		return nil, err
	}
	if math.IsInf(p.LogDensity, -1) {
		return nil, j.failure
	}
	j.keep(p)
	return p, nil
}

// State returns where the evaluation of a mode or of a design's point ended.
func (j *Job) State(p *ccd.Point) *laplace.State { return j.stateOf(p) }

// Forget drops what was found at the points of a design.
func (j *Job) Forget() {
	maps.DeleteFunc(j.records, func(p *ccd.Point, _ *Component) bool { return p.Index > 0 })
}

// Collect gives a result the integral with its components, and drops the job's own hold on them.
func (j *Job) Collect(r *Result, integral *ccd.Integral) {
	r.Integral, r.LogEvidence = integral, integral.LogMass
	j.collect(r, integral.Points)
}

func (j *Job) collect(r *Result, points []*ccd.Point) {
	for _, p := range points {
		if record := j.records[p]; record != nil && p.Weight > 1e-5 {
			record.Weight = p.Weight
			r.Components = append(r.Components, *record)
		}
		delete(j.records, p)
	}
}

// Only gives a result a single component: that of its first mode, or of a model without free hyperparameters.
func (j *Job) Only(ctx context.Context, r *Result, approximate Approximation) error {
	p := ccd.NewPoint(nil)
	if r.Modes != nil {
		p = ccd.NewPoint(r.Modes[0].X)
	}
	only := Component{Free: p.X, Weight: 1}
	p.Index = 1
	e := j.Evaluator(0)
	e.SetThreads(j.Threads)
	e.Restart(nil)
	j.searching = false
	err := approximate(ctx, e, p, &only)
	j.work += e.Spent()
	if r.Components, r.LogEvidence = []Component{only}, p.LogDensity; !math.IsNaN(p.Correction) {
		r.LogEvidence += p.Correction
	}
	if r.Modes != nil {
		r.LogEvidence += r.Modes[0].LogMass() - r.Modes[0].LogDensity
	}
	return err
}
