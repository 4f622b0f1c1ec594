package gmrf

import (
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/special"
	"github.com/latentgo/latent/prior"
)

func (d Data) unit() float64 {
	if d.Unit > 0 {
		return d.Unit
	}
	return 1
}

// defaultScale makes a standard deviation exponential, with a mean of about one unit.
func defaultScale(unit float64) prior.Prior { return prior.PCPrecision(3*unit, 0.05) }

// scale declares the standard deviation of a field.
func (d Data) scale(given prior.Prior) (prior.Hyper, error) {
	if d.outer && given != nil {
		return prior.Hyper{}, fault.Input("a group's field has no scale of its own: give that prior to the main field")
	}
	return hyper("sd", prior.Scale, given, defaultScale(d.unit())), nil
}

func hyper(name string, domain prior.Domain, given, otherwise prior.Prior) prior.Hyper {
	if given == nil {
		given = otherwise
	}
	return prior.Hyper{Name: name, Domain: domain, Prior: given}
}

// logSech2 returns log(1 - tanh² w), precisely where tanh w rounds to ±1.
func logSech2(w float64) float64 { return -2 * special.LogCosh(w) }

// logLogistic returns log p for the proportion p with the given logit. Its negative gives log(1-p).
func logLogistic(logit float64) float64 { return -special.Softplus(-logit) }
