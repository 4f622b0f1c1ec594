package textbook

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/latentgo/latent/internal/kernel"
)

// Credit is a simulated stand-in for the German credit data of Hoffman and Gelman (2014): 1,000 binary
// outcomes and 24 standardised, mildly correlated predictors, half of them binary.
type Credit struct {
	Y       []float64
	Columns [][]float64 // the intercept's first
}

// NewCredit simulates the data. With interactions, the products of all pairs of predictors are further
// columns, 301 in all.
func NewCredit(interactions bool) Credit {
	const rows, predictors = 1000, 24
	rng := rand.New(rand.NewPCG(1, 1))
	common, eta := normals(rng, rows), make([]float64, rows)
	c := Credit{Y: make([]float64, rows), Columns: [][]float64{make([]float64, rows)}}
	floats.AddConst(1, c.Columns[0])
	for j := range predictors {
		column := normals(rng, rows)
		floats.AddScaled(column, 0.6*rng.NormFloat64(), common)
		if j%2 == 1 {
			cut := 1.5 * rng.Float64()
			for i, v := range column {
				column[i] = math.Copysign(1, v-cut)
			}
		}
		c.Columns = append(c.Columns, standardise(column))
		floats.AddScaled(eta, 0.3*rng.NormFloat64(), column)
	}
	for j := 1; interactions && j <= predictors; j++ {
		for k := j + 1; k <= predictors; k++ {
			column := standardise(floats.MulTo(make([]float64, rows), c.Columns[j], c.Columns[k]))
			c.Columns = append(c.Columns, column)
			floats.AddScaled(eta, 0.05*rng.NormFloat64(), column)
		}
	}
	for i := range c.Y {
		if rng.Float64() < 1/(1+math.Exp(-1-eta[i])) {
			c.Y[i] = 1
		}
	}
	return c
}

func normals(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	return values
}

func standardise(column []float64) []float64 {
	mean, sd := stat.MeanStdDev(column, nil)
	floats.AddConst(-mean, column)
	floats.Scale(1/sd, column)
	return column
}

// Logistic is a logistic regression with coefficients N(0, σ²). Either σ is 10, or the model is
// hierarchical: σ² is exponential with rate 0.01, and its logarithm is the last coordinate.
type Logistic struct {
	Credit
	hierarchical           bool
	eta, tail, p, residual []float64
}

// NewLogistic returns the regression on the data.
func NewLogistic(data Credit, hierarchical bool) *Logistic {
	n := len(data.Y)
	return &Logistic{data, hierarchical, make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)}
}

// Dim implements mcmc.Target.
func (l *Logistic) Dim() int {
	if l.hierarchical {
		return len(l.Columns) + 1
	}
	return len(l.Columns)
}

// LogProbGrad implements mcmc.Target.
func (l *Logistic) LogProbGrad(x, grad []float64) float64 {
	beta := x[:len(l.Columns)]
	clear(l.eta)
	for j, column := range l.Columns {
		kernel.Axpy(beta[j], column, l.eta)
	}
	kernel.Logistic(l.tail, l.p, l.residual, l.eta)
	var logProb float64
	for i, eta := range l.eta {
		logProb += (l.Y[i]-0.5)*eta - math.Abs(eta)/2 - l.tail[i]
		l.residual[i] = l.Y[i] - l.p[i]
	}

	variance, squares := 100.0, kernel.Dot(beta, beta)
	if l.hierarchical {
		logVariance, power := x[len(beta)], 1-float64(len(beta))/2
		variance = math.Exp(logVariance)
		logProb += power*logVariance - 0.01*variance
		grad[len(beta)] = power - 0.01*variance + squares/(2*variance)
	}
	for j, column := range l.Columns {
		grad[j] = kernel.Dot(column, l.residual) - beta[j]/variance
	}
	return logProb - squares/(2*variance)
}
