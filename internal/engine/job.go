package engine

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/laplace"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/internal/system"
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
	precise    bool // the mode is the result, and not just the centre of a design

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
	for workers > 1 && system.CheckMemory(2*s.ThreadedBytes(workers), config.MemoryLimit) != nil {
		workers--
	}
	return &Job{Config: config, System: s, evaluators: make([]*laplace.Evaluator, workers), records: map[*ccd.Point]*Component{}}
}

// Evaluator returns that of a worker. All of them share the team of the context.
func (j *Job) Evaluator(worker int) *laplace.Evaluator {
	if j.evaluators[worker] == nil {
		j.evaluators[worker] = NewEvaluator(j.System)
		j.evaluators[worker].SetThreads(j.Threads)
		if j.precise {
			j.evaluators[worker].Tolerance = 1e-13 * float64(j.System.Rows())
		}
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
	e.Restart(nil)
	j.searching = false
	err := approximate(ctx, e, p, &only)
	j.work += e.Spent()
	if r.Components, r.LogEvidence = []Component{only}, p.LogProb; !math.IsNaN(p.Correction) {
		r.LogEvidence += p.Correction
	}
	if r.Modes != nil {
		r.LogEvidence += r.Modes[0].LogMass() - r.Modes[0].LogProb
	}
	return err
}
