package likelihood

import (
	"math/rand/v2"
	"slices"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/prior"
)

// Hurdle is a family of counts that are 0 with probability obs.zero, and otherwise come from Counts on condition
// that they are positive. The zero probability is one hyperparameter, shared by all rows. To let it vary,
// [Stack] a [Bernoulli] with a Hurdle of the positive counts whose Zero is fixed.
type Hurdle struct {
	Counts Counts
	// Zero is the prior of the probability of a zero. The default is uniform.
	Zero prior.Prior
}

// Compile implements Family.
func (f Hurdle) Compile() (*Likelihood, error) {
	data, err := readCounts(f.Counts)
	if err != nil {
		return nil, err
	}
	counts, nothing := f.Counts.model(data), f.Counts.model(responses{y: make([]float64, block)})
	m := twoPartModel("hurdle", counts, f.Zero)
	m.logConcave = len(counts.hypers) == 0 // a truncated Poisson is still an exponential family in η
	m.newLaw = func() law {
		return &hurdleLaw{twoPart{y: data.y, counts: counts.newLaw().(countLaw)}, nothing.newLaw().(countLaw)}
	}
	return m.compile()
}

// hurdleLaw gives a positive count the log probability log(1-zero) + ℓ - log(1 - exp ℓ₀), where ℓ₀ is that of a zero.
type hurdleLaw struct {
	twoPart
	nothing countLaw // the law of a block of zeros, which gives ℓ₀
}

func (l *hurdleLaw) set(working []float64) {
	l.twoPart.set(working)
	l.nothing.set(working[:l.last])
	if nothing, ok := l.nothing.(cachingLaw); ok {
		nothing.cache()
	}
}

// truncation evaluates ℓ₀ into zero and sets positive to 1 - exp ℓ₀. It returns η, raised to where that does not underflow.
func (l *hurdleLaw) truncation(eta []float64, zero Batch, raised, positive *scratch) []float64 {
	n := len(eta)
	for i, x := range eta {
		raised[i] = x
		if x < -linearBeyond {
			raised[i] = -linearBeyond
		}
	}
	evalCounts(l.nothing, 0, raised[:n], zero)
	kernel.Expm1(positive[:], zero.LogProb)
	for i := range eta {
		positive[i] = -positive[i]
	}
	return raised[:n]
}

// complement returns the derivatives of log(1 - exp g), given 1 - exp g. They are grouped so as not to overflow.
func complement(g jet, rest float64) jet {
	odds := (1 - rest) / rest
	if odds == 0 {
		return jet{}
	}
	u1, u2, u3 := odds*g.D1, odds*g.D2, odds*g.D3
	return jet{0, -u1, -u1*(u1+g.D1) - u2, -u1*(u1+g.D1)*(2*u1+g.D1) - 3*u2*(u1+g.D1) - u3}
}

func (l *hurdleLaw) eval(first int, eta []float64, out Batch) {
	var space [4]scratch
	var raised, positive scratch
	zero := out.like(&space)
	evalCounts(l.counts, first, l.truncation(eta, zero, &raised, &positive), out)
	kernel.Log(zero.LogProb, positive[:len(eta)])
	for i, y := range l.y[first : first+len(eta)] {
		if y == 0 {
			out.put(i, jet{Value: l.logZero})
			continue
		}
		if out.D1 != nil {
			out.put(i, plus(out.at(i), -1, complement(zero.at(i), positive[i])))
		}
		out.LogProb[i] += l.logRest - zero.LogProb[i] + (y-1)*(eta[i]-raised[i])
	}
}

func (l *hurdleLaw) evalHyper(k, first int, eta []float64, out Batch) {
	y := l.y[first : first+len(eta)]
	if k == l.last {
		for i := range y {
			if out.put(i, jet{Value: -l.zero}); y[i] == 0 {
				out.LogProb[i] = l.rest
			}
		}
		return
	}
	var space, moreSpace [4]scratch
	var raised, positive scratch
	zero, change := out.like(&space), out.like(&moreSpace)
	eta = l.truncation(eta, zero, &raised, &positive)
	l.counts.(*negBinomialLaw).evalHyper(k, first, eta, out)
	l.nothing.(*negBinomialLaw).evalHyper(k, 0, eta, change)
	for i := range y {
		if y[i] == 0 {
			out.put(i, jet{})
			continue
		}
		// The odds of a zero, times the change of ℓ₀. The log odds are ℓ₀ - log(1 - exp ℓ₀).
		logOdds := plus(zero.at(i), -1, complement(zero.at(i), positive[i]))
		out.put(i, plus(out.at(i), (1-positive[i])/positive[i], times(compose(jet{1, 1, 1, 0}, logOdds), change.at(i))))
	}
}

func (*hurdleLaw) meanForm() (MeanForm, float64) { return MeanOther, 0 }

func (l *hurdleLaw) toMean(eta []float64) {
	var logZero, raised, positive scratch
	for part := range slices.Chunk(eta, block) {
		kernel.Exp(part, l.truncation(part, Batch{LogProb: logZero[:len(part)]}, &raised, &positive))
		for i := range part {
			part[i] *= l.rest / positive[i]
		}
	}
}

func (l *hurdleLaw) rand(row int, eta float64, rng *rand.Rand) float64 {
	if rng.Float64() < l.zero {
		return 0
	}
	for range 8 {
		if y := l.counts.rand(row, eta, rng); y > 0 {
			return y
		}
	}
	// Positive counts are rare, so invert the distribution function: P(Y ≥ lo) ≥ level > P(Y ≥ hi).
	eta = max(eta, -linearBeyond)
	level := (1 - rng.Float64()) * l.counts.atLeast(1, eta)
	lo, hi := 1.0, 2.0
	for hi < 1<<52 && l.counts.atLeast(hi, eta) >= level {
		lo, hi = hi, 2*hi
	}
	for hi-lo > 1 {
		if mid := (lo + hi) / 2; l.counts.atLeast(mid, eta) >= level {
			lo = mid
		} else {
			hi = mid
		}
	}
	return lo
}

func (l *hurdleLaw) cdf(row int, eta float64) (below, upTo float64) {
	return countCDF(l, l.y[row], max(eta, -linearBeyond))
}

func (l *hurdleLaw) atLeast(k, eta float64) float64 {
	return l.rest * min(1, l.counts.atLeast(k, eta)/l.counts.atLeast(1, eta))
}
