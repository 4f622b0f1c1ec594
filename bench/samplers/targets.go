package main

import (
	"math"

	"github.com/latentgo/latent/bench/internal/programs"
	"github.com/latentgo/latent/bench/internal/stan"
	"github.com/latentgo/latent/examples/textbook"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/testdata"
	"github.com/latentgo/latent/mcmc"
)

// problem is one density, written for both samplers in the same coordinates and order.
type problem struct {
	name   string
	data   stan.Data
	target func() mcmc.Target
}

func problems() ([]problem, error) {
	schools, counts, epil := testdata.Load("eight-schools"), testdata.Load("ar1-counts"), testdata.Load("epil")
	effects, sigma, series := schools.Numbers("y"), schools.Numbers("sigma"), counts.Numbers("y")
	seizures, design := epil.Numbers("y"), programs.Epil(epil)
	list := []problem{
		{name: schools.Name, target: func() mcmc.Target { return textbook.Schools{Y: effects, Sigma: sigma} }},
		{name: counts.Name, target: func() mcmc.Target { return ar1Counts(series) }},
		{name: epil.Name, target: func() mcmc.Target { return poissonMixed(seizures, design) }},
	}
	for i, c := range []*testdata.Case{schools, counts, epil} {
		var err error
		if list[i].data, err = programs.Data(c); err != nil {
			return nil, err
		}
	}

	const rho = 0.9
	credit, scales := textbook.NewCredit(false), make([]float64, 100)
	for i := range scales {
		scales[i] = math.Pow(10, float64(i%5-2)/2)
	}
	return append(list,
		problem{"logistic", stan.Data{"n": len(credit.Y), "k": len(credit.Columns), "y": credit.Y, "x": programs.Rows(credit.Columns)},
			func() mcmc.Target { return textbook.NewLogistic(credit, false) }},
		problem{"gaussian", stan.Data{"n": len(scales), "scales": scales, "rho": rho},
			func() mcmc.Target { return gaussian(scales, rho) }},
	), nil
}

// gaussian is a stationary autoregression with each coordinate on a scale of its own.
func gaussian(scales []float64, rho float64) mcmc.Target {
	return mcmc.Func{N: len(scales), F: func(x, grad []float64) (logProb float64) {
		precision, previous := 1/(1-rho*rho), x[0]/scales[0]
		logProb, slope := -previous*previous/2, -previous
		for i := 1; i < len(x); i++ {
			u := x[i] / scales[i]
			innovation := u - rho*previous
			logProb -= precision * innovation * innovation / 2
			grad[i-1] = (slope + rho*precision*innovation) / scales[i-1]
			previous, slope = u, -precision*innovation
		}
		grad[len(x)-1] = slope / scales[len(x)-1]
		return logProb
	}}
}

// scalePrior returns the sd at its logarithm u, and the log density of u with its derivative when the
// sd is exponential with P(sd > 1) = 0.01.
func scalePrior(u float64) (sd, logProb, slope float64) {
	const rate = 2 * math.Ln10
	sd = math.Exp(u)
	return sd, u - rate*sd, 1 - rate*sd
}

// poisson returns the log-likelihood at the predictor eta, and puts its derivatives in residual.
func poisson(residual, y, eta []float64) float64 {
	kernel.Exp(residual, eta)
	logProb := kernel.Dot(y, eta)
	for i, mean := range residual {
		logProb -= mean
		residual[i] = y[i] - mean
	}
	return logProb
}

// ar1Counts follows ar1-counts.stan.
func ar1Counts(y []float64) mcmc.Target {
	n := len(y)
	f, eta, residual := make([]float64, n), make([]float64, n), make([]float64, n)
	rate := -math.Log(0.1) / math.Sqrt(-math.Log(1-0.7*0.7))
	return mcmc.Func{N: 3 + 2*n, F: func(x, grad []float64) float64 {
		z, w := x[3:3+n], x[3+n:]
		sdF, priorF, slopeF := scalePrior(x[0])
		sdU, priorU, slopeU := scalePrior(x[2])
		rho := 1 / (1 + math.Exp(-x[1]))
		rest := 1 - rho*rho
		distance := math.Sqrt(-math.Log1p(-rho * rho))
		logProb := priorF + priorU - rate*distance + math.Log(rho*rho/(distance*(1+rho))) - kernel.Dot(x[3:], x[3:])/2
		slopeRho := -(rate+1/distance)*rho/(rest*distance) + 2/rho - 1/(1+rho)

		f[0] = sdF * z[0] / math.Sqrt(rest)
		for t := 1; t < n; t++ {
			f[t] = rho*f[t-1] + sdF*z[t]
		}
		for t := range eta {
			eta[t] = f[t] + sdU*w[t]
		}
		logProb += poisson(residual, y, eta)

		var adjoint float64 // the derivative in f[t], through all later times too
		for t := n - 1; t >= 0; t-- {
			slopeRho += adjoint * f[t]
			adjoint = residual[t] + rho*adjoint
			grad[3+t], grad[3+n+t] = sdF*adjoint-z[t], sdU*residual[t]-w[t]
		}
		grad[3] = sdF*adjoint/math.Sqrt(rest) - z[0]
		grad[0] = slopeF + kernel.Dot(residual, f)
		grad[1] = (slopeRho + adjoint*f[0]*rho/rest) * rho * (1 - rho)
		grad[2] = slopeU + sdU*kernel.Dot(residual, w)
		return logProb
	}}
}

// poissonMixed follows epil.stan.
func poissonMixed(y []float64, design programs.Design) mcmc.Target {
	k, groups := len(design.Columns), design.Groups
	eta, residual := make([]float64, len(y)), make([]float64, len(y))
	return mcmc.Func{N: k + 2 + groups + len(y), F: func(x, grad []float64) float64 {
		beta, z, w := x[:k], x[k+2:k+2+groups], x[k+2+groups:]
		gradZ, gradW := grad[k+2:k+2+groups], grad[k+2+groups:]
		sdGroup, priorGroup, slopeGroup := scalePrior(x[k])
		sdRow, priorRow, slopeRow := scalePrior(x[k+1])
		for i, group := range design.Group {
			eta[i] = sdGroup*z[group-1] + sdRow*w[i]
		}
		for j, column := range design.Columns {
			kernel.Axpy(beta[j], column, eta)
		}
		logProb := poisson(residual, y, eta) + priorGroup + priorRow - kernel.Dot(beta, beta)/200 - kernel.Dot(x[k+2:], x[k+2:])/2

		for j, column := range design.Columns {
			grad[j] = kernel.Dot(column, residual) - beta[j]/100
		}
		for i, group := range design.Group {
			gradZ[group-1] += sdGroup * residual[i]
			gradW[i] = sdRow*residual[i] - w[i]
		}
		grad[k], grad[k+1] = slopeGroup+kernel.Dot(gradZ, z), slopeRow+sdRow*kernel.Dot(residual, w)
		kernel.Axpy(-1, z, gradZ)
		return logProb
	}}
}
