package prior_test

import (
	"fmt"

	"github.com/latentgo/latent/prior"
)

func ExamplePCPrecision() {
	// There is a 1% chance that the standard deviation exceeds 1.
	p := prior.PCPrecision(1, 0.01)
	fmt.Printf("%v: median precision %.1f\n", p, p.Quantile(0.5))
	// Output: pc_prec(1, 0.01): median precision 44.1
}

func ExampleBind() {
	// A normal prior on a standard deviation is truncated at zero.
	sd, err := prior.Bind(prior.Hyper{Name: "sd", Domain: prior.Scale, Prior: prior.Normal(0, 1)})
	if err != nil {
		panic(err)
	}
	fmt.Printf("median %.3f\n", sd.Natural(sd.Quantile(0.5)))

	_, err = prior.Bind(prior.Hyper{Name: "rho", Domain: prior.Correlation, Prior: prior.Uniform(2, 3)})
	fmt.Println(err)
	// Output:
	// median 0.674
	// rho lies strictly between -1 and 1, where the prior uniform(2, 3) has no mass
}
