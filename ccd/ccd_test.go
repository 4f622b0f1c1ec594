package ccd

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func coordinate(k int) func([]float64) float64 { return func(x []float64) float64 { return x[k] } }

// gaussian has unit mass, means 1, 2, … and the covariance of a random walk: coordinate k has the variance (k+1)/4.
func gaussian() Density {
	return Density{Eval: func(_ int, p *Point) error {
		p.LogProb = 0
		clear(p.Grad)
		previous := 0.0
		for k, x := range p.X {
			step := distuv.Normal{Mu: previous + 1, Sigma: 0.5}
			p.LogProb += step.LogProb(x)
			if p.Grad[k] += step.ScoreInput(x); k > 0 {
				p.Grad[k-1] -= step.ScoreInput(x)
			}
			previous = x
		}
		return nil
	}}
}

func TestPreciseModeAndCurvature(t *testing.T) {
	mode := must(FindMode(t.Context(), gaussian(), []float64{-9, 20, 0}, SearchOptions{Precise: true}))
	want := mat.NewSymDense(3, []float64{0.25, 0.25, 0.25, 0.25, 0.5, 0.5, 0.25, 0.5, 0.75})
	if !floats.EqualApprox(mode.X, []float64{1, 2, 3}, 1e-4) || !mat.EqualApprox(mode.Covariance(), want, 1e-8) || math.Abs(mode.LogMass()) > 1e-7 {
		t.Errorf("the mode is %v, with the log mass %v and the covariance\n%v", mode.X, mode.LogMass(), mat.Formatted(mode.Covariance()))
	}
}

func TestDesignsIntegrateAGaussian(t *testing.T) {
	for d, points := range map[int]int{1: 7, 2: 9, 3: 15, 5: 27, 8: 81} {
		mode := must(FindMode(t.Context(), gaussian(), make([]float64, d), SearchOptions{Precise: true}))
		in := must(Integrate(t.Context(), gaussian(), mode))
		if len(in.Points) != points || math.Abs(in.LogMass) > 0.02 {
			t.Errorf("in %d dimensions %d points give the log mass %v", d, len(in.Points), in.LogMass)
		}
		last, want := must(in.Marginal(coordinate(d-1))), distuv.Normal{Mu: float64(d), Sigma: math.Sqrt(float64(d)) / 2}
		for _, p := range []float64{0.025, 0.3, 0.5, 0.975} {
			if got := last.CDF(want.Quantile(p)); math.Abs(got-p) > 0.01 {
				t.Errorf("in %d dimensions the probability %v comes out as %v", d, p, got)
			}
		}
		variance := 0.0
		for _, p := range in.Points {
			variance += p.Weight * math.Pow(p.X[d-1]-want.Mu, 2)
		}
		if math.Abs(variance/want.Variance()-1) > 0.05 {
			t.Errorf("in %d dimensions the weights give the variance %v, not %v", d, variance, want.Variance())
		}
	}
}

func TestFactorialHasResolutionFive(t *testing.T) {
	const d = 11
	corners := composite(d)[2*d+1:]
	if len(corners) != 128 {
		t.Errorf("there are %d corners", len(corners))
	}
	for subset := 1; subset < 1<<d; subset++ {
		sum, size := 0.0, 0
		for _, corner := range corners {
			product := 1.0
			size = 0
			for k, x := range corner {
				if subset>>k&1 == 1 {
					product, size = product*x, size+1
				}
			}
			sum += product
		}
		if size <= 4 && math.Abs(sum) > 1e-9 {
			t.Fatalf("the product of the columns %b does not sum to zero", subset)
		}
	}
}

// checkAgainstGrid compares an integral over two dimensions with a sum over a fine grid.
func checkAgainstGrid(t *testing.T, in *Integral, logDensity func(x []float64) float64, limit float64) {
	t.Helper()
	const size = 500
	// Cells are narrow where the integral has its mass, and reach far beyond.
	var edges [2][size + 1]float64
	for k := range edges {
		m := must(in.Marginal(coordinate(k)))
		center, width := m.Quantile(0.5), m.Quantile(0.6)-m.Quantile(0.4)
		for i := range edges[k] {
			edges[k][i] = center + width*math.Sinh(math.Asinh(12/width)*(2*float64(i)/size-1))
		}
	}
	var sums [2][size]float64
	x := make([]float64, 2)
	for i := range size {
		for j := range size {
			x[0], x[1] = (edges[0][i]+edges[0][i+1])/2, (edges[1][j]+edges[1][j+1])/2
			share := math.Exp(logDensity(x)-in.LogMass) * (edges[0][i+1] - edges[0][i]) * (edges[1][j+1] - edges[1][j])
			sums[0][i] += share
			sums[1][j] += share
		}
	}
	total := floats.Sum(sums[0][:])
	if math.Abs(math.Log(total)) > 2*limit || in.Error > limit {
		t.Errorf("the log mass is off by %v, and the error is put at %v", math.Log(total), in.Error)
	}
	for k := range sums {
		m, below, distance := must(in.Marginal(coordinate(k))), 0.0, 0.0
		for i, share := range sums[k] {
			below += share / total
			distance = max(distance, math.Abs(m.CDF(edges[k][i+1])-below))
		}
		if distance > limit {
			t.Errorf("coordinate %d is off by %v", k, distance)
		}
	}
}

func (m strata) alone(x []float64) float64 {
	var gradient [2]float64
	return m.logDensity(x, gradient[:])
}

func TestAdaptFollowsLongTails(t *testing.T) {
	seeds := uint64(8)
	if testing.Short() {
		seeds = 1
	}
	for seed := range seeds {
		m := nested(2, rand.New(rand.NewPCG(seed, 2)))
		mode := must(FindMode(t.Context(), m.density(), make([]float64, 2), SearchOptions{}))
		checkAgainstGrid(t, must(Adapt(t.Context(), m.density(), []*Mode{mode}, AdaptOptions{Tolerance: 0.005, Thorough: true})), m.alone, 0.012)
	}
}

func TestImportanceFollowsARidgeThatAdaptOwnsUpTo(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
	ridge := strata{df: []float64{600}, squares: []float64{600}, loading: [][]float64{{1, 1}}}
	modes := []*Mode{must(FindMode(t.Context(), ridge.density(), []float64{0, -0.5}, SearchOptions{}))}
	if in := must(Adapt(t.Context(), ridge.density(), modes, AdaptOptions{Thorough: true})); in.Error <= 0.01 {
		checkAgainstGrid(t, in, ridge.alone, 0.02)
	}
	checkAgainstGrid(t, must(Importance(t.Context(), ridge.density(), modes, nil, AdaptOptions{Tolerance: 0.015, Across: []float64{1, 1}})), ridge.alone, 0.02)
}

// twoPeaks has a third of its mass in a narrow peak, far from the rest.
func twoPeaks(x, gradient []float64) float64 {
	sum := 0.0
	clear(gradient)
	for _, peak := range []struct{ weight, center, sd float64 }{{2. / 3, -6, 0.7}, {1. / 3, -1, 0.2}} {
		density := peak.weight / (2 * math.Pi * peak.sd * peak.sd) * math.Exp(-squaredDistance(x, []float64{peak.center, peak.center})/(2*peak.sd*peak.sd))
		sum += density
		for k := range x {
			gradient[k] -= density * (x[k] - peak.center) / (peak.sd * peak.sd)
		}
	}
	floats.Scale(1/sum, gradient)
	return math.Log(sum)
}

func TestAdaptWeighsSeparateModesOnAnyNumberOfWorkers(t *testing.T) {
	var results []*Integral
	for _, workers := range []int{1, 3} {
		density := Density{Threads: workers, Eval: func(_ int, p *Point) error {
			p.LogProb = twoPeaks(p.X, p.Grad)
			return nil
		}}
		first := must(FindMode(t.Context(), density, []float64{-8, -5}, SearchOptions{}))
		modes := must(FindOtherModes(t.Context(), density, first, []Start{{X: []float64{-9, -9}}, {X: []float64{0, -1}}, {[]float64{-1, 0}, []bool{true, false}}}, nil))
		if len(modes) != 2 {
			t.Fatalf("%d modes were found", len(modes))
		}
		results = append(results, must(Adapt(t.Context(), density, modes, AdaptOptions{})))
	}
	if !reflect.DeepEqual(results[0].Sample, results[1].Sample) {
		t.Error("the result depends on the workers")
	}
	if !testing.Short() {
		checkAgainstGrid(t, results[0], func(x []float64) float64 { return twoPeaks(x, make([]float64, 2)) }, 0.01)
	}
}

func TestCorrectionsKnownAtFewPointsShiftTheResult(t *testing.T) {
	density := Density{Eval: func(worker int, p *Point) error {
		if p.Index <= 5 {
			p.Correction = 4 * (p.X[0] - 1) // moves the first mean by two standard deviations, to 2
		}
		return gaussian().Eval(worker, p)
	}}
	mode := must(FindMode(t.Context(), density, make([]float64, 2), SearchOptions{}))
	in := must(Adapt(t.Context(), density, []*Mode{mode}, AdaptOptions{}))
	if mean := must(in.Marginal(coordinate(0))).Mean(); math.Abs(mean-2) > 0.02 || math.Abs(in.LogMass-2) > 0.03 {
		t.Errorf("the mean is %v and the log mass %v, and both should be 2", mean, in.LogMass)
	}
}

func TestFailuresAreReported(t *testing.T) {
	nowhere := Density{Eval: func(int, *Point) error { return nil }}
	if _, err := FindMode(t.Context(), nowhere, []float64{0}, SearchOptions{}); err == nil {
		t.Error("a density that fails everywhere has a mode")
	}
	cut := Density{Eval: func(worker int, p *Point) error {
		if p.X[0] > 1.4 {
			return nil
		}
		return gaussian().Eval(worker, p)
	}}
	modes := []*Mode{must(FindMode(t.Context(), cut, []float64{0}, SearchOptions{}))}
	if in := must(Adapt(t.Context(), cut, modes, AdaptOptions{})); in.Error < 0.1 {
		t.Errorf("a fifth of the mass is where the density fails, and the error is put at %v", in.Error)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Adapt(ctx, gaussian(), modes, AdaptOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
}

func TestWarpIsInvertedAndDifferentiated(t *testing.T) {
	for _, skew := range []float64{-mostSkew, -0.4, 0, 1} {
		w := warp{center: 3, scale: 0.5, skew: skew}
		for y := -9.0; y < 9; y += 0.7 {
			x, slope, bend := w.at(y)
			further, steeper, _ := w.at(y + 1e-6)
			if math.Abs(w.inverse(x)-y) > 1e-9 || math.Abs((further-x)/1e-6-slope) > 1e-5 || math.Abs((steeper-slope)/1e-6-bend) > 1e-5 {
				t.Fatalf("the warp of skew %v is wrong at %v", skew, y)
			}
		}
	}
}
