package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// StudentT is the family η + scale·t, with t from Student's distribution, for responses with outliers.
// Its hyperparameters are obs.scale and obs.df. Predictions take η as the mean, which it is when df > 1.
type StudentT struct {
	Y []float64
	// Scale is the prior of the scale. The default is that of [Gaussian]'s deviation.
	Scale prior.Prior
	// DF is the prior of the degrees of freedom. The default is Gamma(2, 0.1) (Juárez and Steel, 2010).
	DF prior.Prior
}

// Compile implements Family.
func (f StudentT) Compile() (*Likelihood, error) {
	data, err := readResponses(f.Y, anyNumber)
	if err != nil {
		return nil, err
	}
	if prior.IsOnPrecision(f.Scale) {
		return nil, fault.Input("the prior of Student's scale is on the scale itself, so it cannot be %v on a precision; try exponential(rate)", f.Scale)
	}
	spread := data.spread()
	return model{
		spec: Spec{Name: "student_t"}, responses: data, guess: data.at, unit: spread,
		hypers: []prior.Hyper{
			hyper("scale", prior.Positive, f.Scale, prior.Exponential(1/spread)),
			hyper("df", prior.Positive, f.DF, prior.Gamma(2, 0.1)),
		},
		newLaw: func() law { return &studentLaw{y: data.y} },
	}.compile()
}

// studentLaw is constant - ½(df+1)·log(1+z²), with z = rate·(y-η) and rate = 1/(scale·√df).
type studentLaw struct {
	y                                        []float64
	scale, df, rate, constant, constantSlope float64
}

func (l *studentLaw) set(working []float64) {
	l.scale, l.df = math.Exp(working[0]), math.Exp(working[1])
	l.rate = 1 / (l.scale * math.Sqrt(l.df))
	upper, lower := special.StirlingJet((l.df+1)/2), special.StirlingJet(l.df/2)
	growth, share := l.df/2*math.Log1p(1/l.df), l.df/(l.df+1)
	l.constant = growth - 0.5 + upper.Value - lower.Value - special.LogSqrt2Pi - working[0]
	l.constantSlope = growth + share*(upper.D1-0.5) - lower.D1
}

// logTerms sets dst to log(1+z²).
func (l *studentLaw) logTerms(y, eta, dst []float64) {
	for i, x := range eta {
		z := l.rate * (y[i] - x)
		dst[i] = z * z
	}
	kernel.Log1p(dst, dst)
}

// slopes returns the derivatives in η.
func (l *studentLaw) slopes(residual float64) (d1, d2, d3 float64) {
	z := l.rate * residual
	w := 1 / (1 + z*z)
	size := (l.df + 1) * l.rate * w
	return size * z, size * l.rate * (1 - 2*w), 2 * size * l.rate * (l.rate * z * w) * (1 - 4*w)
}

func (l *studentLaw) eval(first int, eta []float64, out Batch) {
	y, power := l.y[first:][:len(eta)], (l.df+1)/2
	l.logTerms(y, eta, out.LogProb)
	for i, term := range out.LogProb {
		out.LogProb[i] = l.constant - power*term
	}
	for i := range out.D1 {
		d1, d2, d3 := l.slopes(y[i] - eta[i])
		out.put(i, jet{out.LogProb[i], d1, d2, d3})
	}
}

func (l *studentLaw) evalHyper(k, first int, eta []float64, out Batch) {
	y, share := l.y[first:][:len(eta)], l.df/(l.df+1)
	if k == 1 {
		l.logTerms(y, eta, out.LogProb)
	}
	for i, x := range eta {
		r := y[i] - x
		d1, d2, d3 := l.slopes(r)
		stretch := jet{r * d1, r*d2 - d1, r*d3 - 2*d2, 0} // the derivative in -log rate
		if k == 0 {
			out.put(i, plus(jet{Value: -1}, 1, stretch))
		} else {
			out.put(i, plus(jet{l.constantSlope - l.df/2*out.LogProb[i], share * d1, share * d2, 0}, 0.5, stretch))
		}
	}
}

func (*studentLaw) meanForm() (MeanForm, float64) { return MeanIdentity, 1 }

func (l *studentLaw) rand(_ int, eta float64, rng *rand.Rand) float64 {
	return eta + rng.NormFloat64()/l.rate*math.Exp(-(math.Ln2+drawLogGamma(l.df/2, rng))/2)
}

func (l *studentLaw) cdf(row int, eta float64) (below, upTo float64) {
	z := l.rate * (l.y[row] - eta)
	_, tails := special.BetaCDF(0.5, l.df/2, 2*math.Log(math.Abs(z)))
	p := tails / 2
	if z > 0 {
		p = 1 - p
	}
	return p, p
}
