package main

import "math"

// funnel is Neal's: v ~ N(0, 3²), and nine values x ~ N(0, eᵛ). Its position is the first x, then v, then
// the other x, which is the order of the schools' mean, log scale and effects.
type funnel struct {
	centred bool // if not, the position holds x·exp(-v/2) in place of x
}

func (funnel) Dim() int { return 10 }

func (f funnel) LogProbGrad(position, grad []float64) float64 {
	v := position[1]
	logProb, logVariance := -v*v/18, 0.0
	grad[1] = -v / 9
	if f.centred {
		logVariance = v
	}
	precision := math.Exp(-logVariance)
	for i, x := range position {
		if i == 1 {
			continue
		}
		logProb -= (precision*x*x + logVariance) / 2
		grad[i] = -precision * x
		if f.centred {
			grad[1] += (precision*x*x - 1) / 2
		}
	}
	return logProb
}
