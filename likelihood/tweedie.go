package likelihood

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

// Tweedie is the compound Poisson-gamma family of amounts that may be exactly 0, with mean μ = exp(η) and variance
// dispersion·μ^power. Its hyperparameters are obs.dispersion and obs.power, which lies between 1 and 2.
type Tweedie struct {
	Y []float64
	// Dispersion is the prior of the dispersion. The default is LogNormal(½ log m, 5), with m the mean response.
	Dispersion prior.Prior
	// Power is the prior of the power. The default is Uniform(1.01, 1.99): nearer to 1 the density breaks into
	// spikes, which can fit any rounded responses.
	Power prior.Prior
}

// Compile implements Family.
func (f Tweedie) Compile() (*Likelihood, error) {
	data, err := readResponses(f.Y, nonNegative)
	if err != nil {
		return nil, err
	}
	logY, mean := data.logs(), cmp.Or(data.average(data.at), 1)
	positives := rowsWhere(len(logY), func(row int) bool { return data.y[row] > 0 })
	least, most := math.Inf(1), math.Inf(-1)
	for _, row := range positives {
		least, most = min(least, logY[row]), max(most, logY[row])
	}
	return model{
		spec: Spec{Name: "tweedie"}, responses: data, logConcave: true,
		hypers: []prior.Hyper{
			hyper("dispersion", prior.Positive, f.Dispersion, prior.LogNormal(math.Log(mean)/2, 5)),
			hyper("power", prior.Exponent, f.Power, prior.Uniform(1.01, 1.99)),
		},
		guess: func(row int) float64 { return math.Log(data.y[row] + mean/4) },
		newLaw: func() law {
			return &tweedieLaw{y: data.y, logY: logY, positives: positives, leastLogY: least, mostLogY: most}
		},
	}.compile()
}

// tweedieLaw is a sum of a Poisson number of gamma amounts. With r = power-1 and s = 2-power, their expected
// number is count = e^(sη)/(s·dispersion), each has the shape s/r, and y in units of their scale is
// size = y·e^(-rη)/(r·dispersion). The log density is a row's constant - count - size.
type tweedieLaw struct {
	y, logY             []float64
	positives           []int
	leastLogY, mostLogY float64 // among the positives
	r, s                float64
	logCount, logSize   float64 // at η = 0 and y = 1
	series              tweedieSeries
	constants           [3][]float64 // for each row, and their derivatives in the two hyperparameters
	ceiling             []float64    // each row's largest log density, which rounding must not exceed when the dispersion is tiny
}

func (l *tweedieLaw) set(working []float64) {
	logit := special.Clamp(working[1], 20)
	l.r, l.s = special.Logistic(logit), special.Logistic(-logit)
	l.logCount, l.logSize = -working[0]-math.Log(l.s), -working[0]-math.Log(l.r)
}

func (l *tweedieLaw) cache() {
	if l.ceiling == nil {
		l.ceiling = make([]float64, len(l.y))
		for k := range l.constants {
			l.constants[k] = make([]float64, len(l.y))
		}
	}
	l.series.reset(l.s/l.r, l.s*l.leastLogY+l.logCount, l.s*l.mostLogY+l.logCount, len(l.positives))
	peaks := l.constants[0] // count + size at η = log y, where their sum is least
	for row, logY := range l.logY {
		peaks[row] = l.s*logY + l.logCount
	}
	kernel.Exp(peaks, peaks)
	for _, row := range l.positives {
		logY, peak := l.logY[row], peaks[row]/l.r
		sum, byPeak, byShape := l.series.at(l.s*logY + l.logCount)
		l.ceiling[row], l.constants[0][row] = sum-logY, sum-logY+peak
		l.constants[1][row] = -byPeak - peak
		l.constants[2][row] = (byPeak+peak)*l.r*(1-l.s*logY) - byShape - peak*l.s
	}
}

func (l *tweedieLaw) parts(first int, eta []float64, count, size *scratch) {
	logY := l.logY[first:][:len(eta)]
	for i, x := range eta {
		count[i], size[i] = l.logCount+l.s*x, l.logSize+logY[i]-l.r*x
	}
	kernel.Exp(count[:], count[:len(eta)])
	kernel.Exp(size[:], size[:len(eta)])
}

func (l *tweedieLaw) eval(first int, eta []float64, out Batch) {
	var count, size scratch
	l.parts(first, eta, &count, &size)
	l.fill(l.constants[0][first:], -1, &count, &size, out)
	for i, ceiling := range l.ceiling[first:][:len(eta)] {
		if out.LogProb[i] > ceiling {
			out.LogProb[i] = ceiling
		}
	}
}

// fill sets out to constant + sign·(count + size).
func (l *tweedieLaw) fill(constant []float64, sign float64, count, size *scratch, out Batch) {
	byCount, bySize := sign, sign
	for i := range out.LogProb {
		out.LogProb[i] = constant[i] + sign*(count[i]+size[i])
	}
	for _, slopes := range [...][]float64{out.D1, out.D2, out.D3} {
		byCount, bySize = byCount*l.s, -bySize*l.r
		for i := range slopes {
			slopes[i] = byCount*count[i] + bySize*size[i]
		}
	}
}

func (l *tweedieLaw) evalHyper(k, first int, eta []float64, out Batch) {
	var count, size scratch
	l.parts(first, eta, &count, &size)
	if k == 0 {
		l.fill(l.constants[1][first:], 1, &count, &size, out)
		return
	}
	r, s := l.r, l.s
	for i, x := range eta {
		j := plus(jet{Value: l.constants[2][first+i]}, r*count[i], jet{s*x - 1, s * s * x, s * s * (s*x + 1), 0})
		out.put(i, plus(j, s*size[i], jet{r*x + 1, -r * r * x, r * r * (r*x - 1), 0}))
	}
}

func (*tweedieLaw) meanForm() (MeanForm, float64) { return MeanExp, 1 }

func (l *tweedieLaw) rand(_ int, eta float64, rng *rand.Rand) float64 {
	count := drawPoisson(math.Exp(min(l.logCount+l.s*eta, 600)), rng)
	if count == 0 {
		return 0
	}
	return math.Exp(drawLogGamma(count*l.s/l.r, rng) + l.r*eta - l.logSize)
}

func (l *tweedieLaw) cdf(row int, eta float64) (below, upTo float64) {
	count, size := math.Exp(special.Clamp(l.logCount+l.s*eta, 600)), math.Exp(l.logSize+l.logY[row]-l.r*eta)
	p, shape := math.Exp(-count), l.s/l.r
	switch {
	case l.y[row] == 0:
		return 0, p
	case count > 1e8:
		p = special.NormalCDF((size/count - shape) / math.Sqrt(shape*(1+shape)/count))
		return p, p
	}
	lo, hi, stride := tweedieRange(count, 1, count*min(1, 1/shape)/2)
	for j := lo; j <= hi; j += stride {
		lower, _ := special.GammaCDF(j*shape, size)
		p += stride * lower * math.Exp(special.PoissonPeak(j)+j*math.Log(count/j)+j-count)
	}
	return min(p, 1), min(p, 1)
}
