package diagnostic

import (
	"math"

	"github.com/latentgo/latent/internal/kernel"
)

// EBFMI returns the estimated Bayesian fraction of missing information of one Hamiltonian chain,
// Σ(Eₙ - Eₙ₋₁)² / Σ(Eₙ - Ē)². Below about 0.3, fresh momenta change the energy too little for the chain
// to cross its range. See Betancourt (2016), arXiv:1604.00695.
func EBFMI(energy []float64) float64 {
	if len(energy) < 2 {
		return math.NaN()
	}
	var jumps float64
	for i, e := range energy[1:] {
		jumps += (e - energy[i]) * (e - energy[i])
	}
	return jumps / (kernel.Variance(energy) * float64(len(energy)-1))
}
