package diagnostic

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/latentgo/latent/internal/kernel"
)

// directLags is about where lagged products, one lag at a time, have cost as much as all lags by
// Fourier transform. Chains that mix well stop long before.
const directLags = 192

// series is some function of the draws, in half-chains of one length.
type series struct {
	values []float64
	means  []float64 // of each half-chain
	length int

	within, pooled float64 // the variance within half-chains, and with that between them added

	lagged []float64 // the sums of products at every lag; empty until needed
	fft    *fourier.FFT
}

func (s *series) resize(halves, length int) {
	s.values, s.means, s.length = resized(s.values, halves*length), resized(s.means, halves), length
}

func (s *series) half(i int) []float64 { return s.values[i*s.length : (i+1)*s.length] }

// centre takes each half-chain's mean out of its values and finds the variances.
func (s *series) centre() {
	n := float64(s.length)
	for i := range s.means {
		s.means[i] = kernel.Sum(s.half(i)) / n
		floats.AddConst(-s.means[i], s.half(i))
	}
	s.lagged = s.lagged[:0]
	biased := s.autocovariance(0)
	s.within = biased * n / (n - 1)
	s.pooled = biased + kernel.Variance(s.means)
}

func (s *series) rHat() float64 { return math.Sqrt(s.pooled / s.within) }

// ess returns the effective sample size by Geyer's initial monotone sequence: autocorrelations are
// summed in pairs for as long as the pairs are positive, each capped by the one before.
func (s *series) ess() float64 {
	if !(s.pooled > 0) {
		return math.NaN()
	}
	lag, sum, ceiling := 0, 0.0, math.Inf(1)
	even, odd := 1.0, s.autocorrelation(1)
	for lag < s.length-5 && even+odd > 0 {
		ceiling = min(ceiling, even+odd)
		sum += ceiling
		lag += 2
		even, odd = s.autocorrelation(lag), s.autocorrelation(lag+1)
	}
	if lag == 0 {
		sum = 1 // too short to tell: count every second draw
	}
	time := 2*sum - 1
	if even > 0 || even+odd >= 0 {
		time += even // averages the truncations at the last odd and even lags, for antithetic chains
	}
	n := float64(len(s.values))
	return n / max(time, 1/math.Log10(n))
}

func (s *series) autocorrelation(lag int) float64 {
	return 1 - (s.within-s.autocovariance(lag))/s.pooled
}

// autocovariance is the mean over the half-chains of the biased estimate.
func (s *series) autocovariance(lag int) float64 {
	var sum float64
	if lag < directLags {
		for i := range s.means {
			half := s.half(i)
			sum += floats.Dot(half[lag:], half[:s.length-lag])
		}
	} else {
		if len(s.lagged) == 0 {
			s.transform()
		}
		sum = s.lagged[lag]
	}
	return sum / float64(len(s.values))
}

// transform fills lagged with the inverse transform of the summed power spectra.
func (s *series) transform() {
	size := 1 << bits.Len(uint(2*s.length-1))
	if s.fft == nil || s.fft.Len() != size {
		s.fft = fourier.NewFFT(size)
	}
	s.lagged = resized(s.lagged, size)
	clear(s.lagged)
	spectrum, power := make([]complex128, size/2+1), make([]complex128, size/2+1)
	for i := range s.means {
		copy(s.lagged, s.half(i))
		for k, c := range s.fft.Coefficients(spectrum, s.lagged) {
			power[k] += complex((real(c)*real(c)+imag(c)*imag(c))/float64(size), 0)
		}
	}
	s.fft.Sequence(s.lagged, power)
}
