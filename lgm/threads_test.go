package lgm_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/parallel"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/mesh"
	"github.com/latentgo/latent/prior"
)

// teamWatcher is a field that counts how often its precision is filled without a team in its context.
type teamWatcher struct{ alone *atomic.Int32 }

func (w teamWatcher) Compile(ctx context.Context, data gmrf.Data) (*gmrf.Structure, error) {
	s, err := gmrf.IID{}.Compile(ctx, data)
	if err == nil {
		source := s.NewPrecision
		s.NewPrecision = func() gmrf.Precision { return &watchedPrecision{Precision: source(), teamWatcher: w} }
	}
	return s, err
}

type watchedPrecision struct {
	gmrf.Precision
	teamWatcher
	team *parallel.Team
}

func (p *watchedPrecision) SetContext(ctx context.Context) { p.team = parallel.TeamOf(ctx) }

func (p *watchedPrecision) Fill(working, values []float64) (float64, error) {
	if p.team == nil {
		p.alone.Add(1)
	}
	return p.Precision.Fill(working, values)
}

// Without the team, a field's own factor would start goroutines beyond Threads. A context that never ends must bring it too.
func TestAFieldGetsTheTeam(t *testing.T) {
	field := teamWatcher{new(atomic.Int32)}
	model := lgm.Model{Likelihood: likelihood.Gaussian{Y: []float64{1, 2, 4, 3}, SD: prior.Exponential(1)},
		Terms: []lgm.Term{{Name: "g", Field: field, Index: []int{0, 0, 1, 1}}}}
	orPanic(lgm.Fit(context.Background(), model, lgm.Options{Engine: lgm.INLA{}, Threads: 2}))
	if count := field.alone.Swap(0); count > 0 {
		t.Errorf("Fit filled the precision %d times without the team", count)
	}
	if _, _, err := model.Simulate(context.Background(), 5, lgm.Options{Threads: 2}); err != nil || field.alone.Load() > 0 {
		t.Errorf("Simulate filled the precision %d times without the team; error %v", field.alone.Load(), err)
	}
}

// Under a tight limit the engines keep fewer points and draws. How many must not follow the threads' workspace.
func TestThreadsChangeNoBitNearTheMemoryLimit(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	points := generate(400, func(int) mesh.Point { return mesh.Point{X: 1000 * rng.Float64(), Y: 1000 * rng.Float64()} })
	y := generate(len(points), func(i int) float64 { return math.Sin(points[i].X/150) + rng.NormFloat64()/2 })
	model := withIntercept(likelihood.Gaussian{Y: y}, lgm.Term{Name: "field", Field: gmrf.Matern{}, Points: points})
	for limit := int64(1 << 20); ; limit += limit / 16 {
		options := lgm.Options{Engine: lgm.NUTS{Chains: 1, Warmup: 10, Draws: 100}, Threads: 8, MemoryLimit: limit}
		shared, err := lgm.Fit(t.Context(), model, options)
		if errors.Is(err, lgm.ErrLimit) {
			continue
		}
		if options.Threads = 1; everything(t, orPanic(shared, err)) != everything(t, orPanic(lgm.Fit(t.Context(), model, options))) {
			t.Errorf("under a limit of %d bytes, eight threads give other bits than one", limit)
		}
		return
	}
}

func TestIdleThreadsTakeNoMemory(t *testing.T) {
	var before, after runtime.MemStats
	model := crossed(4000)
	runtime.ReadMemStats(&before)
	orPanic(lgm.Fit(t.Context(), model, lgm.Options{Engine: lgm.Mode{}, Threads: 50_000}))
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 100<<20 {
		t.Errorf("the fit allocated %d MiB", (after.TotalAlloc-before.TotalAlloc)>>20)
	}
}
