package textbook

import (
	"math/rand/v2"
	"testing"

	"github.com/latentgo/latent/mcmc"
)

func TestGradients(t *testing.T) {
	y, sigma := []float64{28, 8, -3}, []float64{15, 10, 16}
	for name, target := range map[string]mcmc.Target{
		"centred": Schools{y, sigma, true}, "non-centred": Schools{y, sigma, false},
		"logistic": NewLogistic(NewCredit(false), false), "hierarchical": NewLogistic(NewCredit(false), true),
		"wishart": NewWishart(7), "volatility": NewVolatility(30),
	} {
		if err := mcmc.CheckGradient(target, normals(rand.New(rand.NewPCG(3, 4)), target.Dim())); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
