package prior

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/latentgo/latent/internal/special"
)

// HalfT is the distribution of s·|t| for Student's t with df degrees of freedom. HalfT(1, s) is the half-Cauchy.
func HalfT(df, s float64) Prior {
	name := spell("half_t", df, s)
	if !positive(df) || !positive(s) {
		return invalid{name, "the degrees of freedom and the scale must be positive"}
	}
	logNorm := math.Log(s/2) + math.Log(df*math.Pi)/2 + special.LogGamma(df/2) - special.LogGamma((df+1)/2)
	return halfT{spelling: name, df: df, scale: s, logNorm: logNorm}
}

type halfT struct {
	spelling
	halfLine
	df, scale, logNorm float64
}

func (d halfT) LogProb(x float64) float64 {
	if x < 0 {
		return math.Inf(-1)
	}
	z := x / d.scale
	return -(d.df+1)/2*math.Log1p(z*z/d.df) - d.logNorm
}

func (d halfT) Score(x float64) float64 {
	z := x / d.scale
	return -(d.df + 1) * z / (d.df + z*z) / d.scale
}

// Quantile uses that t²/(df+t²) is Beta(½, df/2), from whichever end is nearer.
func (d halfT) Quantile(p float64) float64 {
	if !special.IsProbability(p) {
		return math.NaN()
	}
	if p < 0.5 {
		share := mathext.InvRegIncBeta(0.5, d.df/2, p)
		return d.scale * math.Sqrt(d.df*share/(1-share))
	}
	rest := mathext.InvRegIncBeta(d.df/2, 0.5, 1-p)
	return d.scale * math.Sqrt(d.df*(1-rest)/rest)
}

func (d halfT) moments() (lo, hi float64) { return -1, d.df }
