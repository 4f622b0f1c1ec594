package cholesky_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/cholesky"
)

func Example() {
	a := sparse.NewDOK(3, 3)
	for i := range 3 {
		a.Set(i, i, 2)
		if i > 0 {
			a.Set(i, i-1, -1)
			a.Set(i-1, i, -1)
		}
	}
	symbolic, err := cholesky.Analyze(a.ToCSC())
	if err != nil {
		log.Fatal(err)
	}
	factor := symbolic.NewFactor()
	if err := factor.Factorize(a.ToCSC()); err != nil {
		log.Fatal(err)
	}
	x := []float64{1, 0, 0}
	factor.Solve(x)
	fmt.Printf("log|A| = %.4f, x = %.2f\n", factor.LogDet(), x)

	a.Set(2, 2, -2)
	fmt.Println(errors.Is(factor.Factorize(a.ToCSC()), cholesky.ErrNotPositiveDefinite))
	// Output:
	// log|A| = 1.3863, x = [0.75 0.50 0.25]
	// true
}

// The marginal variances of a Gaussian with a sparse precision matrix, exactly and from draws.
func ExampleFactor_SelectedInverse() {
	// Three steps of an autoregression with ρ = 0.5, by the columns of the lower triangle.
	pattern := cholesky.Pattern{ColumnStart: []int{0, 2, 4, 5}, Row: []int32{0, 1, 1, 2, 2}}
	precision := []float64{1, -0.5, 1.25, -0.5, 1}

	ctx := context.Background()
	symbolic, err := cholesky.AnalyzePattern(ctx, pattern, cholesky.Options{})
	if err != nil {
		log.Fatal(err)
	}
	factor := symbolic.NewFactor()
	if err := factor.FactorizeValues(ctx, precision); err != nil {
		log.Fatal(err)
	}
	covariance := make([]float64, len(precision))
	if err := factor.SelectedInverse(ctx, covariance); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("variance of x[1]: %.1f\n", covariance[pattern.ColumnStart[1]])
	fmt.Printf("variance of x[2] - x[0]: %.1f\n", factor.QuadraticForm([]int32{2, 0}, []float64{1, -1}))

	rng := rand.New(rand.NewPCG(1, 2))
	changes := make([]float64, 50_000)
	for k := range changes {
		x := []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		factor.Color(x)
		changes[k] = x[2] - x[0]
	}
	fmt.Printf("the same from draws: %.1f\n", stat.Variance(changes, nil))
	// Output:
	// variance of x[1]: 1.3
	// variance of x[2] - x[0]: 2.0
	// the same from draws: 2.0
}
