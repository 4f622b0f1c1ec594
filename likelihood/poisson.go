package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
)

// Poisson is the family of counts with mean exp(η).
type Poisson struct {
	Y []float64
}

// Compile implements Family.
func (f Poisson) Compile() (*Likelihood, error) { return compileCounts(f) }

func (f Poisson) counts() []float64 { return f.Y }

func (Poisson) model(data responses) model {
	l := &poissonLaw{
		y:            data.y,
		logFactorial: tabulate(data.y, func(y float64) float64 { return special.LogGamma(y + 1) }),
		large:        rowsWhere(len(data.y), func(row int) bool { return data.y[row] > largeCount }),
	}
	if l.large != nil {
		l.logY, l.peak = data.logs(), tabulate(data.y, special.PoissonPeak)
	}
	return model{spec: Spec{Name: "poisson"}, responses: data, guess: data.logCount, logConcave: true, newLaw: func() law { return l }}
}

type poissonLaw struct {
	y, logFactorial []float64
	large           []int
	logY, peak      []float64 // only if there are large counts
}

func (*poissonLaw) set([]float64) {}

func (l *poissonLaw) eval(first int, eta []float64, out Batch) {
	n := len(eta)
	y, logFactorial, mean := l.y[first:][:n], l.logFactorial[first:][:n], out.LogProb[:n]
	kernel.Exp(mean, eta)
	poissonSlopes(y, mean, out)
	for i, x := range eta {
		mean[i] = y[i]*x - mean[i] - logFactorial[i]
	}
	for _, row := range within(l.large, first, n) {
		d := eta[row-first] - l.logY[row]
		out.LogProb[row-first] = l.peak[row] + l.y[row]*(d-math.Expm1(d))
	}
}

// poissonSlopes fills in the derivatives of y·η - mean, for a mean that is proportional to exp(η).
func poissonSlopes(y, mean []float64, out Batch) {
	for i := range out.D1 {
		out.D1[i] = y[i] - mean[i]
	}
	for i := range out.D2 {
		out.D2[i] = -mean[i]
	}
	copy(out.D3, out.D2)
}

func (*poissonLaw) meanForm() (MeanForm, float64) { return MeanExp, 1 }

func (*poissonLaw) rand(_ int, eta float64, rng *rand.Rand) float64 {
	return drawPoisson(math.Exp(eta), rng)
}

func (l *poissonLaw) cdf(row int, eta float64) (below, upTo float64) {
	y, mean := l.y[row], math.Exp(eta)
	if y > fewCounts || mean > fewCounts {
		return countCDF(l, y, eta)
	}
	chance := math.Exp(-mean)
	for k := 1.0; k <= y; k++ {
		below += chance
		chance *= mean / k
	}
	return min(below, 1), min(below+chance, 1)
}

func (*poissonLaw) atLeast(k, eta float64) float64 {
	p, _ := special.GammaCDF(k, math.Exp(eta))
	return p
}
