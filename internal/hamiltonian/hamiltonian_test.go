package hamiltonian

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func normals(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	return values
}

// gaussian is a zero-mean target given by its precision.
type gaussian struct{ precision *mat.SymDense }

func randomGaussian(rng *rand.Rand, dim int) gaussian {
	g := gaussian{new(mat.SymDense)}
	g.precision.SymOuterK(1, mat.NewDense(dim, dim+2, normals(rng, dim*(dim+2))))
	return g
}

func (g gaussian) Dim() int { return g.precision.SymmetricDim() }

func (g gaussian) LogProbGrad(x, grad []float64) float64 {
	mat.NewVecDense(len(x), grad).MulVec(g.precision, mat.NewVecDense(len(x), x))
	floats.Scale(-1, grad)
	return floats.Dot(x, grad) / 2
}

func (g gaussian) at(x []float64) *Point {
	p := &Point{X: x, Grad: make([]float64, len(x))}
	p.LogProb = g.LogProbGrad(p.X, p.Grad)
	return p
}

// The energy error falls as the square of the step only if pull is the transpose of advance.
func TestLeapfrogIsReversibleAndOfSecondOrder(t *testing.T) {
	const dim = 5
	rng := rand.New(rand.NewPCG(1, 2))
	target := randomGaussian(rng, dim)
	lower, _ := lowerFactor(randomGaussian(rng, dim).precision)
	directions := orthonormalise([][]float64{normals(rng, dim), normals(rng, dim)})
	for name, m := range map[string]metric{
		"diagonal":  diagonal{1, 2, 0.5, 3, 0.1},
		"dense":     newDense(lower),
		"stretched": &stretched{newDense(lower), directions, []float64{2, -0.7}, make([]float64, dim)},
	} {
		h := System{target, &Learner{metric: m}, rng}
		start, s := NewState(dim), NewState(dim)
		h.Launch(start, target.at(normals(rng, dim)))
		travel := func(steps int, length float64) float64 {
			for range steps {
				h.Leapfrog(s, length/float64(steps))
			}
			return s.EnergyError()
		}
		s.Set(start)
		coarse := travel(100, 0.1)
		if travel(100, -0.1); !floats.EqualApprox(s.X, start.X, 1e-10) {
			t.Errorf("%s: came back to %v from %v", name, s.X, start.X)
		}
		if ratio := coarse / travel(200, 0.1); math.Abs(ratio-4) > 0.05 {
			t.Errorf("%s: half the step gives 1/%g of the error", name, ratio)
		}
	}
}

// Gradients give a Gaussian's covariance even from points that are not draws from it.
func TestFisherMetricNeedsNoMixing(t *testing.T) {
	const dim = 4
	rng := rand.New(rand.NewPCG(3, 4))
	target := randomGaussian(rng, dim)
	e, m := newEstimator(dim, true, true, 0), factor(diagonal{1, 10, 0.1, 3})
	for range dim + 2 {
		e.add(m, target.at(normals(rng, dim)))
	}
	a := e.improve(t.Context(), m).lower()
	var whitened mat.Dense
	whitened.Product(a.T(), target.precision, a)
	if !mat.EqualApprox(&whitened, identity(dim).lower(), 1e-8) {
		t.Errorf("the whitened precision is\n%v", mat.Formatted(&whitened))
	}
}

func TestCancelledUpdateSkipsTheDenseAlgebra(t *testing.T) {
	const dim = 4
	rng := rand.New(rand.NewPCG(3, 4))
	target := randomGaussian(rng, dim)
	e, m := newEstimator(dim, true, true, 0), identity(dim)
	for range 20 {
		e.add(m, target.at(normals(rng, dim)))
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got, ok := e.improve(ctx, m).(diagonal); !ok || !(slices.Min(got) > 0) {
		t.Errorf("the scales are %v", got)
	}
}

func TestStuckChainKeepsItsMetric(t *testing.T) {
	for _, dim := range []int{3, 70} {
		learner, _ := NewLearner(dim, Tuning{}, 1000, 1)
		p := NewPoint(dim)
		for range 1000 {
			learner.Add(t.Context(), &p)
		}
		got := make([]float64, dim)
		if learner.Advance(got, p.X, 1, identity(dim)); !slices.Equal(got, identity(dim)) {
			t.Errorf("dimension %d: %v", dim, got)
		}
	}
}

func TestWindows(t *testing.T) {
	for warmup, want := range map[int][]int{
		0: nil, 24: nil, 25: {10}, 100: {10, 25, 47, 80}, 1000: {10, 25, 47, 80, 129, 202, 311, 474, 800},
	} {
		if got := windowEnds(warmup, 10); !slices.Equal(got, want) {
			t.Errorf("warm-up %d: %v, want %v", warmup, got, want)
		}
	}
	if ends := windowEnds(math.MaxInt, 10); !slices.IsSorted(ends) {
		t.Errorf("overflow: %v", ends)
	}
}
