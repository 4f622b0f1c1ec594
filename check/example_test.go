package check_test

import (
	"context"
	"fmt"

	"github.com/latentgo/latent/check"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/likelihood"
	"github.com/latentgo/latent/prior"
)

// For brevity, must stands in for the handling of errors.
func ExampleCompare() {
	ctx, y := context.Background(), []float64{0, 14, 2, 0, 31, 5, 1, 0, 9, 22, 0, 3, 17, 1, 6, 0}
	var scores []check.Score
	for _, family := range []likelihood.Family{likelihood.Poisson{Y: y}, likelihood.NegativeBinomial{Y: y}} {
		posterior := must(lgm.Fit(ctx, lgm.Model{Likelihood: family, Fixed: []lgm.Covariate{lgm.Intercept()}}, lgm.Options{}))
		scores = append(scores, must(check.LOO(ctx, posterior)))
	}
	poisson := must(check.Compare(scores...))[0]
	fmt.Println("the Poisson is clearly worse:", poisson.ELPD < -2*poisson.StdErr)
	// Output: the Poisson is clearly worse: true
}

func ExampleCalibration() {
	intercept := lgm.Intercept()
	intercept.Prior = prior.Normal(1, 1)
	calibration := check.Calibration{Rows: 5, Replicates: 100, Model: func(y []float64) lgm.Model {
		return lgm.Model{Likelihood: likelihood.Poisson{Y: y}, Fixed: []lgm.Covariate{intercept}}
	}}
	fmt.Println(must(calibration.Run(context.Background())).Passed())
	// Output: true
}
