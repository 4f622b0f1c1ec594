package laplace

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/pages"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/internal/system"
	"github.com/latentgo/latent/likelihood"
)

// Evaluator approximates the posterior of a model's hyperparameters, one point at a time. A point is on the
// free scale, on which every hyperparameter ranges over all numbers. Each evaluation starts from where the
// last one ended, and on one thread allocates nothing. An Evaluator serves one goroutine.
type Evaluator struct {
	// Tolerance is the squared distance from the conditional mode, in posterior standard deviations, at which
	// Newton's method stops. The log density's error is of that order, and the gradient's of its root.
	Tolerance float64

	system     *system.System
	prior      *system.Prior
	gaussian   *system.Gaussian
	likelihood likelihood.Evaluator
	own, team  *parallel.Team // the one that is in use may come from the context
	cost       cost
	work       float64

	warm     bool // x is a fair start
	factored bool // the factor is that of the last point, and may serve for early steps
	varied   bool // variance is that under Σ
	sited    bool // slope and curvature are the sites of expectation propagation

	// Over the nodes.
	x, trial, priorScore, residual, step []float64
	// Over the rows. The log-likelihood of a row is approximated around eta by slope·δ - ½ curvature·δ².
	eta, slope, curvature, third, variance, rowScratch, rowShift []float64
	// On the pattern of H, which shares its room with Σ.
	covariance []float64
	gram       gram

	hyperGradient []float64     // in the working values
	hyperSums     []float64     // of each chunk of rows, for the likelihood's hyperparameters
	sums          []float64     // of each chunk of rows
	rooms         []system.Room // of each of the team, as far as there are chunks

	// What tasks that run side by side leave behind.
	priorHeight float64
	failure     error

	sites       sites
	corrections corrections
}

// cost holds the estimated operations of the steps of an evaluation. An operation is about a nanosecond.
type cost struct {
	likelihood, product, pairs, factorize, solve float64
}

// New returns an Evaluator that uses one thread.
func New(s *system.System) *Evaluator {
	nodes, rows := s.Nodes, s.Rows()
	chunks := (rows + system.Chunk - 1) / system.Chunk
	e := &Evaluator{
		Tolerance: 1e-6, system: s, prior: s.NewPrior(), gaussian: s.Shape.NewGaussian(), likelihood: s.Likelihood.NewEvaluator(),
		covariance:    s.Design.NewMatrix(),
		hyperGradient: make([]float64, len(s.Hypers.All)),
		hyperSums:     make([]float64, chunks*len(s.Likelihood.Hypers)),
		sums:          make([]float64, chunks),
		rooms:         make([]system.Room, 1),
	}
	allocate(nodes, &e.x, &e.trial, &e.priorScore, &e.residual, &e.step)
	allocate(rows, &e.eta, &e.slope, &e.curvature, &e.third, &e.variance, &e.rowScratch, &e.rowShift)
	e.cost.product, e.cost.pairs = s.Design.Work()
	e.cost.factorize, e.cost.solve = s.Shape.Work()
	e.cost.likelihood = float64(rows) * (2 + 4*float64(len(s.Likelihood.Hypers)))
	return e
}

func allocate(size int, vectors ...*[]float64) {
	all := pages.Make[float64](size * len(vectors))
	for k, vector := range vectors {
		*vector = all[k*size:][:size:size]
	}
}

// SetThreads limits the goroutines that one evaluation uses; zero means GOMAXPROCS. It changes no result.
func (e *Evaluator) SetThreads(threads int) {
	const leastShared = 2048 // rows and nodes
	e.gaussian.SetThreads(threads)
	if e.own, e.team = nil, nil; len(e.eta)+len(e.x) >= leastShared {
		e.own = parallel.NewTeam(threads)
	}
}

// join chooses the team for an evaluation, and for the calls that follow it.
func (e *Evaluator) join(ctx context.Context) context.Context {
	ctx, e.team = e.own.Join(ctx)
	if workers := min(e.team.Size(), len(e.sums)); len(e.rooms) < workers {
		e.rooms = make([]system.Room, workers)
	}
	return ctx
}

// Dim returns the number of hyperparameters that are not fixed.
func (e *Evaluator) Dim() int { return e.system.Hypers.Dim() }

// Spent returns an estimate of the operations since it was last called, each of about a nanosecond.
// It is the same on every run.
func (e *Evaluator) Spent() int64 {
	work := e.work
	e.work = 0
	return int64(work)
}

func (e *Evaluator) set(ctx context.Context, free []float64) error {
	e.work += 300 + 4*float64(e.system.PriorEntries()) + e.cost.likelihood
	if err := e.prior.Set(ctx, free); err != nil {
		return err
	}
	e.likelihood.SetHypers(e.system.Hypers.OfLikelihood(e.prior.Working))
	return nil
}

// predict sets out to the linear predictor at x, for the rows from first on.
func (e *Evaluator) predict(first int, x, out []float64) {
	e.prior.Design.Apply(first, x, out)
	if offset := e.system.Offset; offset != nil {
		floats.Add(out, offset[first:first+len(out)])
	}
}

// sumHypers adds up the chunks' shares of the gradient in the likelihood's hyperparameters.
func (e *Evaluator) sumHypers() {
	gradient := e.system.Hypers.OfLikelihood(e.hyperGradient)
	for k := range gradient {
		gradient[k] = kernel.Sum(e.hyperSums[k*len(e.sums) : (k+1)*len(e.sums)])
	}
}

func (e *Evaluator) hyperSum(k, first int) *float64 {
	return &e.hyperSums[k*len(e.sums)+first/system.Chunk]
}
