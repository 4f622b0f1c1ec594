package formula_test

import (
	"context"
	"fmt"
	"log"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/table"
)

func visits() *table.Table {
	data, err := table.New(
		table.Numbers("count", []int{21, 40, 19, 43, 30, 58, 33, 62}),
		table.Labels("arm", []string{"old", "new", "old", "new", "old", "new", "old", "new"}),
		table.Labels("site", []string{"A", "A", "B", "B", "C", "C", "D", "D"}),
	)
	if err != nil {
		log.Fatal(err)
	}
	return data
}

func ExampleBuild() {
	ctx := context.Background()
	design, err := formula.Build(ctx, formula.Spec{Formula: `count ~ factor(arm, ref="old") + (1 | site)`, Family: "poisson"}, visits())
	if err != nil {
		log.Fatal(err)
	}
	posterior, err := lgm.Fit(ctx, design.Model, lgm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	effect, err := posterior.Marginal("factor(arm)new")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("log rate ratio %.1f ± %.1f\n", effect.Mean(), effect.StdDev())
	// Output: log rate ratio 0.7 ± 0.1
}

func ExampleError() {
	_, err := formula.Build(context.Background(), formula.Spec{Formula: "count ~ arm + (1 | stie)"}, visits())
	fmt.Println(err)
	// Output:
	// formula: there is no column "stie": did you mean "site"?
	//     count ~ arm + (1 | stie)
	//                        ^^^^
}
