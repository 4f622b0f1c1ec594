package predict

import (
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
)

// The purposes of random numbers, each of which has its own streams.
const (
	ofGroups = iota + 1
	ofDraws
	ofOrder
	ofRows
	ofPrior
	ofParameters
)

// stream returns the source of one task, so that no result depends on the workers.
func stream(seed uint64, purpose, task int) *rand.PCG {
	const odd = 0x9e3779b97f4a7c15
	mixer := rand.NewPCG(seed*odd+uint64(purpose), uint64(task)*odd)
	return rand.NewPCG(mixer.Uint64(), mixer.Uint64())
}

// apportion returns count places among the weights, ascending, each as often as its weight asks. They are evenly spread,
// and the offset, from 0 to 1, shifts them all.
func apportion(weights []float64, count int, offset float64) []int {
	places, step := make([]int, count), kernel.Sum(weights)/float64(count)
	k, reached := 0, weights[0]
	for i := range places {
		for reached < (float64(i)+offset)*step && k+1 < len(weights) {
			k++
			reached += weights[k]
		}
		places[i] = k
	}
	return places
}

// mostSkewness bounds what a quadratic map of a normal variable is asked to give. Past it, the map folds back within
// the bulk of the distribution.
const mostSkewness = 1.2

// skewed turns a standard normal number into one with no mean, unit variance, and nearly that skewness.
func skewed(z, skewness float64) float64 {
	bend := special.Clamp(skewness, mostSkewness) / 6
	return z*math.Sqrt(1-2*bend*bend) + bend*(z*z-1)
}
