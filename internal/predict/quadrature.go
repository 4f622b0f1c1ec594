package predict

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/marginal"
)

// quadrature integrates over a standardised skew-normal.
type quadrature struct {
	one    [1]float64
	values []float64
	narrow [5]float64
	grids  map[gridKey]grid
}

type gridKey struct {
	step     float64
	skewness int
}

type grid struct{ nodes, weights []float64 }

// Gauss and Hermite's rule of five points.
var (
	hermiteNodes   = [5]float64{-2.8569700138728056, -1.3556261799742659, 0, 1.3556261799742659, 2.8569700138728056}
	hermiteWeights = [5]float64{0.011257411327720689, 0.22207592200561266, 8.0 / 15, 0.22207592200561266, 0.011257411327720689}
)

// rule returns nodes and weights for a smooth function of a variable with at most that deviation.
func (q *quadrature) rule(sd, skewness float64) (nodes, weights []float64) {
	if sd < 0.4 && math.Abs(skewness) < 0.6 {
		for i, z := range hermiteNodes {
			q.narrow[i] = hermiteWeights[i] * (1 + skewness/6*z*(z*z-3))
		}
		return hermiteNodes[:], q.narrow[:]
	}
	const end, grain = 6.75, 0.01
	key := gridKey{step: 0.25}
	if sd < 1 && math.Abs(skewness) < 0.6 {
		key.step = 0.75
	}
	if !math.IsNaN(skewness) {
		key.skewness = int(math.Round(special.Clamp(skewness, 2) / grain))
	}
	g, known := q.grids[key]
	if !known {
		standard, _ := marginal.NewMixture([]marginal.Component{{Weight: 1, StdDev: 1, Skewness: float64(key.skewness) * grain}})
		for z := -end; z <= end; z += key.step {
			g.nodes, g.weights = append(g.nodes, z), append(g.weights, standard.Prob(z))
		}
		if floats.Scale(1/kernel.Sum(g.weights), g.weights); q.grids == nil {
			q.grids = map[gridKey]grid{}
		}
		q.grids[key] = g
	}
	return g.nodes, g.weights
}
