package ccd_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/latentgo/latent/ccd"
)

// The density exp(3x - eˣ) is that of the logarithm of a gamma variable of shape 3. Its mass is Γ(3) = 2.
func Example() {
	ctx := context.Background()
	density := ccd.Density{Eval: func(_ int, p *ccd.Point) error {
		p.LogProb, p.Grad[0] = 3*p.X[0]-math.Exp(p.X[0]), 3-math.Exp(p.X[0])
		return nil
	}}
	mode, err := ccd.FindMode(ctx, density, []float64{0}, ccd.SearchOptions{})
	if err != nil {
		log.Fatal(err)
	}
	integral, err := ccd.Adapt(ctx, density, []*ccd.Mode{mode}, ccd.AdaptOptions{Thorough: true})
	if err != nil {
		log.Fatal(err)
	}
	gamma, err := integral.Marginal(func(x []float64) float64 { return math.Exp(x[0]) })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mass %.2f, mean %.1f\n", math.Exp(integral.LogMass), gamma.Mean())
	// Output: mass 2.00, mean 3.0
}
