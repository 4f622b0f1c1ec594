package likelihood

import (
	"math"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
)

// Each function here fills out with constant + successes·log p + failures·log(1-p) for one link.

func evalLogit(successes, failures, constant, eta []float64, out Batch) {
	n := len(eta)
	successes, failures, constant = successes[:n], failures[:n], constant[:n]
	tail := out.LogProb[:n]
	if out.D1 == nil {
		kernel.LogisticTail(tail, eta)
	} else {
		var space scratch
		p, q := out.D1[:n], space[:n]
		kernel.Logistic(tail, p, q, eta)
		for i := range out.D2 {
			out.D2[i] = -(successes[i] + failures[i]) * p[i] * q[i]
		}
		for i := range out.D3 {
			out.D3[i] = out.D2[i] * (q[i] - p[i])
		}
		for i := range p {
			p[i] = successes[i]*q[i] - failures[i]*p[i]
		}
	}
	for i, x := range eta {
		tail[i] = constant[i] + logitLogProb(successes[i], failures[i], x, tail[i])
	}
}

func evalProbit(successes, failures, constant, eta []float64, out Batch) {
	for i, x := range eta {
		// The commoner outcome comes first, so that binary rows never take the branch.
		lead := successes[i] - failures[i]
		sign, fewer := math.Copysign(1, lead), (successes[i]+failures[i]-math.Abs(lead))/2
		sum := plus(jet{Value: constant[i]}, fewer+math.Abs(lead), probit(sign, x))
		if fewer > 0 {
			sum = plus(sum, fewer, probit(-sign, x))
		}
		out.put(i, sum)
	}
}

// probit returns the jet of log Φ(sign·η).
func probit(sign, eta float64) jet {
	j := special.LogPhi.Jet(sign * eta)
	return jet{j.Value, sign * j.D1, j.D2, sign * j.D3}
}

func evalCLogLog(successes, failures, constant, eta []float64, out Batch) {
	var logFailure, p, logP scratch
	n := len(eta)
	for i, x := range eta {
		logFailure[i] = special.Clamp(x, 690)
	}
	kernel.Exp(logFailure[:], logFailure[:n])
	for i := range eta {
		logFailure[i] = -logFailure[i]
	}
	kernel.Expm1(p[:], logFailure[:n])
	for i := range eta {
		p[i] = -p[i]
	}
	kernel.Log(logP[:], p[:n])
	for i, x := range eta {
		g := logFailure[i]
		out.LogProb[i] = constant[i] + successes[i]*logP[i] + failures[i]*g
		if x < -690 {
			out.LogProb[i] += successes[i] * (x + 690)
		} else if x > 690 && failures[i] > 0 {
			out.LogProb[i] = math.Inf(-1)
		}
		if out.D1 != nil {
			sum := jet{out.LogProb[i], failures[i] * g, failures[i] * g, failures[i] * g}
			out.put(i, plus(sum, successes[i], complement(jet{g, g, g, g}, p[i])))
		}
	}
}
