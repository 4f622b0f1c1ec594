package likelihood

import (
	"math"
	"slices"

	"github.com/latentgo/latent/internal/fault"
)

// Spec is a built-in family as plain data, without its rows, weights or priors. It is all that prediction needs.
type Spec struct {
	Name    string
	Link    Link     `json:",omitempty"`
	KnownSD bool     `json:",omitempty"`
	Parts   []Spec   `json:",omitempty"` // the counts of a two-part family, or the parts of a stack
	Labels  []string `json:",omitempty"` // the names of a stack's parts
}

// Columns holds the rows that a Spec lacks. A family ignores the columns that it does not have, and
// if no row has a response then Y alone is enough. A point pattern takes Y as its weights.
type Columns struct {
	Y, Trials, KnownSD, Event []float64
	// Parts holds the columns of each part of a stack. A part may have no rows.
	Parts []Columns
}

// Family returns the family with the given rows and default priors. Its hyperparameters have the
// names and the order of the original's.
func (s Spec) Family(c Columns) (Family, error) {
	switch s.Name {
	case "bernoulli":
		return Bernoulli{Y: c.Y, Link: s.Link}, nil
	case "beta":
		return Beta{Y: c.Y}, nil
	case "betabinomial":
		return BetaBinomial{Y: c.Y, Trials: c.Trials}, nil
	case "binomial":
		return Binomial{Y: c.Y, Trials: c.Trials, Link: s.Link}, nil
	case "gamma":
		return Gamma{Y: c.Y}, nil
	case "gaussian":
		if !s.KnownSD {
			c.KnownSD = nil
		} else if c.KnownSD == nil {
			c.KnownSD = slices.Repeat([]float64{math.NaN()}, len(c.Y))
		}
		return Gaussian{Y: c.Y, KnownSD: c.KnownSD}, nil
	case "lognormal":
		return LogNormal{Y: c.Y}, nil
	case "negbinomial":
		return NegativeBinomial{Y: c.Y}, nil
	case "point_pattern":
		return PointPattern{Weight: c.Y}, nil
	case "poisson":
		return Poisson{Y: c.Y}, nil
	case "stochvol":
		return StochasticVolatility{Y: c.Y}, nil
	case "student_t":
		return StudentT{Y: c.Y}, nil
	case "tweedie":
		return Tweedie{Y: c.Y}, nil
	case "weibull":
		return Weibull{Y: c.Y, Event: c.Event}, nil
	case "hurdle", "zero_inflated":
		return s.twoPart(c)
	case "stack":
		return s.stack(c)
	}
	return nil, fault.Input("there is no family %q", s.Name)
}

func (s Spec) twoPart(c Columns) (Family, error) {
	if len(s.Parts) == 1 {
		inner, _ := s.Parts[0].Family(c)
		if counts, ok := inner.(Counts); ok && s.Name == "hurdle" {
			return Hurdle{Counts: counts}, nil
		} else if ok {
			return ZeroInflated{Counts: counts}, nil
		}
	}
	return nil, fault.Input("the family %q needs one Poisson or negative binomial part", s.Name)
}

func (s Spec) stack(c Columns) (Family, error) {
	if len(s.Labels) != len(s.Parts) || len(c.Parts) != len(s.Parts) {
		return nil, fault.Input("the stack has %d parts named %q, and there are columns for %d", len(s.Parts), s.Labels, len(c.Parts))
	}
	var stack Stack
	for i, spec := range s.Parts {
		part, err := spec.Family(c.Parts[i])
		if err != nil {
			return nil, err
		}
		stack = append(stack, Part{s.Labels[i], part})
	}
	return stack, nil
}
