package predict

import (
	"math"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/marginal"
)

// sampled is the law of some draws.
type sampled struct {
	draws, probabilities []float64
}

func (s sampled) summarize(quantiles []float64) (mean, sd float64) {
	return SummarizeDraws(s.draws, s.probabilities, quantiles)
}

func (s sampled) above(threshold float64) float64 {
	count := 0
	for _, x := range s.draws {
		if x > threshold {
			count++
		}
	}
	return float64(count) / float64(len(s.draws))
}

func (s sampled) marginal() (marginal.Marginal, error) { return marginal.NewEmpirical(s.draws) }

// SummarizeDraws returns the moments of the draws, which it reorders, and sets their quantiles. Each quantile is one of the
// draws, so that those of counts are counts.
func SummarizeDraws(draws, probabilities, quantiles []float64) (mean, sd float64) {
	mean, sd = kernel.MeanStdDev(draws)
	selectQuantiles(draws, probabilities, quantiles)
	return mean, sd
}

func selectQuantiles(draws, probabilities, quantiles []float64) {
	settled := 0 // no draw from here on is less than one before
	for k, p := range probabilities {
		rank := min(max(int(math.Ceil(p*float64(len(draws))))-1, 0), len(draws)-1)
		if rank < settled {
			settled = 0
		}
		quantiles[k], settled = selectRank(draws[settled:], rank-settled), rank
	}
}

// selectRank moves the element of that rank to its place, with none greater before it and none less after it. It is Hoare's Find.
func selectRank(x []float64, rank int) float64 {
	for lo, hi := 0, len(x)-1; lo < hi; {
		a, b, c := x[lo], x[(lo+hi)/2], x[hi]
		pivot, i, j := max(min(a, b), min(max(a, b), c)), lo, hi
		for i <= j {
			for x[i] < pivot {
				i++
			}
			for pivot < x[j] {
				j--
			}
			if i <= j {
				x[i], x[j] = x[j], x[i]
				i, j = i+1, j-1
			}
		}
		if j < rank {
			lo = i
		}
		if rank < i {
			hi = j
		}
	}
	return x[rank]
}
