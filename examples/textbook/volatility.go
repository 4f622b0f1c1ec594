package textbook

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/internal/kernel"
)

// Volatility is Hoffman and Gelman's stochastic volatility model. Day i's return is sᵢ times Student's t
// with ν degrees of freedom, and log s is a random walk. The walk's precision, s₁ and ν are exponential
// with rate 0.01, and the precision is integrated out. The position is each log sᵢ, and then log ν.
type Volatility struct {
	Truth []float64 // the position from which the returns were simulated

	squares, ratios, logs []float64
}

// NewVolatility simulates so many days' returns, of about the size and persistence of a stock index's.
func NewVolatility(days int) *Volatility {
	const freedom = 10
	rng := rand.New(rand.NewPCG(1, 1))
	v := &Volatility{ratios: make([]float64, days), logs: make([]float64, days)}
	noise, logScale := distuv.StudentsT{Sigma: 1, Nu: freedom, Src: rng}, math.Log(0.01)
	for range days {
		logScale += 0.05 * rng.NormFloat64()
		change := math.Exp(logScale) * noise.Rand()
		v.Truth, v.squares = append(v.Truth, logScale), append(v.squares, change*change)
	}
	v.Truth = append(v.Truth, math.Log(freedom))
	return v
}

// Dim implements mcmc.Target.
func (v *Volatility) Dim() int { return len(v.Truth) }

// LogProbGrad implements mcmc.Target.
func (v *Volatility) LogProbGrad(x, grad []float64) float64 {
	days := len(v.squares)
	n, logScales, logFreedom := float64(days), x[:days], x[days]
	freedom, first := math.Exp(logFreedom), math.Exp(x[0])
	if !(freedom > 0) {
		return math.NaN()
	}

	// ratios[i] = returnᵢ² / (ν sᵢ²)
	for i, h := range logScales {
		v.ratios[i] = -2*h - logFreedom
	}
	kernel.Exp(v.ratios, v.ratios)
	floats.Mul(v.ratios, v.squares)
	kernel.Log1p(v.logs, v.ratios)
	logs, shares, roughness := floats.Sum(v.logs), 0.0, 0.01
	for i, ratio := range v.ratios {
		share := ratio / (1 + ratio)
		shares += share
		grad[i] = (freedom+1)*share - 1
		if i > 0 {
			roughness += (x[i] - x[i-1]) * (x[i] - x[i-1]) / 2
		}
	}
	precision := (n + 1) / 2 / roughness
	for i := 1; i < days; i++ {
		pull := precision * (x[i] - x[i-1])
		grad[i] -= pull
		grad[i-1] += pull
	}
	grad[0] += 1 - 0.01*first
	grad[days] = n*(freedom*(mathext.Digamma((freedom+1)/2)-mathext.Digamma(freedom/2))-1)/2 +
		((freedom+1)*shares-freedom*logs)/2 + 1 - 0.01*freedom

	upper, _ := math.Lgamma((freedom + 1) / 2)
	lower, _ := math.Lgamma(freedom / 2)
	likelihood := n*(upper-lower-logFreedom/2) - floats.Sum(logScales) - (freedom+1)/2*logs
	return likelihood - (n+1)/2*math.Log(roughness) + x[0] + logFreedom - 0.01*(first+freedom)
}
