package likelihood

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
)

// StochasticVolatility is the family of returns that are normal with mean 0 and variance exp(η).
type StochasticVolatility struct {
	Y []float64
}

// Compile implements Family.
func (f StochasticVolatility) Compile() (*Likelihood, error) {
	data, err := readResponses(f.Y, anyNumber)
	if err != nil {
		return nil, err
	}
	l := &volatilityLaw{y: data.y, logHalfSquare: make([]float64, len(data.y))}
	for row, y := range data.y {
		l.logHalfSquare[row] = y * y / 2
	}
	kernel.Log(l.logHalfSquare, l.logHalfSquare)
	variance := cmp.Or(data.average(func(row int) float64 { return data.y[row] * data.y[row] }), 1)
	return model{
		spec: Spec{Name: "stochvol"}, responses: data, logConcave: true,
		guess:  func(row int) float64 { return math.Log((data.y[row]*data.y[row] + variance) / 2) },
		newLaw: func() law { return l },
	}.compile()
}

type volatilityLaw struct{ y, logHalfSquare []float64 }

func (*volatilityLaw) set([]float64) {}

func (l *volatilityLaw) eval(first int, eta []float64, out Batch) {
	logHalfSquare, ratio := l.logHalfSquare[first:][:len(eta)], out.LogProb[:len(eta)]
	for i, x := range eta {
		ratio[i] = logHalfSquare[i] - x
	}
	kernel.Exp(ratio, ratio)
	for i := range out.D1 {
		out.D1[i] = ratio[i] - 0.5
	}
	for i := range out.D2 {
		out.D2[i] = -ratio[i]
	}
	copy(out.D3, ratio)
	for i, x := range eta {
		ratio[i] = -special.LogSqrt2Pi - x/2 - ratio[i]
	}
}

func (*volatilityLaw) meanForm() (MeanForm, float64) { return MeanIdentity, 0 }

func (*volatilityLaw) rand(_ int, eta float64, rng *rand.Rand) float64 {
	return math.Exp(eta/2) * rng.NormFloat64()
}

func (l *volatilityLaw) cdf(row int, eta float64) (below, upTo float64) {
	p := special.NormalCDF(l.y[row] * math.Exp(-special.Clamp(eta/2, 700)))
	return p, p
}
