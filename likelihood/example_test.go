package likelihood_test

import (
	"fmt"
	"math"

	"github.com/latentgo/latent/likelihood"
)

func ExampleRowError() {
	_, err := likelihood.Poisson{Y: []float64{3, math.NaN(), 2.5}}.Compile()
	fmt.Println(err)
	// Output: Y is 2.5 in row 3, but must be a count (0, 1, 2, …)
}

func ExampleStack() {
	joint, err := likelihood.Stack{
		{Name: "catch", Family: likelihood.ZeroInflated{Counts: likelihood.NegativeBinomial{Y: []float64{0, 4, 11}}}},
		{Name: "depth", Family: likelihood.Gaussian{Y: []float64{10, 30}}},
	}.Compile()
	if err != nil {
		panic(err)
	}
	for _, h := range joint.Hypers {
		fmt.Println(h.Name, "~", h.Prior)
	}
	// Output:
	// catch.size ~ pc_prec(3, 0.05)
	// catch.zero ~ beta(1, 1)
	// depth.sd ~ pc_prec(30, 0.05)
}
