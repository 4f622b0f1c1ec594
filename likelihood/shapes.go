package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
)

// The beta and the beta-binomial family both work on the shapes p·phi and q·phi, with p = 1-q the logistic function of η.

// chances holds p and q for a block of rows, at Clamp(η, linearBeyond).
type chances struct{ p, q, logP, logQ scratch }

func (c *chances) set(eta []float64) {
	for i, x := range eta {
		c.logP[i] = special.Clamp(x, linearBeyond)
	}
	kernel.Logistic(c.logQ[:], c.p[:], c.q[:], c.logP[:len(eta)])
	for i, x := range c.logP[:len(eta)] {
		positive, tail := (x+math.Abs(x))/2, c.logQ[i]
		c.logP[i], c.logQ[i] = x-positive-tail, -positive-tail
	}
}

// combine returns the jet in η of f + g, given f's in log p and g's in log q.
func (c *chances) combine(i int, f, g jet) jet {
	p, q := c.p[i], c.q[i]
	bend := -p * q
	return jet{
		f.Value + g.Value,
		f.D1*q - g.D1*p,
		f.D2*q*q + g.D2*p*p + (f.D1+g.D1)*bend,
		f.D3*q*q*q - g.D3*p*p*p + (3*(f.D2*q-g.D2*p)+(f.D1+g.D1)*(q-p))*bend,
	}
}

// slopeOf returns the jet of a function's derivative.
func slopeOf(j jet) jet { return jet{j.D1, j.D2, j.D3, 0} }

func shapes(phi, eta float64) (a, b float64) {
	eta = special.Clamp(eta, linearBeyond)
	return phi * special.Logistic(eta), phi * special.Logistic(-eta)
}

func drawBeta(phi, eta float64, rng *rand.Rand) float64 {
	a, b := shapes(phi, eta)
	return special.Logistic(drawLogGamma(a, rng) - drawLogGamma(b, rng))
}
