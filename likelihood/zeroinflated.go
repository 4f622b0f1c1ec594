package likelihood

import (
	"math/rand/v2"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/prior"
)

// ZeroInflated is a family of counts with extra zeros: a response is 0 with probability obs.zero, and otherwise
// comes from Counts, which may give 0 too. The zero probability is one hyperparameter, shared by all rows.
type ZeroInflated struct {
	Counts Counts
	// Zero is the prior of the probability of an extra zero. The default is uniform.
	Zero prior.Prior
}

// Compile implements Family.
func (f ZeroInflated) Compile() (*Likelihood, error) {
	data, err := readCounts(f.Counts)
	if err != nil {
		return nil, err
	}
	counts := f.Counts.model(data)
	zeros := rowsWhere(len(data.y), func(row int) bool { return data.y[row] == 0 })
	m := twoPartModel("zero_inflated", counts, f.Zero)
	m.logConcave = false
	m.newLaw = func() law { return &inflatedLaw{twoPart{y: data.y, counts: counts.newLaw().(countLaw)}, zeros} }
	return m.compile()
}

// inflatedLaw gives a zero the log probability log zero + softplus(ℓ - logit zero), with ℓ that of the counts.
type inflatedLaw struct {
	twoPart
	zeros []int
}

// odds sets dst to the log odds that each of the zeros came from the counts.
func (l *inflatedLaw) odds(zeros []int, first int, logProb []float64, dst *scratch) []float64 {
	for j, row := range zeros {
		dst[j] = logProb[row-first] + l.logRest - l.logZero
		if dst[j] < -1e3 {
			dst[j] = -1e3
		}
	}
	return dst[:len(zeros)]
}

func (l *inflatedLaw) eval(first int, eta []float64, out Batch) {
	var space, tail, p, q scratch
	evalCounts(l.counts, first, eta, out)
	zeros := within(l.zeros, first, len(eta))
	odds := l.odds(zeros, first, out.LogProb, &space)
	kernel.Logistic(tail[:], p[:], q[:], odds)
	for i := range out.LogProb {
		out.LogProb[i] += l.logRest
	}
	for j, row := range zeros {
		i, logProb := row-first, l.logZero-logitLogProb(0, 1, odds[j], tail[j])
		if out.D1 == nil {
			out.LogProb[i] = logProb
			continue
		}
		out.put(i, compose(jet{logProb, p[j], p[j] * q[j], p[j] * q[j] * (q[j] - p[j])}, out.at(i)))
	}
}

func (l *inflatedLaw) evalHyper(k, first int, eta []float64, out Batch) {
	var space [4]scratch
	var tail, p, q scratch
	counts := out.like(&space)
	evalCounts(l.counts, first, eta, counts)
	if k == l.last {
		fill(out.LogProb, -l.zero)
		clear(out.D1)
		clear(out.D2)
	} else {
		l.counts.(*negBinomialLaw).evalHyper(k, first, eta, out)
	}
	zeros := within(l.zeros, first, len(eta))
	kernel.Logistic(tail[:], p[:], q[:], l.odds(zeros, first, counts.LogProb, &tail))
	for j, row := range zeros {
		i := row - first
		share := compose(jet{p[j], p[j] * q[j], p[j] * q[j] * (q[j] - p[j]), 0}, counts.at(i))
		if k == l.last {
			out.put(i, plus(jet{Value: l.rest}, -1, share))
		} else {
			out.put(i, times(share, out.at(i)))
		}
	}
}

func (l *inflatedLaw) meanForm() (MeanForm, float64) { return MeanExp, l.rest }

func (l *inflatedLaw) rand(row int, eta float64, rng *rand.Rand) float64 {
	if rng.Float64() < l.zero {
		return 0
	}
	return l.counts.rand(row, eta, rng)
}

func (l *inflatedLaw) cdf(row int, eta float64) (below, upTo float64) {
	return countCDF(l, l.y[row], eta)
}

func (l *inflatedLaw) atLeast(k, eta float64) float64 { return l.rest * l.counts.atLeast(k, eta) }
