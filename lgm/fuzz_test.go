package lgm_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

// randomModel turns bytes into a small model whose data can be constant, missing, tiny or huge.
func randomModel(seed uint64, shape []byte) (lgm.Model, lgm.Engine) {
	rng := rand.New(rand.NewPCG(seed, 0))
	choose := func(n int) int {
		if len(shape) == 0 {
			return 0
		}
		choice := int(shape[0]) % n
		shape = shape[1:]
		return choice
	}
	rows := 1 + choose(24)
	column := func(f func(float64) float64) []float64 {
		scale, shift := []float64{1, 0, 3, 1e-8, 1e8}[choose(5)], []float64{0, 1, 1e6}[choose(3)]
		return generate(rows, func(int) float64 { return f(shift + scale*rng.NormFloat64()) })
	}
	same, count := func(x float64) float64 { return x }, func(x float64) float64 { return math.Round(math.Abs(x)) }
	bit := func(x float64) float64 { return math.Mod(count(x), 2) }
	y := func(f func(float64) float64) []float64 {
		values := column(f)
		for range choose(3) {
			values[rng.IntN(rows)] = math.NaN()
		}
		return values
	}
	var model lgm.Model
	model.Likelihood = []func() likelihood.Family{
		func() likelihood.Family { return likelihood.Poisson{Y: y(count)} },
		func() likelihood.Family { return likelihood.Gaussian{Y: y(same)} },
		func() likelihood.Family { return likelihood.Bernoulli{Y: y(bit)} },
		func() likelihood.Family { return likelihood.NegativeBinomial{Y: y(count)} },
		func() likelihood.Family { return likelihood.Gamma{Y: y(math.Abs)} },
		func() likelihood.Family { return likelihood.StudentT{Y: y(same)} },
		func() likelihood.Family { return likelihood.Weibull{Y: y(math.Abs), Event: column(bit)} },
		func() likelihood.Family { return likelihood.StochasticVolatility{Y: y(same)} },
	}[choose(8)]()
	for k, name := range []string{"(Intercept)", "x"}[:choose(3)] {
		c := lgm.Intercept()
		if k > 0 {
			c = lgm.Covariate{Name: name, Values: column(same)}
		}
		c.Prior = []prior.Prior{nil, prior.Flat(), prior.Normal(0, 100)}[choose(3)]
		model.Fixed = append(model.Fixed, c)
	}
	for _, name := range []string{"f", "g"}[:choose(3)] {
		scale := []prior.Prior{nil, prior.Fixed(2), prior.OnPrecision(prior.Gamma(1, 5e-5)), prior.Uniform(0, 10)}[choose(4)]
		levels := 1 + choose(12)
		term := lgm.Term{Name: name, Values: generate(rows, func(int) float64 { return float64(rng.IntN(levels)) })}
		term.Field = []gmrf.Field{gmrf.IID{Scale: scale}, gmrf.AR1{Scale: scale}, gmrf.RW1{Scale: scale}, gmrf.RW2{Scale: scale}, gmrf.OU{Scale: scale}}[choose(5)]
		if choose(4) == 3 {
			term.By = column(same)
		}
		model.Terms = append(model.Terms, term)
	}
	return model, []lgm.Engine{lgm.INLA{}, lgm.Auto{Budget: 3e7}, lgm.Mode{}, lgm.NUTS{Chains: 2, Warmup: 10, Draws: 10}, lgm.Exact{Chains: 2, Warmup: 10, Draws: 10}}[choose(5)]
}

// FuzzFit wants either an error of a known kind or quantiles that are numbers and in order.
func FuzzFit(f *testing.F) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 12 {
		f.Add(rng.Uint64(), generate(32, func(int) byte { return byte(rng.IntN(256)) }))
	}
	f.Fuzz(func(t *testing.T, seed uint64, shape []byte) {
		model, engine := randomModel(seed, shape)
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		post, err := lgm.Fit(ctx, model, lgm.Options{Engine: engine, Threads: 1})
		if err != nil {
			if !slices.ContainsFunc([]error{lgm.ErrInput, lgm.ErrLimit, lgm.ErrConvergence, context.DeadlineExceeded}, func(kind error) bool { return errors.Is(err, kind) }) {
				var panicked *lgm.PanicError
				errors.As(err, &panicked)
				t.Fatalf("%s: %v\n%s", engine, err, panicked.Stack)
			}
			return
		}
		rows, err := post.Summary(t.Context(), []float64{0.025, 0.5, 0.975})
		if err != nil {
			t.Fatalf("%s: %v", engine, err)
		}
		for _, row := range rows {
			if q := row.Quantiles; !(q[0] <= q[1] && q[1] <= q[2]) {
				t.Fatalf("%s has the quantiles %v in\n%v", row.Name, q, post)
			}
		}
	})
}
