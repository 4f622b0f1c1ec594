package likelihood

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/latentgo/latent/internal/special"
)

// drawLogGamma returns the logarithm of a gamma variable of unit rate, which a small shape would underflow.
func drawLogGamma(shape float64, rng *rand.Rand) float64 {
	if shape < 1 {
		return drawLogGamma(shape+1, rng) - rng.ExpFloat64()/shape
	}
	return math.Log(distuv.Gamma{Alpha: shape, Beta: 1, Src: rng}.Rand())
}

// fewCounts is the count up to which it is quickest to add up Poisson chances one by one.
const fewCounts = 30

func drawPoisson(mean float64, rng *rand.Rand) float64 {
	switch {
	case mean > 1e10:
		return math.Round(mean * (1 + rng.NormFloat64()/math.Sqrt(mean)))
	case mean > fewCounts:
		return distuv.Poisson{Lambda: mean, Src: rng}.Rand()
	case mean > 0:
		count, chance := 0.0, math.Exp(-mean)
		for left := rng.Float64() - chance; left > 0 && chance > 0x1p-60; left -= chance {
			count++
			chance *= mean / count
		}
		return count
	}
	return mean
}

// drawBinomial halves the trials by drawing their median as a beta variable, until few are left (Devroye, 1986).
func drawBinomial(trials, chance float64, rng *rand.Rand) float64 {
	if math.IsNaN(trials) {
		return trials
	}
	successes := 0.0
	for trials > 24 {
		rank := math.Ceil(trials / 2)
		median := special.Logistic(drawLogGamma(rank, rng) - drawLogGamma(trials+1-rank, rng))
		if median < chance {
			successes, trials, chance = successes+rank, trials-rank, (chance-median)/(1-median)
		} else {
			trials, chance = rank-1, chance/median
		}
	}
	for range int(trials) {
		if rng.Float64() < chance {
			successes++
		}
	}
	return successes
}
