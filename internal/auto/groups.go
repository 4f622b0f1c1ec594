package auto

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/latentgo/latent/ccd"
	"github.com/latentgo/latent/internal/engine"
	"github.com/latentgo/latent/internal/laplace"
)

// quadrature is the posterior of the hyperparameters and the coefficients together, with the groups integrated out.
// The coefficients are mean + root·w, where w, the end of a point, is nearly standard normal.
type quadrature struct {
	dim       int // of the hyperparameters
	mean      []float64
	root      *mat.TriDense
	logVolume float64
	start     *laplace.State
	nodes     int

	mutex  sync.Mutex
	groups map[*laplace.Evaluator]*laplace.Groups
	err    float64 // that of the quadrature at the latest point of a search
}

func (q *quadrature) coefficient(k int, at []float64) float64 {
	sum := q.mean[k]
	for j, w := range at[q.dim:][:k+1] {
		sum += q.root.At(k, j) * w
	}
	return sum
}

func (q *quadrature) groupsOf(e *laplace.Evaluator) *laplace.Groups {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.groups[e] == nil {
		q.groups[e] = e.NewGroups(q.start)
	}
	q.groups[e].SetNodes(q.nodes)
	return q.groups[e]
}

// approximate is an engine.Approximation.
func (q *quadrature) approximate(ctx context.Context, e *laplace.Evaluator, p *ccd.Point, out *engine.Component) (err error) {
	g, point, gradient := q.groupsOf(e), slices.Clone(p.X), make([]float64, len(p.X))
	for k := range q.mean {
		point[q.dim+k] = q.coefficient(k, p.X)
	}
	if p.LogProb, err = g.LogProb(ctx, point, gradient); err != nil {
		return err
	}
	p.LogProb += q.logVolume
	copy(p.Grad, gradient[:q.dim])
	for k, slope := range gradient[q.dim:] {
		for j := range k + 1 {
			p.Grad[q.dim+j] += q.root.At(k, j) * slope
		}
	}
	if out.Free = p.X[:q.dim]; p.Index > 0 {
		out.Moments = g.Marginals()
	} else if p.From == nil {
		q.err = g.Error
	}
	return nil
}

// byGroups integrates each group by quadrature, where the model allows it and the budget suffices.
func (f *fit) byGroups(ctx context.Context, _ *engine.Result) (*engine.Result, error) {
	if !f.groupsApply() {
		return nil, nil
	}
	r, err := f.integrateGroups(ctx)
	if err != nil && !engine.Fatal(ctx, err) {
		f.say("could not integrate the groups by quadrature (%v)", err)
		return nil, nil
	}
	return r, err
}

func (f *fit) integrateGroups(ctx context.Context) (*engine.Result, error) {
	q, err := f.newQuadrature(ctx)
	if err != nil {
		return nil, err
	}
	d := q.dim + len(q.mean)
	start := append(slices.Clone(f.center.X), make([]float64, len(q.mean))...)
	for ; ; q.nodes += q.nodes / 2 {
		if _, err := f.At(ctx, "checking", q.approximate, start, nil); err != nil {
			return nil, err
		}
		if q.err < f.Tolerance/20 || q.nodes > 150 {
			break
		}
	}
	if typical := float64(30 + 10*d); typical*f.LastWork() > f.left() {
		f.say("left out quadrature over the groups, for which the budget does not suffice")
		return nil, nil
	}
	var modes []*ccd.Mode
	for _, rough := range f.modesOrNone(d) {
		curvature := mat.NewSymDense(d, nil)
		for i := range d {
			curvature.SetSym(i, i, 1)
			for j := i; j < q.dim; j++ {
				curvature.SetSym(i, j, rough.Curvature.At(i, j))
			}
		}
		if q.dim > 0 {
			copy(start, rough.X)
		}
		mode, err := ccd.FindMode(ctx, f.Density(ctx, "finding the mode", q.approximate), start, ccd.SearchOptions{Curvature: curvature})
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(modes, func(m *ccd.Mode) bool { return floats.Distance(m.X[:q.dim], mode.X[:q.dim], 2) < 0.5 }) {
			modes = append(modes, mode)
		}
	}
	r, err := f.integrate(ctx, "quadrature over groups", q.approximate, modes, f.Tolerance)
	if err != nil {
		return nil, err
	}
	r.Coefficient = func(k int, at []float64) (sum float64) {
		first := f.System.Nodes - len(q.mean)
		f.System.Value(k, func(node int, weight float64) { sum += weight * q.coefficient(node-first, at) })
		return sum
	}
	// The three moments are exact here, which halves what the shape can miss.
	r.Error, r.EvidenceError = math.Hypot(r.Error, f.shapeError(typicalSkewness(r))/2)+q.err, r.EvidenceError+q.err
	f.say("integrated each group by quadrature, and the hyperparameters and coefficients on %d points: estimated error %.2g", len(r.Components), r.Error)
	return r, nil
}

// modesOrNone returns the modes from which to search in d dimensions: a nil one if only coefficients are free.
func (f *fit) modesOrNone(d int) []*ccd.Mode {
	if d > 0 && f.guide.Modes == nil {
		return []*ccd.Mode{nil}
	}
	return f.guide.Modes
}

func (f *fit) newQuadrature(ctx context.Context) (*quadrature, error) {
	center, err := f.At(ctx, "checking", engine.Laplace, f.center.X, f.center)
	if err != nil {
		return nil, err
	}
	q := &quadrature{dim: len(center.X), start: f.State(center), nodes: 16, groups: map[*laplace.Evaluator]*laplace.Groups{}}
	var covariance []float64
	if q.mean, covariance = f.Evaluator(0).Coefficients(); q.mean == nil {
		return q, nil
	}
	var factor mat.Cholesky
	if !factor.Factorize(mat.NewSymDense(len(q.mean), covariance)) {
		return nil, mat.ErrNotPSD
	}
	q.root, q.logVolume = mat.NewTriDense(len(q.mean), mat.Lower, nil), factor.LogDet()/2
	factor.LTo(q.root)
	return q, nil
}

func (f *fit) groupsApply() bool {
	const mostDimensions = 20
	return !f.System.Likelihood.Quadratic && laplace.HasGroups(f.System) && f.System.Hypers.Dim()+f.System.Coefficients() <= mostDimensions
}
