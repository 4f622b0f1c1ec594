package unskew

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/internal/kernel"
)

// skew is the increasing map x = center + slope·y + side·tail·(h² - 1), with h = (√(y² + 4) + side·y)/2.
// On one side it grows as y², which takes a normal tail to an exponential one. On the other it is linear.
type skew struct{ center, slope, tail, side float64 }

// at returns x, dx/dy and the derivative of log(dx/dy).
func (s skew) at(y float64) (x, slope, bend float64) {
	root := math.Sqrt(y*y + 4)
	h := (root + s.side*y) / 2
	extra := 2 * s.tail * h * h / root
	slope = s.slope + extra
	return s.center + s.slope*y + s.side*s.tail*(h*h-1), slope, extra * (2*s.side - y/root) / (root * slope)
}

// inverse is Newton's method, which converges because the map bends one way only.
func (s skew) inverse(x float64) (y float64) {
	for range 50 {
		at, slope, _ := s.at(y)
		y += (x - at) / slope
	}
	return y
}

// fitSkew takes the standard normal's quantiles at 0 and ±1.5, where h is 1, 2 and ½, to those of one
// coordinate's draws. It reorders the draws.
func fitSkew(draws, derivatives []float64) skew {
	const (
		outer = 0.0668 // the mass beyond 1.5
		// Var(x)·Var(∂) is about the ratio of a coordinate's marginal to its conditional variance. Where
		// that is large the density is a thin ridge, which anything but a linear map would bend.
		thinnest = 12
	)
	ridge := kernel.Variance(draws)*kernel.Variance(derivatives) > thinnest
	slices.Sort(draws)
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, draws, nil) }
	center := quantile(0.5)
	below, above := center-quantile(outer), quantile(1-outer)-center
	switch {
	case below+above == 0:
		return skew{center: center, slope: 1}
	case ridge:
		return skew{center: center, slope: (below + above) / 3}
	}
	tail := min(math.Abs(above-below)/2.25, (below+above)/5)
	return skew{center, (below + above - 3.75*tail) / 3, tail, math.Copysign(1, above-below)}
}
