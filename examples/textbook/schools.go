// Package textbook holds densities from the literature on samplers, for the examples and the benchmarks. It is
// importable so that a copy of an example builds in any module, and is no part of the library's stable API.
//
// Each is an mcmc.Target. Those made by a function keep scratch space, and so serve one chain.
package textbook

import "math"

// Schools is the hierarchical model yⱼ ~ N(θⱼ, σⱼ²), θⱼ ~ N(μ, τ²), μ ~ N(0, 5²), τ ~ half-normal(5).
// Its position is μ, log τ and then the θⱼ if it is Centred, and the (θⱼ - μ)/τ if not.
type Schools struct {
	Y, Sigma []float64
	Centred  bool
}

// Dim implements mcmc.Target.
func (s Schools) Dim() int { return 2 + len(s.Y) }

// LogProbGrad implements mcmc.Target.
func (s Schools) LogProbGrad(x, grad []float64) float64 {
	mu, tau := x[0], math.Exp(x[1])
	logProb := x[1] - (mu*mu+tau*tau)/50
	grad[0], grad[1] = -mu/25, 1-tau*tau/25
	for j, y := range s.Y {
		z, theta := x[2+j], mu+tau*x[2+j]
		if s.Centred {
			z, theta = (x[2+j]-mu)/tau, x[2+j]
		}
		pull := (y - theta) / (s.Sigma[j] * s.Sigma[j])
		logProb -= (z*z + pull*(y-theta)) / 2
		if s.Centred {
			logProb -= x[1]
			grad[0] += z / tau
			grad[1] += z*z - 1
			grad[2+j] = pull - z/tau
		} else {
			grad[0] += pull
			grad[1] += pull * tau * z
			grad[2+j] = pull*tau - z
		}
	}
	return logProb
}
