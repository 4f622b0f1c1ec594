package lgm

import (
	"context"
	"slices"

	"github.com/latentgo/latent/gmrf"
	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/internal/system"
)

// codingDescription is a coding as plain data, for encoding/gob or encoding/json.
type codingDescription struct {
	Coefficients []coefficientCoding
	Terms        []termDescription
}

type termDescription struct {
	Traits termTraits
	Field  gmrf.Description
}

func (c coding) describe() codingDescription {
	d := codingDescription{Coefficients: c.coefficients}
	for _, t := range c.terms {
		d.Terms = append(d.Terms, termDescription{t.termTraits, t.field.Describe()})
	}
	return d
}

// rebuild returns the coding, and its blocks without their Design, Multipliers and priors (those of the Hypers are defaults).
// A term's own fields, its Field and then its Group's, are supplied under its name.
func (d codingDescription) rebuild(ctx context.Context, memoryLimit int64, own map[string][]gmrf.Field) (coding, []system.Block, error) {
	c := coding{coefficients: d.Coefficients}
	for _, coefficient := range d.Coefficients {
		if slices.ContainsFunc(coefficient.Intercepts, func(j int) bool { return j < 0 || j >= len(d.Coefficients) }) {
			return coding{}, nil, fault.Input("lgm: the description of covariate %q is malformed", coefficient.Name)
		}
	}
	var blocks []system.Block
	if len(c.coefficients) > 0 {
		blocks = append(blocks, c.coefficientBlock())
	}
	for _, t := range d.Terms {
		field, err := t.Field.Rebuild(ctx, memoryLimit, own[t.Traits.Name]...)
		if err == nil {
			field, err = field.Stabilized(ctx)
		}
		if err != nil {
			return coding{}, nil, inTerm(t.Traits.Name, err)
		}
		c.terms = append(c.terms, termCoding{t.Traits, field})
		blocks = append(blocks, c.terms[len(c.terms)-1].block())
	}
	return c, blocks, nil
}
