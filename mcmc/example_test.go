package mcmc_test

import (
	"context"
	"fmt"
	"log"
	"math"

	//lint:ignore SA1019 the example shows that sources from this package still work
	exprand "golang.org/x/exp/rand"
	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/nuts"
)

// A density without a gradient needs a random walk, and more draws.
func Example() {
	laplace := mcmc.Density{N: 1, F: func(x []float64) float64 { return -math.Abs(x[0] - 2) }}
	result, err := mcmc.Sample(context.Background(), mcmc.Shared(laplace), mcmc.Metropolis{}, mcmc.Options{Draws: 20000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mean %.1f, with %d problems\n", stat.Mean(result.Pooled(0), nil), len(result.Diagnose()))
	// Output: mean 2.0, with 0 problems
}

func ExampleBounded() {
	// The chance of success after 6 successes and 2 failures, under a flat prior.
	chance, err := mcmc.Bounded(mcmc.Func{N: 1, F: func(p, grad []float64) float64 {
		grad[0] = 6/p[0] - 2/(1-p[0])
		return 6*math.Log(p[0]) + 2*math.Log(1-p[0])
	}}, []mcmc.Bound{mcmc.Between(0, 1)})
	if err != nil {
		log.Fatal(err)
	}
	result, err := nuts.Sample(context.Background(), mcmc.Shared(chance), mcmc.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", stat.Mean(result.Pooled(0), nil))
	// Output: 0.7
}

func ExampleCheckGradient() {
	target := mcmc.Func{N: 1, F: func(x, grad []float64) float64 {
		grad[0] = -x[0] // a factor of 2 is missing
		return -x[0] * x[0]
	}}
	fmt.Println(mcmc.CheckGradient(target, []float64{1.5}))
	// Output: mcmc: the derivative in coordinate 0 is given as -1.5, but finite differences find -3
}

// Any source with a method Uint64 can seed the chains, such as those of golang.org/x/exp/rand.
func ExampleOptions_source() {
	normal := mcmc.Shared(mcmc.Density{N: 1, F: func(x []float64) float64 { return -x[0] * x[0] / 2 }})
	lastDraw := func(seed uint64) float64 {
		result, err := mcmc.Sample(context.Background(), normal, mcmc.Metropolis{}, mcmc.Options{Source: exprand.NewSource(seed)})
		if err != nil {
			log.Fatal(err)
		}
		return result.Chains[3].Draws[999][0]
	}
	first := lastDraw(1)
	fmt.Println(lastDraw(1) == first, lastDraw(2) == first)
	// Output: true false
}
