package nuts_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/mcmc"
	"github.com/latentgo/latent/nuts"
)

func Example() {
	// x₀ ~ N(3, 1) and x₁ ~ N(x₀, 0.1²).
	target := mcmc.Func{N: 2, F: func(x, grad []float64) float64 {
		a, b := x[0]-3, (x[1]-x[0])/0.1
		grad[0], grad[1] = -a+b/0.1, -b/0.1
		return -(a*a + b*b) / 2
	}}
	result, err := nuts.Sample(context.Background(), mcmc.Shared(target), mcmc.Options{Draws: 4000})
	if err != nil {
		log.Fatal(err)
	}
	mean, sd := stat.MeanStdDev(result.Pooled(1), nil)
	fmt.Printf("mean %.1f, sd %.1f, R-hat %.2f\n", mean, sd, result.Mixing()[1].RHat)
	// Output: mean 3.0, sd 1.0, R-hat 1.00
}
