package lgm_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

// Counts with a covariate and an effect for each clinic. NaN marks a missing response, and an intercept is there only
// if it is listed.
func Example() {
	visits := []float64{2, 4, 7, 1, 1, 3, 5, 9, math.NaN(), 3, 4, 8}
	dose := []float64{0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2}
	clinic := []string{"north", "north", "north", "east", "east", "east", "south", "south", "south", "west", "west", "west"}

	posterior, err := lgm.Fit(context.Background(), lgm.Model{
		Likelihood: likelihood.Poisson{Y: visits},
		Fixed:      []lgm.Covariate{lgm.Intercept(), {Name: "dose", Values: dose}},
		Terms:      []lgm.Term{{Name: "clinic", Field: gmrf.IID{}, Labels: clinic}},
	}, lgm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	effect, err := posterior.Marginal("dose") // fmt.Println(posterior) prints them all
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("dose: %.1f, from %.1f to %.1f\n", effect.Mean(), effect.Quantile(0.025), effect.Quantile(0.975))
	// Output: dose: 0.5, from 0.1 to 0.9
}

// The same model takes any engine. These are the eight schools of Rubin (1981).
func ExampleEngine() {
	mean := lgm.Intercept()
	mean.Prior = prior.Normal(0, 5)
	model := lgm.Model{
		Likelihood: likelihood.Gaussian{Y: []float64{28, 8, -3, 7, -1, 1, 18, 12}, KnownSD: []float64{15, 10, 16, 11, 9, 11, 10, 18}},
		Fixed:      []lgm.Covariate{mean},
		Terms:      []lgm.Term{{Name: "school", Field: gmrf.IID{Scale: prior.HalfNormal(5)}, Index: []int{0, 1, 2, 3, 4, 5, 6, 7}}},
	}
	for _, engine := range []lgm.Engine{lgm.Auto{}, lgm.INLA{}, lgm.NUTS{}, lgm.Exact{}} {
		posterior, err := lgm.Fit(context.Background(), model, lgm.Options{Engine: engine, Seed: 1})
		if err != nil {
			log.Fatal(err)
		}
		sd, err := posterior.Marginal("school.sd")
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.0f\n", engine, sd.Quantile(0.5))
	}
	// Output:
	// auto: 3
	// inla: 3
	// nuts: 3
	// exact: 3
}
