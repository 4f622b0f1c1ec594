package prior

import (
	"math"

	"github.com/latentgo/latent/internal/special"
)

// Domain is the kind of value that a hyperparameter takes. It fixes the working scale,
// on which fields and families receive the value and differentiate.
type Domain int

const (
	Real        Domain = iota // any number; works as itself
	Scale                     // a standard deviation; works as log sd; its prior may be on the precision
	Positive                  // works as its logarithm
	Correlation               // between -1 and 1; works as atanh ρ
	Proportion                // between 0 and 1; works as its logit
	Exponent                  // between 1 and 2, as Tweedie's power is; works as the logit of its excess over 1
)

// Hyper declares a hyperparameter of a field or a family.
type Hyper struct {
	Name   string // within its term, such as "sd" or "rho"
	Domain Domain
	Prior  Prior // never nil: the field or family has put its default in
}

// Natural maps a value from the working scale to the natural one.
func (d Domain) Natural(working float64) float64 {
	switch d {
	case Scale, Positive:
		return math.Exp(working)
	case Correlation:
		return math.Tanh(working)
	case Proportion:
		return special.Logistic(working)
	case Exponent:
		return 1 + special.Logistic(working)
	}
	return working
}

// Working is the inverse of Natural.
func (d Domain) Working(natural float64) float64 {
	switch d {
	case Scale, Positive:
		return math.Log(natural)
	case Correlation:
		return math.Atanh(natural)
	case Proportion:
		return special.Logit(natural)
	case Exponent:
		return special.Logit(natural - 1)
	}
	return natural
}

// naturalSlope is the derivative of Natural.
func (d Domain) naturalSlope(working float64) float64 {
	switch d {
	case Scale, Positive:
		return math.Exp(working)
	case Correlation:
		cosh := math.Cosh(working)
		return 1 / (cosh * cosh)
	case Proportion, Exponent:
		return special.Logistic(working) * special.Logistic(-working)
	}
	return 1
}

func (d Domain) limits() (lo, hi float64) {
	switch d {
	case Scale, Positive:
		return 0, math.Inf(1)
	case Correlation:
		return -1, 1
	case Proportion:
		return 0, 1
	case Exponent:
		return 1, 2
	}
	return math.Inf(-1), math.Inf(1)
}
