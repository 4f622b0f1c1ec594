package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// NegativeBinomial is the family of counts with mean μ = exp(η) and variance μ + μ²/size.
// Its hyperparameter is obs.size.
type NegativeBinomial struct {
	Y []float64
	// Size is the prior of the size. The default, PCPrecision(3, 0.05), makes 1/√size exponential with a mean
	// near 1, so it shrinks towards the Poisson.
	Size prior.Prior
}

// Compile implements Family.
func (f NegativeBinomial) Compile() (*Likelihood, error) { return compileCounts(f) }

func (f NegativeBinomial) counts() []float64 { return f.Y }

func (f NegativeBinomial) model(data responses) model {
	levels := newLevels(data.y)
	large := rowsWhere(len(data.y), func(row int) bool { return data.y[row] > largeCount })
	return model{
		spec: Spec{Name: "negbinomial"}, responses: data, guess: data.logCount, logConcave: true,
		hypers: []prior.Hyper{hyper("size", prior.Positive, f.Size, dispersionPrior())},
		newLaw: func() law { return &negBinomialLaw{y: data.y, large: large, multisets: multisets{levels: levels}} },
	}
}

// dispersionPrior is the default for a parameter that is like 1/cv², with cv a coefficient of variation.
func dispersionPrior() prior.Prior { return prior.PCPrecision(3, 0.05) }

// largestLogSize is where a negative binomial is a Poisson to within rounding.
const largestLogSize = 40

// negBinomialLaw is a binomial's, with y successes and size failures at the logit η - log size.
type negBinomialLaw struct {
	y             []float64
	large         []int
	logSize, size float64
	multisets
}

func (l *negBinomialLaw) set(working []float64) {
	l.logSize = min(working[0], largestLogSize)
	l.size = math.Exp(l.logSize)
}

func (l *negBinomialLaw) cache() { l.multisets.update(l.size) }

func (l *negBinomialLaw) logits(eta, dst []float64) []float64 {
	dst = dst[:len(eta)]
	for i, x := range eta {
		dst[i] = x - l.logSize
	}
	return dst
}

func (l *negBinomialLaw) eval(first int, eta []float64, out Batch) {
	n, size, logSize := len(eta), l.size, l.logSize
	y, level, tail := l.y[first:][:n], l.level[first:][:n], l.logits(eta, out.LogProb)
	if out.D1 == nil {
		kernel.LogisticTail(tail, tail)
	} else {
		var space scratch
		p, q := out.D1[:n], space[:n]
		kernel.Logistic(tail, p, q, tail)
		for i := range out.D2 {
			out.D2[i] = -(y[i] + size) * p[i] * q[i]
		}
		for i := range out.D3 {
			out.D3[i] = out.D2[i] * (q[i] - p[i])
		}
		for i := range p {
			p[i] = y[i]*q[i] - size*p[i]
		}
	}
	constant := l.logCount
	for i, x := range eta {
		tail[i] = constant[level[i]] + logitLogProb(y[i], size, x-logSize, tail[i])
	}
	if size > largeCount {
		for _, row := range within(l.large, first, n) {
			out.LogProb[row-first] = largeNegBinomial(l.y[row], size, eta[row-first]-logSize)
		}
	}
}

// largeNegBinomial is the log probability of y, for when both it and the size are large.
func largeNegBinomial(y, size, logit float64) float64 {
	return largeBinomial(y, size, logit) - math.Log1p(y/size)
}

func (l *negBinomialLaw) evalHyper(_, first int, eta []float64, out Batch) {
	var p, q scratch
	y, level, size, tail := l.y[first:], l.level[first:], l.size, l.logits(eta, out.LogProb)
	kernel.Logistic(tail, p[:], q[:], tail)
	for i, x := range eta {
		tail[i] = l.slope[level[i]] + logitLogProb(0, size, x-l.logSize, tail[i]) - y[i]*q[i] + size*p[i]
	}
	for i := range out.D1 {
		out.D1[i] = p[i] * (y[i]*q[i] - size*p[i])
	}
	for i := range out.D2 {
		out.D2[i] = p[i] * q[i] * (y[i]*(q[i]-p[i]) - 2*size*p[i])
	}
}

func (*negBinomialLaw) meanForm() (MeanForm, float64) { return MeanExp, 1 }

func (l *negBinomialLaw) rand(_ int, eta float64, rng *rand.Rand) float64 {
	return drawPoisson(math.Exp(eta-l.logSize+drawLogGamma(l.size, rng)), rng)
}

func (l *negBinomialLaw) cdf(row int, eta float64) (below, upTo float64) {
	return countCDF(l, l.y[row], eta)
}

func (l *negBinomialLaw) atLeast(k, eta float64) float64 {
	p, _ := special.BetaCDF(k, l.size, eta-l.logSize)
	return p
}
