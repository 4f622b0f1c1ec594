package marginal_test

import (
	"fmt"
	"math"

	"github.com/latentgo/latent/marginal"
)

func ExampleTransform() {
	logRisk, err := marginal.NewMixture([]marginal.Component{{Weight: 1, Mean: 0.2, StdDev: 0.3}})
	if err != nil {
		panic(err)
	}
	risk := marginal.Transform(logRisk, marginal.Map{Forward: math.Exp, Inverse: math.Log})
	lo, hi := risk.HDI(0.9)
	fmt.Printf("mean %.3f, 90%% between %.2f and %.2f, P(risk > 1) = %.2f\n", risk.Mean(), lo, hi, 1-risk.CDF(1))
	// Output: mean 1.278, 90% between 0.67 and 1.87, P(risk > 1) = 0.75
}

func ExampleSummarizer() {
	table, quantiles := marginal.NewSummarizer([]float64{0.025, 0.975}), make([]float64, 2)
	mean, sd := table.Mixture([]marginal.Component{{Weight: 3, StdDev: 1}, {Weight: 1, Mean: 4, StdDev: 1}}, quantiles)
	fmt.Printf("%.2f %.2f %.2f\n", mean, sd, quantiles)
	// Output: 1.00 2.00 [-1.83 5.28]
}
