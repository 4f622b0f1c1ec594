package diagnostic_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/latentgo/latent/diagnostic"
)

func ExampleMix() {
	rng := rand.New(rand.NewPCG(1, 2))
	chains := make([][]float64, 4)
	for c := range chains {
		for range 1000 {
			chains[c] = append(chains[c], rng.NormFloat64())
		}
	}
	fmt.Printf("R-hat %.2f\n", diagnostic.Mix(chains).RHat)

	// One chain with three times the spread of the others is noticed, though its mean is right.
	for i := range chains[0] {
		chains[0][i] *= 3
	}
	fmt.Printf("R-hat %.1f\n", diagnostic.Mix(chains).RHat)
	// Output:
	// R-hat 1.00
	// R-hat 1.2
}
