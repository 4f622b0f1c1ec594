package lgm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
)

func ExamplePosterior_Predict() {
	ctx := context.Background()
	posterior, err := lgm.Fit(ctx, lgm.Model{
		Likelihood: likelihood.Poisson{Y: []float64{12, 15, 9, 4, 6, 5, 21, 18, 25}},
		Fixed:      []lgm.Covariate{lgm.Intercept()},
		Terms:      []lgm.Term{{Name: "shop", Field: gmrf.IID{}, Labels: []string{"a", "a", "a", "b", "b", "b", "c", "c", "c"}}},
	}, lgm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	shops := []string{"a", "b", "d"}
	prediction, err := posterior.Predict(ctx, lgm.Model{Terms: []lgm.Term{{Name: "shop", Labels: shops}}}, lgm.PredictOptions{})
	if err != nil {
		log.Fatal(err)
	}
	estimates, err := prediction.Summary(ctx, []float64{0.5})
	if err != nil {
		log.Fatal(err)
	}
	for row, e := range estimates {
		fmt.Printf("%s: about %.0f, unseen %v\n", shops[row], e.Quantiles[0], prediction.Unseen(row))
	}
	contrast, err := prediction.Contrast(ctx, []int{1}, []int{0})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("a sells %.0f times what b does\n", contrast.Ratio.Quantile(0.5))
	// Output:
	// a: about 12, unseen []
	// b: about 5, unseen []
	// d: about 11, unseen [shop]
	// a sells 2 times what b does
}
