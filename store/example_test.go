package store_test

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/latentgo/latent/formula"
	"github.com/latentgo/latent/lgm"
	"github.com/latentgo/latent/store"
	"github.com/latentgo/latent/table"
)

// For brevity, must stands in for the handling of errors.
func Example() {
	ctx := context.Background()
	read := func(text string) *table.Table { return must(table.ReadCSV(strings.NewReader(text), table.Options{})) }
	design := must(formula.Build(ctx, formula.Spec{Formula: "sold ~ price", Family: "poisson"}, read("sold,price\n41,1\n30,2\n19,3\n15,4\n")))
	posterior := must(lgm.Fit(ctx, design.Model, lgm.Options{}))

	var file bytes.Buffer // Save and Load do the same with a path
	if err := must(store.New(ctx, posterior, design.Coding)).Encode(&file); err != nil {
		panic(err)
	}

	fit := must(store.Decode(ctx, &file, store.Options{}))
	prediction := must(fit.PredictTable(ctx, read("price\n5\n"), lgm.PredictOptions{}))
	e := must(prediction.Summary(ctx, nil))[0]
	fmt.Printf("%.0f ± %.0f\n", e.Mean, e.StdDev)
	// Output: 10 ± 3
}
