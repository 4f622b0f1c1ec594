package likelihood

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/kernel"
	"github.com/latentgo/latent/internal/special"
)

// Link turns a linear predictor into a chance of success.
type Link int

const (
	Logit   Link = iota // 1/(1+exp(-η))
	Probit              // Φ(η)
	CLogLog             // 1 - exp(-exp(η))
)

var linkNames = [...]string{"logit", "probit", "cloglog"}

// String returns the link's name.
func (l Link) String() string {
	if l < Logit || l > CLogLog {
		return fmt.Sprintf("Link(%d)", int(l))
	}
	return linkNames[l]
}

// MarshalText returns the link's name.
func (l Link) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads the name of a link.
func (l *Link) UnmarshalText(text []byte) error {
	i := slices.Index(linkNames[:], string(text))
	if i < 0 {
		return fault.Input("there is no link %q; there are %s", text, strings.Join(linkNames[:], ", "))
	}
	*l = Link(i)
	return nil
}

// toChance replaces linear predictors by chances of success.
func (l Link) toChance(eta []float64) {
	switch l {
	case Logit:
		var tail, p, q scratch
		for part := range slices.Chunk(eta, block) {
			kernel.Logistic(tail[:], p[:], q[:], part)
			copy(part, p[:])
		}
	case Probit:
		for i, x := range eta {
			eta[i] = special.NormalCDF(x)
		}
	case CLogLog:
		for i, x := range eta {
			eta[i] = -math.Expm1(-math.Exp(x))
		}
	}
}

// logit returns the log odds of success.
func (l Link) logit(eta float64) float64 {
	switch l {
	case Probit:
		return special.LogNormalCDF(eta).Value - special.LogNormalCDF(-eta).Value
	case CLogLog:
		if eta < -linearBeyond {
			return eta
		}
		hazard := math.Exp(eta)
		return math.Log(-math.Expm1(-hazard)) + hazard
	}
	return eta
}

// predictor returns the η at which the chance of success is p.
func (l Link) predictor(p float64) float64 {
	switch l {
	case Probit:
		return special.NormalQuantile(p)
	case CLogLog:
		return math.Log(-math.Log1p(-p))
	}
	return special.Logit(p)
}

// logitLogProb returns successes·log p + failures·log(1-p), given the logit of p and its kernel.LogisticTail.
func logitLogProb(successes, failures, logit, tail float64) float64 {
	positive := (logit + math.Abs(logit)) / 2
	return successes*(logit-positive-tail) - failures*(positive+tail)
}

// largeBinomial is the binomial log probability, constant included, without terms of the order of the counts.
func largeBinomial(successes, failures, logit float64) float64 {
	if successes > failures {
		successes, failures, logit = failures, successes, -logit
	}
	if successes > 0 {
		if d := logit - math.Log(successes/failures); math.Abs(d) < 1 {
			n := successes + failures
			return special.BinomialPeak(successes, failures) + successes*d - n*math.Log1p(successes/n*math.Expm1(d))
		}
	}
	return special.LogChoose(successes, failures) + logitLogProb(successes, failures, logit, special.Softplus(-math.Abs(logit)))
}
