package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// BetaBinomial is the family of successes in Trials whose chance varies from row to row as a beta variable, with
// mean p = 1/(1+exp(-η)) and shapes p·phi and (1-p)·phi. Its hyperparameter is obs.phi. Two trials of a row
// have the correlation 1/(1+phi).
type BetaBinomial struct {
	Y, Trials []float64
	// Phi is the prior of the precision. The default, PCPrecision(3, 0.05), shrinks towards the binomial.
	Phi prior.Prior
}

// Compile implements Family.
func (f BetaBinomial) Compile() (*Likelihood, error) {
	data, err := readTrials(f.Y, f.Trials)
	if err != nil {
		return nil, err
	}
	total, logFactorials := make([]float64, len(data.y)), make([]float64, len(data.y))
	for row, y := range data.y {
		total[row] = y + data.failures[row]
		logFactorials[row] = special.LogGamma(y+1) + special.LogGamma(data.failures[row]+1)
	}
	levels := newLevels(total)
	return model{
		spec: Spec{Name: "betabinomial"}, responses: data.responses,
		hypers: []prior.Hyper{hyper("phi", prior.Positive, f.Phi, dispersionPrior())},
		guess:  func(row int) float64 { return special.Logit(data.share(row)) },
		newLaw: func() law {
			return &betaBinomialLaw{trials: data, logFactorials: logFactorials, multisets: multisets{levels: levels}}
		},
	}.compile()
}

// betaBinomialLaw is M(a, y)·M(b, n-y)/M(a+b, n), where M(a, k) = Γ(a+k)/(Γ(a) k!) and a and b are the shapes.
type betaBinomialLaw struct {
	trials
	logFactorials []float64
	logPhi, phi   float64
	multisets     // of the trials
}

func (l *betaBinomialLaw) set(working []float64) {
	l.logPhi = min(working[0], largestLogSize)
	l.phi = math.Exp(l.logPhi)
}

func (l *betaBinomialLaw) cache() { l.multisets.update(l.phi) }

// risings holds what the rising factorials of a block of rows need.
type risings struct {
	chances
	growthA, growthB scratch
}

func (l *betaBinomialLaw) prepare(r *risings, first int, eta []float64) {
	r.set(eta)
	for i := range eta {
		r.growthA[i], r.growthB[i] = l.y[first+i]/(l.phi*r.p[i]), l.failures[first+i]/(l.phi*r.q[i])
	}
	kernel.Log1p(r.growthA[:], r.growthA[:len(eta)])
	kernel.Log1p(r.growthB[:], r.growthB[:len(eta)])
}

func (l *betaBinomialLaw) terms(r *risings, row, i int, slopes bool) (successes, failures jet) {
	return logRising(l.phi*r.p[i], l.y[row], l.logPhi+r.logP[i], r.growthA[i], slopes),
		logRising(l.phi*r.q[i], l.failures[row], l.logPhi+r.logQ[i], r.growthB[i], slopes)
}

// largeBetaBinomial writes each M as a negative binomial probability. The powers of their common chance cancel.
func largeBetaBinomial(successes, failures, a, b float64) float64 {
	n := successes + failures
	logit := math.Log(n / (a + b))
	return largeNegBinomial(successes, a, logit) + largeNegBinomial(failures, b, logit) - largeNegBinomial(n, a+b, logit)
}

func (l *betaBinomialLaw) eval(first int, eta []float64, out Batch) {
	var r risings
	l.prepare(&r, first, eta)
	for i, x := range eta {
		row := first + i
		f, g := l.terms(&r, row, i, out.D1 != nil || math.Abs(x) > linearBeyond)
		j := r.combine(i, f, g)
		j.Value -= l.logFactorials[row] + l.logCount[l.level[row]]
		if l.y[row]+l.failures[row] > largeCount {
			j.Value = largeBetaBinomial(l.y[row], l.failures[row], l.phi*r.p[i], l.phi*r.q[i])
		}
		out.put(i, extend(j, x))
	}
}

func (l *betaBinomialLaw) evalHyper(_, first int, eta []float64, out Batch) {
	var r risings
	l.prepare(&r, first, eta)
	for i := range eta {
		f, g := l.terms(&r, first+i, i, true)
		out.put(i, r.combine(i, slopeOf(f), slopeOf(g)))
		out.LogProb[i] -= l.slope[l.level[first+i]]
	}
}

func (*betaBinomialLaw) meanForm() (MeanForm, float64) { return MeanOther, 0 }
func (*betaBinomialLaw) toMean(eta []float64)          { Logit.toChance(eta) }

func (l *betaBinomialLaw) rand(row int, eta float64, rng *rand.Rand) float64 {
	return drawBinomial(l.total[row], drawBeta(l.phi, eta, rng), rng)
}

func (l *betaBinomialLaw) cdf(row int, eta float64) (below, upTo float64) {
	a, b := shapes(l.phi, eta)
	y, failures := l.y[row], l.failures[row]
	at := math.Exp(largeBetaBinomial(y, failures, a, b))
	if y <= failures {
		below = fewerSuccesses(y, failures, a, b)
		return below, min(1, below+at)
	}
	upTo = 1 - fewerSuccesses(failures, y, b, a)
	return max(0, upTo-at), upTo
}

// fewerSuccesses returns P(Y < y) for a beta-binomial.
func fewerSuccesses(y, failures, a, b float64) float64 {
	sum := 0.0
	if y <= 1000 {
		logProb := largeBetaBinomial(0, y+failures, a, b)
		for k, rest := 0.0, y+failures; k < y; k, rest = k+1, rest-1 {
			sum += math.Exp(logProb)
			logProb += math.Log(rest / (k + 1) * (a + k) / (b + (rest - 1)))
		}
		return min(1, sum)
	}
	// The chance must be below the y-th smallest of the trials' uniform numbers, which is Beta(y, failures+1).
	// Integrate over the logit of the narrower of the two, which is nearly normal.
	c, d, flipped := y, failures+1, false
	if 1/a+1/b < 1/c+1/d {
		a, b, c, d, flipped = c, d, a, b, true
	}
	total, centre, sd := 0.0, math.Log(c/d), math.Sqrt(1/c+1/d)
	for z := -8.0; z <= 8; z += 0.5 {
		weight := math.Exp(largeBinomial(c, d, centre+z*sd))
		lower, _ := special.BetaCDF(a, b, centre+z*sd)
		sum, total = sum+weight*lower, total+weight
	}
	if flipped {
		return 1 - sum/total
	}
	return sum / total
}
