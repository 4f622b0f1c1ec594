package prior

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/latentgo/latent/internal/special"
)

// Beta is the beta distribution on (0, 1), with mean a/(a+b).
func Beta(a, b float64) Prior {
	name := spell("beta", a, b)
	if !positive(a) || !positive(b) {
		return invalid{name, "both shapes must be positive"}
	}
	return beta{name, a, b, 0, mathext.Lbeta(a, b)}
}

// LKJ is the distribution of a correlation matrix whose density is proportional to its determinant to the
// power eta-1 (Lewandowski, Kurowicka and Joe, 2009). As a Prior it is that of the one correlation in a 2×2 matrix.
func LKJ(eta float64) Prior {
	name := spell("lkj", eta)
	if !positive(eta) {
		return invalid{name, "eta must be positive"}
	}
	return beta{name, eta, eta, -1, mathext.Lbeta(eta, eta)}
}

// AsLKJ returns the parameter of a prior that [LKJ] made.
func AsLKJ(p Prior) (eta float64, ok bool) {
	if d, ok := p.(beta); ok && d.name == "lkj" {
		return d.a, true
	}
	return 0, false
}

// beta is the beta distribution stretched over (lo, 1).
type beta struct {
	spelling
	a, b, lo, logNorm float64
}

func (d beta) LogitLogProb(z float64) (logProb, score float64) {
	logProb = -d.a*special.Softplus(-z) - d.b*special.Softplus(z) - d.logNorm
	return logProb, d.a - (d.a+d.b)*special.Logistic(z)
}

func (d beta) Quantile(p float64) float64 {
	if !special.IsProbability(p) {
		return math.NaN()
	}
	return d.lo + (1-d.lo)*mathext.InvRegIncBeta(d.a, d.b, p)
}

func (d beta) Support() (lo, hi float64) { return d.lo, 1 }

func (d beta) moments() (lo, hi float64) {
	if d.lo < 0 {
		return -1, math.Inf(1)
	}
	return -d.a, math.Inf(1)
}

func (d beta) LogProb(x float64) float64 {
	logProb, _ := boundedLogProb(d, x)
	return logProb
}

func (d beta) Score(x float64) float64 {
	_, score := boundedLogProb(d, x)
	return score
}
