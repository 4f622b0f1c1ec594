package lgm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
)

func ExampleModel_Evaluator() {
	ctx := context.Background()
	model := lgm.Model{
		Likelihood: likelihood.Poisson{Y: []float64{0, 1, 5, 7, 2, 2}},
		Terms:      []lgm.Term{{Name: "site", Field: gmrf.IID{}, Labels: []string{"a", "a", "b", "b", "c", "c"}}},
	}
	evaluator, names, err := model.Evaluator(ctx)
	if err != nil {
		log.Fatal(err)
	}
	gradient := make([]float64, len(names))
	for _, logSD := range []float64{-1, 1} {
		if _, err := evaluator.Laplace(ctx, []float64{logSD}, gradient); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("at log %s = %v the posterior rises: %v\n", names[0], logSD, gradient[0] > 0)
	}
	// Output:
	// at log site.sd = -1 the posterior rises: true
	// at log site.sd = 1 the posterior rises: false
}
